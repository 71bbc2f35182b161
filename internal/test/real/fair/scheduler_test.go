//go:build hadoop

package fair

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/yarnkit/yarnkit/amrmclient"
	"github.com/yarnkit/yarnkit/internal/test/real/rig"
	"github.com/yarnkit/yarnkit/yarn"
)

func TestTheBasicFlowUnderTheFairScheduler(t *testing.T) {
	c := cluster(t)
	m, ctx := rig.MasterIn(t, c, "default"), t.Context()
	west := c.NodeManagers[1].Host
	size := yarn.Resource{MemoryMB: 1100, VCores: 2}
	container := m.Start(amrmclient.RequestSpec{Resource: size, Hosts: []string{west}, StrictLocality: true}, rig.Sleep)
	assert.Equal(t, west, container.Node.Host)
	assert.Equal(t, yarn.Resource{MemoryMB: 1152, VCores: 2}, container.Resource)
	assert.True(t, m.End(m.Start(amrmclient.RequestSpec{}, yarn.Launch{Args: []string{"true"}})).Succeeded())

	require.NoError(t, m.Client.Move(ctx, m.ID.App, "b"))
	queue, err := m.Client.Queue(ctx, "b")
	require.NoError(t, err)
	assert.Equal(t, []string{"b", "root.b"}, []string{queue.Name, queue.Path})
	assert.Equal(t, yarn.Resource{MemoryMB: 16384, VCores: 16}, queue.Fair.Max)
	assert.False(t, queue.PreemptionDisabled)
	_, err = m.Client.SetPriority(ctx, m.ID.App, 1)
	assert.Error(t, err)

	require.NoError(t, m.RM.Unregister(ctx, amrmclient.Result{Status: yarn.FinalSucceeded}))
	report := rig.ReportIn(t, m.Client, m.ID.App, yarn.AppFinished)
	assert.True(t, report.Succeeded())
	assert.Equal(t, "root.b", report.Queue)
	assert.Empty(t, m.Preemptions, "the empty notice that comes in every reply is hidden")
}

func TestWhatTheClusterCannotScheduleFailsItsOwnRequestOnly(t *testing.T) {
	m := rig.MasterIn(t, cluster(t), "default")
	constrained := m.Ask(amrmclient.RequestSpec{Tags: []string{"zk"}, Constraint: yarn.AntiAffinity{Tags: []string{"zk"}}})
	labelled := m.Ask(amrmclient.RequestSpec{Partition: "x"})
	m.Take(amrmclient.RequestSpec{Count: 2})

	reasons := make(map[*amrmclient.Request]error)
	for range 2 {
		rejection := rig.Next(t, m.Rejected)
		reasons[rejection.Request] = rejection.Err
	}
	assert.ErrorContains(t, reasons[constrained], "cannot handle placement constraints")
	assert.ErrorContains(t, reasons[labelled], "may use only the default partition")
}

func TestAMasterHearsOfANodeThatIsLostAndComesBack(t *testing.T) {
	c := cluster(t)
	m, nm := rig.MasterIn(t, c, "default"), c.NodeManagers[1]
	defer nm.Start(t)
	hear := func(state yarn.NodeState) {
		t.Helper()
		node := rig.Next(t, m.NodesChanged)
		assert.Equal(t, nm.Address, node.ID.String())
		assert.Equal(t, state, node.State)
	}
	nm.KillHost(t)
	hear(yarn.NodeLost)
	nm.Start(t)
	hear(yarn.NodeRunning)
}
