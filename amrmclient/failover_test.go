package amrmclient_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/yarnkit/yarnkit/internal/test/master"
	"github.com/yarnkit/yarnkit/protocol"
	"github.com/yarnkit/yarnkit/yarn"
	"github.com/yarnkit/yarnkit/yarntest"
)

var highlyAvailable = setup{Cluster: yarntest.Options{HA: true}}

func TestAFailoverRestoresAsksReleasesBlacklistAndTrackingURL(t *testing.T) {
	master.Test(t, highlyAvailable, func(t *testing.T, m *master.Master) {
		running := m.Launch(spec{Count: 2}, master.Linger)
		m.Cluster.HoldGrants()
		m.Request(spec{Count: 3})
		require.NoError(t, m.RM.Blacklist("elsewhere"))
		require.NoError(t, m.RM.SetTrackingURL("http://node1:1/new"))
		m.Settle()

		registrations := yarntest.Record[*protocol.RegisterApplicationMasterRequest](m.Cluster)
		require.NoError(t, m.Cluster.FailOver(yarntest.Outage{Down: 5 * time.Second, Rejoin: 5 * time.Second}))
		m.RM.Release(running[0].ID)
		m.RunFor(time.Minute)

		assert.Equal(t, []int{3}, totals(m))
		assert.Equal(t, []string{"elsewhere"}, m.Cluster.Blacklisted(m.App))
		assert.Equal(t, "http://node1:1/new", registrations()[0].GetTrackingUrl())
		assert.Equal(t, []yarn.ExitCause{yarn.ExitReleased}, causes(m))
		require.Len(t, m.Cluster.Held(m.App), 1)
		assert.Equal(t, running[1].ID, m.Cluster.Held(m.App)[0].ID)
		assert.Contains(t, m.Log(), "registering again")
	})
}

func TestAnUnstartedGrantThatARestartForgotGetsAMadeUpCompletion(t *testing.T) {
	master.Test(t, setup{}, func(t *testing.T, m *master.Master) {
		containers := m.Obtain(spec{Count: 2})
		m.RunFor(time.Minute)
		m.Cluster.Restart(yarntest.Outage{})
		require.NoError(t, m.NM.StartAsync(containers[0], master.Succeed))
		m.Settle()

		assert.Equal(t, []string{"allocated", "error", "completed"}, m.Stories[containers[0].ID])
		assert.Equal(t, []string{"allocated", "completed"}, m.Stories[containers[1].ID])
		for _, cause := range causes(m) {
			assert.Equal(t, yarn.BlameCluster, cause.Blame())
		}
		assert.Empty(t, totals(m), "replacing a delivered grant is the user's call")
	})
}

func TestAnUndeliveredGrantThatARestartForgotIsAskedForAgain(t *testing.T) {
	master.Test(t, setup{}, func(t *testing.T, m *master.Master) {
		m.Request(spec{})
		time.Sleep(time.Second)
		m.Cluster.Restart(yarntest.Outage{})
		time.Sleep(5 * time.Second)
		m.Settle()
		require.Len(t, m.Allocations, 1)
		assert.EqualValues(t, 1, m.Allocations[0].Container.ID.Epoch)
		assert.Empty(t, m.Completions)
	})
}

func TestAContainerWhoseNodeDiesDuringTheFailoverStillCompletes(t *testing.T) {
	master.Test(t, highlyAvailable, func(t *testing.T, m *master.Master) {
		lost := m.Launch(m.On(0), master.Linger)[0]
		m.Launch(m.On(1), master.Linger)
		require.NoError(t, m.Cluster.FailOver(yarntest.Outage{Down: time.Second, Rejoin: time.Minute}))
		require.NoError(t, m.Cluster.LoseNode(lost.Node))
		m.RunFor(10 * time.Minute)

		require.Equal(t, []yarn.ExitCause{yarn.ExitNodeLost}, causes(m))
		assert.Equal(t, lost.ID, m.Completions[0].Container.ID)
		questions := yarntest.Record[*protocol.GetContainerStatusesRequest](m.Cluster)
		m.RunFor(10 * time.Minute)
		assert.Empty(t, questions(), "the other container is no longer in doubt")
	})
}

func TestACompletionThatComesAgainAfterARestartIsReportedOnce(t *testing.T) {
	master.Test(t, setup{}, func(t *testing.T, m *master.Master) {
		replies := yarntest.Record[*protocol.AllocateResponse](m.Cluster)
		m.Launch(spec{}, master.Succeed)
		for len(m.Completions) == 0 {
			m.RunFor(time.Millisecond)
		}
		m.Cluster.Restart(yarntest.Outage{})
		m.RunFor(time.Minute)

		sent := 0
		for _, reply := range replies() {
			sent += len(reply.GetCompletedContainerStatuses())
		}
		assert.Equal(t, 2, sent)
		assert.Equal(t, []yarn.ExitCause{yarn.ExitSucceeded}, causes(m))
	})
}

