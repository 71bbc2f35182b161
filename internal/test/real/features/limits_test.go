//go:build hadoop

package features

import (
	"bytes"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/yarnkit/yarnkit/amrmclient"
	"github.com/yarnkit/yarnkit/client"
	"github.com/yarnkit/yarnkit/internal/test/real/rig"
	"github.com/yarnkit/yarnkit/yarn"
)

func fileAt(t *testing.T, path, name string) yarn.LocalFile {
	info, err := os.Stat(path)
	require.NoError(t, err)
	return yarn.LocalFile{Name: name, URL: "file://" + path, Size: info.Size(), ModTime: info.ModTime()}
}

func TestANodeRunsTheLargestLaunchThatIsAccepted(t *testing.T) {
	source := filepath.Join(t.TempDir(), "data")
	require.NoError(t, os.WriteFile(source, []byte("x"), 0o644))
	name := strings.Repeat("n", 255)
	launch := yarn.Launch{Args: []string{"cat", name}, Files: []yarn.LocalFile{fileAt(t, source, name)}, Env: map[string]string{}}
	for i := range 20 {
		launch.Env[fmt.Sprintf("V%02d", i)] = strings.Repeat("a", 103_000)
	}
	m := rig.MasterIn(t, cluster(t), "default")
	status := m.End(m.Start(amrmclient.RequestSpec{Resource: rig.Small}, launch))
	assert.True(t, status.Succeeded(), "%.1000s", status.Diagnostics)

	launch.Env["MORE"] = strings.Repeat("a", 10_000)
	_, err := rig.Client(t, cluster(t)).Submit(t.Context(), yarn.SubmissionContext{Master: launch})
	assert.ErrorIs(t, err, yarn.ErrInvalidRequest)
}

func TestSubmitWarnsOfTheResourceManagersOwnLimitOnAttempts(t *testing.T) {
	conf := rig.Client(t, cluster(t)).Config()
	for _, test := range []struct {
		clientLimit string
		wanted      int
		warns       bool
	}{{"2", 6, true}, {"10", 6, true}, {"2", 2, false}, {"1", 2, false}} {
		var log bytes.Buffer
		rm, err := client.New(conf.With("yarn.resourcemanager.am.max-attempts", test.clientLimit),
			client.Options{Logger: slog.New(slog.NewTextHandler(&log, nil))})
		require.NoError(t, err)
		t.Cleanup(func() { assert.NoError(t, rm.Close()) })
		rig.Submit(t, rm, yarn.SubmissionContext{Unmanaged: true, MaxAttempts: test.wanted})
		assert.Equal(t, test.warns, strings.Contains(log.String(), `yarn.resourcemanager.am.max-attempts" wanted=6 allowed=2`), "%+v: %s", test, &log)
		assert.Equal(t, test.warns, log.Len() > 0, "%+v: %s", test, &log)
	}
}
