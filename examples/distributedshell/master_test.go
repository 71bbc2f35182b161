//go:build unix

package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/yarnkit/yarnkit/yarn"
	"github.com/yarnkit/yarnkit/yarntest"
)

// gates hold each container until a file lets it go, and note each start.
type gates struct {
	t   *testing.T
	dir string
}

func newGates(t *testing.T) gates {
	g := gates{t, t.TempDir()}
	g.open("starts")
	return g
}

func (g gates) command() string {
	return `cd '` + g.dir + `'; echo $YARN_SHELL_ID >> starts; until [ -e $YARN_SHELL_ID -o -e all ]; do sleep 0.02; done; echo $YARN_SHELL_ID`
}

func (g gates) open(name string) {
	require.NoError(g.t, os.WriteFile(filepath.Join(g.dir, name), nil, 0o600))
}

func (g gates) starts() []string { return strings.Fields(read(g.t, filepath.Join(g.dir, "starts"))) }

func (g gates) awaitStarts(count int) {
	g.t.Helper()
	await(g.t, "containers to start", func() bool { return len(g.starts()) == count })
}

func TestContainersLostToTheClusterAreReplaced(t *testing.T) {
	cluster, g := yarntest.Start(t, yarntest.Options{}), newGates(t)
	s := start(t, cluster.ConfigDir(), "-num_containers", "2", "-shell_command", g.command())
	g.awaitStarts(2)
	require.NoError(t, cluster.Preempt(cluster.Held(s.app())[0].ID))
	g.awaitStarts(3)
	g.open("all")
	stdout, _ := s.wait(0)
	require.ElementsMatch(t, []string{"1", "2"}, lines(stdout))
	require.Len(t, g.starts(), 3)
}

func TestReplacementEnds(t *testing.T) {
	cluster, g := yarntest.Start(t, yarntest.Options{}), newGates(t)
	s := start(t, cluster.ConfigDir(), "-shell_command", g.command())
	for run := range maxLosses + 1 {
		g.awaitStarts(run + 1)
		require.NoError(t, cluster.Preempt(cluster.Held(s.app())[0].ID))
	}
	_, stderr := s.wait(exitFailed)
	require.Contains(t, stderr, "preempted")
}

func TestNextAttemptRunsOnlyWhatIsNeitherDoneNorRunning(t *testing.T) {
	// Three containers fit beside the ApplicationMaster.
	cluster := yarntest.Start(t, yarntest.Options{Nodes: []yarntest.Node{{Resource: yarn.Resource{MemoryMB: 4096}}}})
	g := newGates(t)
	s := start(t, cluster.ConfigDir(), "-keep_containers_across_application_attempts", "-num_containers", "6", "-shell_command", g.command())
	g.awaitStarts(3)
	g.open(g.starts()[0])
	g.awaitStarts(4)

	// One is done, one ends between the attempts, two run on, and two are ungranted.
	release := cluster.HoldGrants()
	require.NoError(t, cluster.CrashMaster(s.app()))
	g.open(g.starts()[1])
	await(t, "a container to end", func() bool { return len(cluster.Held(s.app())) == 2 })
	release()
	g.awaitStarts(5)
	g.open("all")

	stdout, stderr := s.wait(0)
	all := []string{"1", "2", "3", "4", "5", "6"}
	require.ElementsMatch(t, all, g.starts())
	require.ElementsMatch(t, all, lines(stdout))
	require.Contains(t, stderr, "attempt 2")
	requireNothingLeft(t, cluster)
}

func TestLabelAndResourcesPickTheNode(t *testing.T) {
	cluster := yarntest.Start(t, yarntest.Options{Nodes: []yarntest.Node{
		{Resource: yarn.Resource{}.With(yarn.ResourceGPU, 8)},
		{Resource: yarn.Resource{}.With(yarn.ResourceGPU, 8), Partition: "gpu"},
	}})
	g := newGates(t)
	s := start(t, cluster.ConfigDir(), "-node_label_expression", "gpu", "-num_containers", "2", "-shell_command", g.command(),
		"-container_memory", "1024", "-container_vcores", "2", "-container_resources", "memory-mb=2Gi,yarn.io/gpu=3")
	g.awaitStarts(2)
	held := cluster.Held(s.app())
	require.Len(t, held, 2)
	for _, c := range held {
		require.Equal(t, cluster.Nodes()[1], c.Node)
		require.Equal(t, yarn.Resource{MemoryMB: 2048, VCores: 2}.With(yarn.ResourceGPU, 3), c.Resource)
	}
	g.open("all")
	s.wait(0)
}
