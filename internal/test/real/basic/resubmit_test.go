//go:build hadoop

package basic

import (
	"crypto/rand"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/yarnkit/yarnkit/appsubmit"
	"github.com/yarnkit/yarnkit/client"
	"github.com/yarnkit/yarnkit/yarn"
)

func TestCachedFilesHitTheNodesCachesAndWorkersFilesStayAway(t *testing.T) {
	s := newStager(t)
	_, tarred := packed(t, rand.Text())
	out := filepath.Join(t.TempDir(), "out")
	spec := appsubmit.Spec{
		Master: appsubmit.Master{Script: `test -e env/inner.txt -a ! -e big && readlink env >> "$OUT"`, Env: map[string]string{"OUT": out}},
		Files:  []appsubmit.File{{Path: s.local("env.tgz", tarred), Name: "env", Unpack: true, Cached: true}, {Name: "big", WorkersOnly: true}},
	}
	// With one run more than there are nodes, some node has two.
	nodes := len(cluster(t).NodeManagers)
	sources := map[yarn.LocalFile]bool{}
	for range nodes + 1 {
		app := s.submit(spec)
		_, err := app.Wait(s.ctx)
		require.ErrorContains(t, err, "exited without unregistering")
		sources[app.Files()[0]] = true
	}
	assert.Len(t, sources, 1, "uploads")

	text, err := os.ReadFile(out)
	require.NoError(t, err)
	copies := map[string]bool{}
	for line := range strings.Lines(string(text)) {
		assert.Contains(t, line, "/usercache/carol/filecache/")
		copies[line] = true
	}
	assert.LessOrEqual(t, len(copies), nodes, "downloads")
	require.Len(t, s.staged(), 1)
	assert.Equal(t, "cache-carol", s.staged()[0].Name)
}

func TestRacingSubmissionsWithOneKeyLeaveOneApplication(t *testing.T) {
	s := newStager(t)
	name := rand.Text()
	spec := appsubmit.Spec{Name: name, Key: name, Unmanaged: true, StagingDir: "none"}
	apps := make([]*appsubmit.App, 6)
	var racers sync.WaitGroup
	for i := range apps {
		racers.Go(func() {
			var err error
			apps[i], err = appsubmit.Submit(s.ctx, s.rm, spec)
			assert.NoError(t, err)
		})
	}
	racers.Wait()
	require.NotContains(t, apps, (*appsubmit.App)(nil))

	live, err := s.rm.Applications(s.ctx, client.Filter{Name: name, States: []yarn.AppState{yarn.AppAccepted}})
	require.NoError(t, err)
	require.Len(t, live, 1)
	late := s.submit(spec)
	require.Equal(t, live[0].ID, late.ID())

	require.NoError(t, late.Kill(s.ctx, "the end"))
	for _, app := range apps {
		report, err := app.Wait(s.ctx)
		assert.ErrorContains(t, err, "the end")
		assert.Equal(t, late.ID(), report.ID)
	}
}

func TestHelloCleansUpWithoutItsSubmitter(t *testing.T) {
	hello := cluster(t).Build(t, "examples/hello")
	s := newStager(t)
	app := s.submit(appsubmit.Spec{Master: appsubmit.Master{Executable: hello, Args: []string{"master"}}})
	require.EventuallyWithT(t, func(c *assert.CollectT) {
		report, err := s.rm.Application(s.ctx, app.ID())
		require.NoError(c, err)
		require.True(c, report.Succeeded(), report.Diagnostics)
		entries, err := s.hdfs.ReadDir(s.ctx, s.rm.Config().Get("yarnkit.staging-dir"))
		require.NoError(c, err)
		assert.Empty(c, entries)
	}, 2*time.Minute, 200*time.Millisecond)

	submitter := exec.CommandContext(s.ctx, hello)
	submitter.Env = cluster(t).Environ()
	out, err := submitter.Output()
	require.NoError(t, err)
	assert.Equal(t, 3, strings.Count(string(out), "hello from container_"))
}
