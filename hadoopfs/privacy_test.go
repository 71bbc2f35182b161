package hadoopfs_test

import (
	"bytes"
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/yarnkit/yarnkit/auth"
	"github.com/yarnkit/yarnkit/hadoopfs"
	"github.com/yarnkit/yarnkit/yarnconf"
)

func TestWebHDFSWarnsOnceThatItDoesNotEncryptBlocks(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "{}") }))
	defer server.Close()
	for _, test := range []struct {
		key, value string
		want       int
	}{
		{"dfs.encrypt.data.transfer", "true", 1},
		{"dfs.encrypt.data.transfer", "false", 0},
		{"dfs.data.transfer.protection", "integrity,PRIVACY", 1},
		{"dfs.data.transfer.protection", "integrity", 0},
	} {
		var logged bytes.Buffer
		fsys, _, err := hadoopfs.Open(yarnconf.New(map[string]string{test.key: test.value}), "webhdfs://"+server.Listener.Addr().String()+"/",
			hadoopfs.Options{Credentials: auth.New("ada"), Logger: slog.New(slog.NewTextHandler(&logged, nil))})
		require.NoError(t, err)
		for range 2 {
			_, err = fsys.Stat(t.Context(), "/a")
			require.NoError(t, err)
		}
		require.NoError(t, fsys.Close())
		assert.Equal(t, test.want, strings.Count(logged.String(), test.key+" asks for privacy"), test)
	}
}
