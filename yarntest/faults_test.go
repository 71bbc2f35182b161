package yarntest_test

import (
	"io"
	"net"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/yarnkit/yarnkit/protocol"
	"github.com/yarnkit/yarnkit/yarn"
	"github.com/yarnkit/yarnkit/yarntest"
)

func TestHoldGrants(t *testing.T) {
	inMemory(t, func(t *testing.T, cluster *yarntest.Cluster, m *rawMaster) {
		release := cluster.HoldGrants()
		m.beat(want(2))
		assert.Empty(t, m.beat().GetAllocatedContainers())
		assert.Equal(t, []yarntest.Ask{{Location: "*", Count: 2, Resource: yarn.Resource{MemoryMB: 1024, VCores: 1}, Partition: yarn.DefaultPartition}},
			cluster.Pending(m.app))
		release()
		assert.Empty(t, cluster.Pending(m.app))
		assert.Len(t, cluster.Held(m.app), 2)
	})
}

func TestPreemption(t *testing.T) {
	inMemory(t, func(t *testing.T, cluster *yarntest.Cluster, m *rawMaster) {
		id := m.running().GetId().Value()
		require.NoError(t, cluster.AnnouncePreemption(id))
		assert.Equal(t, id, m.beat().GetPreempt().GetContract().GetContainer()[0].GetId().Value())
		assert.Nil(t, m.beat().GetPreempt())
		require.NoError(t, cluster.Preempt(id))
		assert.Equal(t, []yarn.ExitCause{yarn.ExitPreempted}, causes(m.beat()))
		assert.ErrorContains(t, cluster.Preempt(id), "no live container")

		m.beat(want(1))
		require.NoError(t, cluster.Preempt(cluster.Held(m.app)[0].ID))
		assert.Len(t, m.beat().GetAllocatedContainers(), 1, "a grant that was never fetched is made again")
	})
}

func TestLoseNode(t *testing.T) {
	inMemory(t, func(t *testing.T, cluster *yarntest.Cluster, m *rawMaster) {
		c := m.running()
		require.NoError(t, cluster.LoseNode(c.GetNodeId().Value()))
		reply := m.beat()
		assert.Equal(t, []yarn.ExitCause{yarn.ExitNodeLost}, causes(reply))
		assert.Equal(t, protocol.NodeState_NS_LOST, reply.GetUpdatedNodes()[0].GetNodeState())
		assert.EqualValues(t, 1, reply.GetNumClusterNodes())
		assert.ErrorIs(t, m.start(c), yarn.ErrUnreachable)
		assert.ErrorContains(t, cluster.LoseNode(c.GetNodeId().Value()), "no live node")
	})
}

func TestRestartNodeHoldsCompletionsBack(t *testing.T) {
	inMemory(t, func(t *testing.T, cluster *yarntest.Cluster, m *rawMaster) {
		require.NoError(t, cluster.RestartNode(m.running().GetNodeId().Value(), 2*time.Minute))
		time.Sleep(90 * time.Second)
		assert.Empty(t, causes(m.beat()))
		time.Sleep(time.Minute)
		assert.Equal(t, []yarn.ExitCause{yarn.ExitSucceeded}, causes(m.beat()))
	})
}

func TestASurvivorOnANodeThatRejoinsLateComesInAHeartbeat(t *testing.T) {
	inMemory(t, func(t *testing.T, cluster *yarntest.Cluster, m *rawMaster) {
		c := m.running()
		require.NoError(t, cluster.FailOver(yarntest.Outage{Down: time.Second, Rejoin: 20 * time.Second}))
		require.NoError(t, cluster.CrashMaster(m.app))
		_, err := m.try()
		assert.ErrorIs(t, err, yarn.ErrInvalidToken)

		m = register(t, cluster, cluster.CurrentAttempt(t, m.app))
		assert.Zero(t, m.beat().GetNumClusterNodes())
		time.Sleep(30 * time.Second)
		reply := m.beat()
		require.Len(t, reply.GetContainersFromPreviousAttempts(), 1)
		assert.Equal(t, c.GetId().Value(), reply.GetContainersFromPreviousAttempts()[0].GetId().Value())
		assert.Len(t, reply.GetNmTokens(), 1)
		assert.Len(t, reply.GetUpdatedNodes(), 2)
	})
}

func TestRollKeys(t *testing.T) {
	inMemory(t, func(t *testing.T, cluster *yarntest.Cluster, m *rawMaster) {
		m.running()
		unused := m.obtain()
		cluster.RollKeys(time.Second)
		rolled := m.beat().GetAmRmToken()
		require.NotNil(t, rolled)
		time.Sleep(2 * time.Second)
		assert.Nil(t, m.beat().GetAmRmToken(), "an open connection stays good")
		cluster.Disconnect()
		_, err := m.try()
		assert.ErrorIs(t, err, yarn.ErrInvalidToken)
		m.token = rolled.Value()
		m.beat()

		cluster.RollKeys(0)
		assert.ErrorIs(t, m.start(unused), yarn.ErrInvalidToken, "a token that started nothing lasts one roll")
		old := m.nodes[cluster.Nodes()[0]]
		m.running()
		assert.NotEqual(t, old.Identifier, m.nodes[cluster.Nodes()[0]].Identifier)
	})
}

