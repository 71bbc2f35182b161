//go:build hadoop

package sample

import (
	"io/fs"
	"path"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/yarnkit/yarnkit/appsubmit"
	"github.com/yarnkit/yarnkit/hadoopfs"
	"github.com/yarnkit/yarnkit/internal/test/hadoop"
)

// RunTenContainers is the test that every release must pass, on the cluster of
// [hadoop.Basic]: ten containers run on both nodes, their output is printed,
// and nothing stays on HDFS.
func RunTenContainers(t *testing.T, c *hadoop.Cluster) {
	gates := NewGates(t)
	run := Start(t, c, "-num_containers", "10", "-shell_command", gates.Command())
	gates.AwaitStarted(run, 10)
	require.NoError(t, run.StatStaging())
	gates.Finish(run, 10)

	hosts := map[string]bool{}
	for _, runs := range gates.Done() {
		hosts[runs[0]] = true
	}
	require.Equal(t, map[string]bool{c.NodeManagers[0].Host: true, c.NodeManagers[1].Host: true}, hosts)
	require.ErrorIs(t, run.StatStaging(), fs.ErrNotExist)
	require.NotContains(t, run.Stderr(), "missing")
}

// StatStaging looks for the application's staging folder on HDFS.
func (r *Run) StatStaging() error {
	r.t.Helper()
	url, err := appsubmit.CheckStaging(r.t.Context(), r.RM)
	require.NoError(r.t, err)
	require.True(r.t, strings.HasPrefix(url, "hdfs://"), url)
	fsys, root, err := hadoopfs.Open(r.RM.Config(), url, hadoopfs.Options{})
	require.NoError(r.t, err)
	defer fsys.Close()
	_, err = fsys.Stat(r.t.Context(), path.Join(root, r.App().String()))
	return err
}
