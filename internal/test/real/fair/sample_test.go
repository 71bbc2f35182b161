//go:build hadoop

package fair

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/yarnkit/yarnkit/internal/test/real/sample"
)

// Containers of this size run three at a time, so each gate that opens brings a new grant.
const sampleMemory, sampleSlots = "4096", 3

func TestSampleSurvivesAPlainRestart(t *testing.T) {
	c, gates := cluster(t), sample.NewGates(t)
	rm := c.ResourceManagers[0]
	t.Cleanup(func() { rm.Start(t) })
	run := sample.Start(t, c, "-num_containers", "6", "-container_memory", sampleMemory, "-shell_command", gates.Command())
	gates.AwaitStarted(run, sampleSlots)

	rm.Kill(t)
	gates.Open(gates.Running()[0])
	run.Await("one is done during the outage", func() bool { return len(gates.Done()) == 1 })
	rm.Start(t)

	gates.Finish(run, 6)
	gates.RequireNoReruns()
	require.EqualValues(t, 1, run.Report().Attempt.Seq)
}

func TestSampleOutlivesThreeKeyRollsAndAReconnect(t *testing.T) {
	c, gates := cluster(t), sample.NewGates(t)
	rm := c.ResourceManagers[0]
	t.Cleanup(func() { rm.Start(t) })
	run := sample.Start(t, c, "-num_containers", "8", "-container_memory", sampleMemory, "-shell_command", gates.Command())
	gates.AwaitStarted(run, sampleSlots)

	activations := func() int {
		const line = ": Activating next master key"
		log := rm.Log()
		return min(strings.Count(log, "AMRMTokenSecretManager"+line), strings.Count(log, "NMTokenSecretManagerInRM"+line))
	}
	before := activations()
	for roll := 1; roll <= 3; roll++ {
		run.Await("new master keys", func() bool { return activations() >= before+roll })
		gates.Open(gates.Running()[0])
		gates.AwaitStarted(run, sampleSlots+roll)
	}
	// A token is checked only when a connection opens, and the first one is now long dead.
	rm.Restart(t)

	gates.Finish(run, 8)
	gates.RequireNoReruns()
	require.EqualValues(t, 1, run.Report().Attempt.Seq)
}
