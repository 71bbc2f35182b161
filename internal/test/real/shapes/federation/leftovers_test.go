//go:build hadoop

package federation

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/yarnkit/yarnkit/client"
	"github.com/yarnkit/yarnkit/internal/test/real/programs"
	"github.com/yarnkit/yarnkit/internal/test/real/rig"
	"github.com/yarnkit/yarnkit/yarn"
)

// A submission sweeps only the ids of the sub-cluster that issued its own, so each gets a pair of folders.
func TestASubmissionThroughTheRouterSparesWhatRunsBehindItsBack(t *testing.T) {
	c := shared.Cluster(t)
	oldFolder := func(app yarn.ApplicationID) string {
		dir, lastWeek := filepath.Join(c.Dir, "staging", app.String()), time.Now().AddDate(0, 0, -7)
		require.NoError(t, os.MkdirAll(dir, 0o700))
		require.NoError(t, os.Chtimes(dir, lastWeek, lastWeek))
		return dir
	}
	var running []string
	for _, daemon := range c.ResourceManagers {
		rm, err := client.New(rig.Client(t, c).Config().With("yarn.resourcemanager.address", daemon.Address), client.Options{})
		require.NoError(t, err)
		t.Cleanup(func() { assert.NoError(t, rm.Close()) })
		app := rig.Submit(t, rm, yarn.SubmissionContext{Unmanaged: true})
		running = append(running, oldFolder(app))
		oldFolder(yarn.ApplicationID{Cluster: app.Cluster, Seq: 9999})
	}

	programs.User{Cluster: c}.Sample(t, 1)
	for _, dir := range running {
		assert.DirExists(t, dir)
	}
	forgotten, err := filepath.Glob(filepath.Join(c.Dir, "staging", "*_9999"))
	require.NoError(t, err)
	assert.Len(t, forgotten, len(c.ResourceManagers), "a Router cannot tell an unknown application from an outage, so these stay too")
}