func TestUnusedGrantsAndSilentMastersExpire(t *testing.T) {
	inMemory(t, func(t *testing.T, cluster *yarntest.Cluster, m *rawMaster) {
		c := m.obtain()
		time.Sleep(11 * time.Minute)
		assert.Equal(t, []yarn.ExitCause{yarn.ExitExpired}, causes(m.beat()))
		assert.ErrorContains(t, m.start(c), "This token is expired")
		time.Sleep(16 * time.Minute)
		assert.EqualValues(t, 2, cluster.CurrentAttempt(t, m.app).ID.Seq)
	})
}

func TestInject(t *testing.T) {
	refusal := &yarn.RemoteError{Class: "java.io.IOException", Message: "injected"}
	for name, test := range map[string]struct {
		fault    yarntest.Fault
		received int
		took     time.Duration
	}{
		"drop before":      {fault: yarntest.Fault{Drop: true}, received: 1},
		"drop after twice": {fault: yarntest.Fault{Drop: true, After: true, Times: 2}, received: 3},
		"fail before":      {fault: yarntest.Fault{Err: refusal}},
		"fail after":       {fault: yarntest.Fault{Err: refusal, After: true}, received: 1},
		"delay":            {fault: yarntest.Fault{Delay: 7 * time.Second}, received: 1, took: 7 * time.Second},
	} {
		t.Run(name, func(t *testing.T) {
			inMemory(t, func(t *testing.T, cluster *yarntest.Cluster, m *rawMaster) {
				received, start := yarntest.Record[*protocol.AllocateRequest](cluster), time.Now()
				test.fault.Method = "allocate"
				require.NoError(t, cluster.Inject(test.fault))
				_, err := m.try(want(1))
				assert.Equal(t, test.fault.Err != nil, err != nil, err)
				assert.Len(t, received(), test.received)
				assert.Len(t, cluster.Held(m.app), min(1, test.received))
				assert.Equal(t, test.took, time.Since(start).Truncate(time.Second))
			})
		})
	}
}

func TestAFaultForOneNodeSparesTheOthers(t *testing.T) {
	inMemory(t, func(t *testing.T, cluster *yarntest.Cluster, m *rawMaster) {
		first, second := m.obtain(), m.obtain()
		require.NoError(t, cluster.Inject(yarntest.Fault{Method: "startContainers", Node: second.GetNodeId().Value(), Times: -1, Drop: true}))
		assert.NoError(t, m.start(first))
		assert.ErrorIs(t, m.start(second), yarn.ErrUnreachable)
		cluster.ClearFaults()
		assert.NoError(t, m.start(second))
	})
}

func TestMistakenFaultsAreRefused(t *testing.T) {
	cluster := yarntest.Start(t, yarntest.Options{InMemory: true})
	assert.ErrorContains(t, cluster.Inject(yarntest.Fault{Method: "Allocate", Drop: true}), `did you mean "allocate"`)
	assert.ErrorContains(t, cluster.Inject(yarntest.Fault{Method: "allocate"}), "needs one of")
	assert.ErrorContains(t, cluster.Inject(yarntest.Fault{Method: "allocate", Drop: true, Err: &yarn.RemoteError{}}), "both")
	assert.ErrorContains(t, cluster.Inject(yarntest.Fault{Method: "stopContainers", Drop: true, Node: yarn.NodeID{Host: "h"}}), "no node")
	assert.ErrorContains(t, cluster.FailOver(yarntest.Outage{}), "Options.HA")
	assert.ErrorContains(t, cluster.CrashMaster(yarn.ApplicationID{Seq: 1}), "no running ApplicationMaster")
}

func TestWhatIsNotModelledIsRefused(t *testing.T) {
	inMemory(t, func(t *testing.T, cluster *yarntest.Cluster, m *rawMaster) {
		err := newClient(t, cluster).Move(t.Context(), m.app, "default")
		assert.ErrorIs(t, err, yarn.ErrNotSupported)
		assert.ErrorContains(t, err, "not supported by the embedded cluster")
	})
}

func TestListenInMemory(t *testing.T) {
	inMemory(t, func(t *testing.T, cluster *yarntest.Cluster, _ *rawMaster) {
		listener, err := cluster.Listen(t.Context(), "tcp", "master:0")
		require.NoError(t, err)
		address := listener.Addr().String()
		_, err = cluster.Listen(t.Context(), "tcp", address)
		assert.ErrorContains(t, err, "in use")
		go func() {
			if conn, err := listener.Accept(); assert.NoError(t, err) {
				_, _ = io.WriteString(conn, "hello")
				conn.Close()
			}
		}()
		conn, err := cluster.Dial(t.Context(), "tcp", address)
		require.NoError(t, err)
		greeting, err := io.ReadAll(conn)
		require.NoError(t, err)
		assert.Equal(t, "hello", string(greeting))

		require.NoError(t, listener.Close())
		_, err = cluster.Dial(t.Context(), "tcp", address)
		assert.ErrorAs(t, err, new(*net.OpError))
	})
}
