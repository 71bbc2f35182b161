//go:build hadoop

package recovery

import (
	"context"
	"io"
	"os"
	"path"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/yarnkit/yarnkit/appsubmit"
	"github.com/yarnkit/yarnkit/client"
	"github.com/yarnkit/yarnkit/hadoopfs"
	"github.com/yarnkit/yarnkit/internal/test/hadoop"
	"github.com/yarnkit/yarnkit/internal/test/real/rig"
	"github.com/yarnkit/yarnkit/yarn"
)

// A job is one run of the program.
type job struct {
	*appsubmit.App
	t   *testing.T
	rm  *client.Client
	dir string
}

// submit returns once the ApplicationMaster has registered.
func submit(t *testing.T, c *hadoop.Cluster, role string) *job {
	j := &job{t: t, rm: rig.Client(t, c), dir: filepath.Join(c.Dir, "job-"+role)}
	var err error
	j.App, err = appsubmit.Submit(t.Context(), j.rm, appsubmit.Spec{
		Name: role, KeepContainers: true,
		Master: appsubmit.Master{Executable: c.Build(t, "internal/test/real/shapes/recovery/program"), Args: []string{role, j.dir}},
	})
	require.NoError(t, err)
	rig.Until(t, func(c *assert.CollectT) { assert.NotEmpty(c, j.read("master")) })
	return j
}

func (j *job) signal(name string) {
	require.NoError(j.t, os.WriteFile(filepath.Join(j.dir, name), nil, 0o644))
}

func (j *job) read(name string) string {
	text, _ := os.ReadFile(filepath.Join(j.dir, name)) // A file that is missing reads as empty.
	return string(text)
}

// tally counts the files that match a pattern, by their content.
func (j *job) tally(pattern string) map[string]int {
	names, _ := filepath.Glob(filepath.Join(j.dir, pattern))
	counts := map[string]int{}
	for _, name := range names {
		counts[j.read(strings.TrimPrefix(name, j.dir))]++
	}
	return counts
}

// recorded counts the results in the pool's journal.
func (j *job) recorded(c *assert.CollectT) (results int) {
	ctx := j.t.Context()
	staging, err := appsubmit.CheckStaging(ctx, j.rm)
	require.NoError(c, err)
	fsys, dir, err := hadoopfs.Open(j.rm.Config(), staging, hadoopfs.Options{})
	require.NoError(c, err)
	defer fsys.Close()
	names, err := hadoopfs.Glob(ctx, fsys, path.Join(dir, j.ID().String(), "*/pools/pool/*.journal"))
	require.NoError(c, err)
	for _, name := range names {
		file, err := fsys.Open(ctx, name, 0, -1)
		require.NoError(c, err)
		segment, err := io.ReadAll(file)
		require.NoError(c, err)
		require.NoError(c, file.Close())
		results += strings.Count(string(segment), "\n") - 2
	}
	return results
}

func (j *job) killMaster() {
	attempt, err := j.rm.Attempt(j.t.Context(), rig.First(j.ID()))
	require.NoError(j.t, err)
	require.NoError(j.t, j.rm.Signal(j.t.Context(), attempt.Master, yarn.SignalKill))
}

// awaitExplanation waits until the reason for waiting holds want.
func (j *job) awaitExplanation(want string) {
	assert.EventuallyWithT(j.t, func(c *assert.CollectT) {
		why, err := j.rm.Explain(j.t.Context(), j.ID())
		require.NoError(c, err)
		if assert.Contains(c, why.Sentence, want) {
			j.t.Log(why)
		}
	}, time.Minute, time.Second)
}

// finish lets the work end, and returns the number of the attempt that succeeded.
func (j *job) finish() int32 {
	j.signal("open")
	ctx, cancel := context.WithTimeout(j.t.Context(), 2*time.Minute)
	defer cancel()
	report, err := j.Wait(ctx)
	require.NoError(j.t, err)
	return report.Attempt.Seq
}
