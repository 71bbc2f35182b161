//go:build hadoop

package ha

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/yarnkit/yarnkit/internal/test/hadoop"
	"github.com/yarnkit/yarnkit/internal/test/real/sample"
	"github.com/yarnkit/yarnkit/yarn"
)

// sampleSlots is how many containers of 1 GB fit beside the ApplicationMaster.
const sampleSlots = 15

func TestSampleRunsEachIndexOnceAcrossTwoFailovers(t *testing.T) {
	const count = 50
	c, gates := cluster(t), sample.NewGates(t)
	run := sample.Start(t, c, "-num_containers", "50", "-shell_command", gates.Command())
	gates.AwaitStarted(run, sampleSlots)

	for range 2 {
		active := c.Active(t)
		t.Cleanup(func() { active.Start(t) })
		// Four end just before the kill, so their completions and the grants that
		// follow are in flight. Six end while no ResourceManager is active.
		running, started := gates.Running(), len(gates.Started())
		require.Len(t, running, sampleSlots)
		gates.Open(running[:4]...)
		run.Await("four more are done", func() bool { return len(gates.Done()) == started-sampleSlots+4 })
		active.Kill(t)
		require.Less(t, len(gates.Done())+sampleSlots, count, "some must be ungranted")
		require.NotEmpty(t, gates.Running())
		gates.Open(running[4:10]...)

		gates.AwaitStarted(run, started+10)
		require.NotSame(t, active, c.Active(t))
		active.Start(t)
	}
	gates.Finish(run, count)
	gates.RequireNoReruns()
	require.EqualValues(t, 1, run.Report().Attempt.Seq)
}

func TestSampleReplacesTheContainersOfAKilledNode(t *testing.T) {
	const count = 10 // more than one node holds
	c, gates := cluster(t), sample.NewGates(t)
	run := sample.Start(t, c, "-num_containers", "10", "-shell_command", gates.Command())
	gates.AwaitStarted(run, count)

	master, _ := run.Containers()
	victim := c.NodeManagers[slices.IndexFunc(c.NodeManagers, func(nm *hadoop.Daemon) bool { return nm.Host != master.Node.Host })]
	t.Cleanup(func() { victim.Start(t) })
	victim.KillHost(t)
	before := gates.Started()
	gates.Finish(run, count)

	lost := 0
	for n, hosts := range gates.Started() {
		if before[n][0] == victim.Host {
			lost++
			require.Equal(t, []string{victim.Host, master.Node.Host}, hosts, "starts of number %d", n)
		} else {
			require.Len(t, hosts, 1, "starts of number %d", n)
		}
	}
	require.GreaterOrEqual(t, lost, 3)
}

func TestSampleCarriesOnAfterItsApplicationMasterIsKilled(t *testing.T) {
	const count = 22
	gates := sample.NewGates(t)
	run := sample.Start(t, cluster(t), "-keep_containers_across_application_attempts",
		"-num_containers", "22", "-shell_command", gates.Command())
	// The ResourceManager keeps only the containers that a node has reported as running.
	rm := cluster(t).Active(t)
	running := regexp.MustCompile(strings.TrimPrefix(run.App().String(), "application") + `_\w+ Container Transitioned from ACQUIRED to RUNNING`)
	awaitReported := func(workers int) {
		gates.AwaitStarted(run, workers)
		run.Await("the nodes' reports", func() bool { return len(running.FindAllString(rm.Log(), -1)) == 1+workers })
	}
	awaitReported(sampleSlots)
	gates.Open(gates.Running()[:3]...)
	awaitReported(sampleSlots + 3)

	// Three are done, one ends between the attempts, fourteen run on, and four are ungranted.
	master, _ := run.Containers()
	require.NoError(t, run.RM.Signal(t.Context(), master.ID, yarn.SignalKill))
	// Until the signal arrives, the first attempt would fill a free slot with a container that is not kept.
	run.Await("the first attempt's end", func() bool { return run.Report().Attempt.Seq == 2 })
	gates.Open(gates.Running()[0])
	run.Await("the second attempt", func() bool {
		report := run.Report()
		return report.Attempt.Seq == 2 && report.State == yarn.AppRunning
	})
	require.GreaterOrEqual(t, len(gates.Running()), sampleSlots-1)
	gates.Finish(run, count)
	gates.RequireNoReruns()
}

func TestSampleFailsWhenItsPlacementIsRejected(t *testing.T) {
	run := sample.Start(t, cluster(t), "-placement_spec", "zk(3),NOTIN,NODE,zk", "sleep", "600")
	require.Equal(t, 1, run.Wait())
	require.Regexp(t, `(?i)reject|could not`, run.Report().Diagnostics)
}