func TestTheNodeCountDoesNotDropToZeroWhileNodesRejoin(t *testing.T) {
	master.Test(t, setup{}, func(t *testing.T, m *master.Master) {
		m.Settle()
		replies := yarntest.Record[*protocol.AllocateResponse](m.Cluster)
		m.Cluster.Restart(yarntest.Outage{Rejoin: time.Minute})
		m.Settle()
		require.Zero(t, replies()[len(replies())-1].GetNumClusterNodes())
		assert.Equal(t, 2, m.RM.Cluster().Nodes)
		m.RunFor(2 * time.Minute)
		assert.Len(t, m.Nodes, 2, "each node that rejoins is a notice")
	})
}

func TestReconnectingAfterKeyRollsUsesTheNewestToken(t *testing.T) {
	master.Test(t, highlyAvailable, func(t *testing.T, m *master.Master) {
		for range 3 {
			m.Cluster.RollKeys(5 * time.Second)
			m.RunFor(10 * time.Second)
		}
		require.NoError(t, m.Cluster.FailOver(yarntest.Outage{}))
		m.Settle()
		m.Launch(spec{}, master.Succeed)
		m.Settle()
		assert.Equal(t, []yarn.ExitCause{yarn.ExitSucceeded}, causes(m))
	})
}

func TestAResourceManagerThatGoesSilentIsGivenUp(t *testing.T) {
	master.Test(t, highlyAvailable, func(t *testing.T, m *master.Master) {
		require.NoError(t, m.Cluster.Inject(yarntest.Fault{Method: "allocate", Delay: 24 * time.Hour}))
		request := m.Request(spec{})
		m.RunFor(5 * time.Minute)
		assert.Zero(t, request.Pending())
	})
}

func TestLossesAreBlamedOnTheClusterAndNotReplacedUnasked(t *testing.T) {
	master.Test(t, setup{}, func(t *testing.T, m *master.Master) {
		preempted := m.Launch(m.On(0), master.Linger)[0]
		lost := m.Launch(m.On(1), master.Linger)[0]
		require.NoError(t, m.Cluster.Preempt(preempted.ID))
		require.NoError(t, m.Cluster.LoseNode(lost.Node))
		m.Launch(spec{}, master.Fail)
		m.Settle()

		require.Equal(t, []yarn.ExitCause{yarn.ExitPreempted, yarn.ExitNodeLost, yarn.ExitFailed}, causes(m))
		for i, blame := range []yarn.Blame{yarn.BlameCluster, yarn.BlameCluster, yarn.BlameTask} {
			assert.Equal(t, blame, causes(m)[i].Blame())
		}
		assert.Empty(t, m.Cluster.Held(m.App))
		assert.Empty(t, totals(m))
	})
}

func TestAReleaseIsRepeatedIfARestartMayHaveKeptItFromTheNode(t *testing.T) {
	master.Test(t, setup{}, func(t *testing.T, m *master.Master) {
		releasesAfterRestart := func() (n int) {
			calls := yarntest.Record[*protocol.AllocateRequest](m.Cluster)
			m.Cluster.Restart(yarntest.Outage{Down: 5 * time.Minute})
			m.RunFor(10 * time.Minute)
			for _, call := range calls() {
				n += len(call.GetRelease())
			}
			return n
		}
		require.NoError(t, m.Cluster.Preempt(m.Launch(spec{}, master.Linger)[0].ID))
		m.Settle()
		assert.Equal(t, 1, releasesAfterRestart())
		assert.Zero(t, releasesAfterRestart(), "by now the node has long heard")
		assert.Equal(t, []yarn.ExitCause{yarn.ExitPreempted}, causes(m))
	})
}

func TestANodeThatRefusesTheAuditKeepsItsContainers(t *testing.T) {
	master.Test(t, setup{}, func(t *testing.T, m *master.Master) {
		m.Launch(spec{}, master.Linger)
		refusal := &yarn.RemoteError{Class: "org.apache.hadoop.security.token.SecretManager$InvalidToken", Message: "too old"}
		require.NoError(t, m.Cluster.Inject(yarntest.Fault{Method: "getContainerStatuses", Err: refusal, Times: -1}))
		reports := yarntest.Record[*protocol.GetContainerReportRequest](m.Cluster)
		m.Cluster.Restart(yarntest.Outage{})
		m.RunFor(10 * time.Minute)
		assert.Empty(t, m.Completions)
		assert.Len(t, reports(), 1)
	})
}
