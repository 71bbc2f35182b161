package docs

import (
	"archive/zip"
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/yarnkit/yarnkit/appsubmit"
	"github.com/yarnkit/yarnkit/client"
	"github.com/yarnkit/yarnkit/protocol"
	"github.com/yarnkit/yarnkit/yarntest"
)

// The tests in this file run what writing-apps.md shows beyond examples/hello.

func connect(t *testing.T) *client.Client {
	rm, err := client.New(yarntest.Start(t, yarntest.Options{}).Config(), client.Options{})
	require.NoError(t, err)
	t.Cleanup(func() { rm.Close() })
	return rm
}

func TestDistributingFilesAndNativeLibraries(t *testing.T) {
	rm := connect(t)
	t.Chdir(t.TempDir())
	var libs bytes.Buffer
	archive := zip.NewWriter(&libs)
	require.NoError(t, errors.Join(archive.AddFS(fstest.MapFS{"libz.so": {Data: []byte("library")}}), archive.Close()))
	require.NoError(t, errors.Join(os.WriteFile("libs.zip", libs.Bytes(), 0o600), os.WriteFile("model.bin", []byte("model "), 0o600)))
	out := filepath.Join(t.TempDir(), "out")

	spec := appsubmit.Spec{MaxAttempts: 1}
	spec.Files = []appsubmit.File{
		{Path: "model.bin", Cached: true},
		{Path: "libs.zip", Name: "lib", Unpack: true},
		{Name: "job.json", Content: []byte(`{"day": 7}`)},
	}
	spec.Master.ExpandEnv = map[string]string{"LD_LIBRARY_PATH": "$PWD/lib:$LD_LIBRARY_PATH"}
	spec.Master.Script = fmt.Sprintf(`cat job.json model.bin "${LD_LIBRARY_PATH%%%%:*}/libz.so" > %q`, out)

	app, err := appsubmit.Submit(t.Context(), rm, spec)
	require.NoError(t, err)
	_, err = app.Wait(t.Context())
	require.ErrorContains(t, err, "exited without unregistering")
	got, err := os.ReadFile(out)
	require.NoError(t, err)
	assert.Equal(t, `{"day": 7}model library`, string(got))
}

func TestTheRawProtocol(t *testing.T) {
	rm, ctx := connect(t), t.Context()
	reply, err := rm.Raw().GetClusterMetrics(ctx, &protocol.GetClusterMetricsRequest{})
	require.NoError(t, err)
	assert.EqualValues(t, 2, reply.GetClusterMetrics().GetNumNodeManagers())
}
