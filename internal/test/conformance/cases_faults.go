package conformance

import (
	"bytes"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/yarnkit/yarnkit/protocol"
	"github.com/yarnkit/yarnkit/yarn"
)

var preemptionCases = cases{
	"the youngest container is named in one reply, and then completes with -102": func(s *session) {
		half := func() *protocol.ResourceRequest {
			ask := sized(anywhere(1, 1), size(4096, 4))
			ask.Capability.ResourceValueMap = []*protocol.ResourceInformation{amount(yarn.ResourceGPU, 1)}
			return ask
		}
		borrower := s.masterIn("default", new("x"))
		startHalf := func() *protocol.Container {
			borrower.ask(half())
			c := borrower.take(1)[0]
			borrower.startWaiting(c)
			return c
		}
		kept, borrowed := startHalf(), startHalf()
		id := borrowed.GetId().Value()

		owner := s.masterIn("lab", nil)
		owner.ask(half())
		if s.AnnouncePreemption != nil {
			require.NoError(s, s.AnnouncePreemption(id))
		}
		s.until("the notice", func() bool { borrower.beat(); return len(borrower.notices) > 0 })
		notice := borrower.notices[0]
		assert.Empty(s, notice.GetStrictContract().GetContainer())
		require.Len(s, notice.GetContract().GetContainer(), 1)
		assert.Equal(s, id, notice.GetContract().GetContainer()[0].GetId().Value())
		require.Len(s, notice.GetContract().GetResource(), 1)
		wanted := notice.GetContract().GetResource()[0].GetResource()
		assert.Equal(s, "*", wanted.GetResourceName())
		// The amount is in smallest containers, by dominant share: one GPU of two counts as half the cluster.
		assert.EqualValues(s, 3*8192/2, wanted.GetCapability().GetMemory()*int64(wanted.GetNumContainers()))

		borrower.beat()
		if s.Preempt != nil {
			require.NoError(s, s.Preempt(id))
		}
		status := borrower.completion(borrowed)
		assert.EqualValues(s, -102, status.GetExitStatus())
		assert.Contains(s, status.GetDiagnostics(), "Container preempted by scheduler")
		assert.Len(s, borrower.notices, 1)
		borrower.awaitGone(borrowed)
		assert.Equal(s, borrowed.GetNodeId().Value(), owner.take(1)[0].GetNodeId().Value())

		require.NoError(s, s.client.Kill(s.ctx, owner.id.App, ""))
		borrower.expectNoGrant() // nobody asks for a replacement in its name
		assert.NotContains(s, borrower.ended, kept.GetId().Value())
	},
}

var keyRollCases = cases{
	"old tokens last for one roll, and the node token of a start lasts beyond": func(s *session) {
		m, nodes := s.newMaster(), s.nodes()
		east, west := nodes["/east"].GetNodeId().Value(), nodes["/west"].GetNodeId().Value()
		m.ask(onlyOn(nodes["/east"], 1, 1)...)
		running := m.take(1)[0]
		m.start(running, shell("sleep 600"))
		m.ask(onlyOn(nodes["/west"], 2, 1)...)
		m.take(1)
		unusedWorks := func() error {
			return errorOf(s.dialNode(west, m.nodeTokens[west][0]).StopContainers(s.ctx, &protocol.StopContainersRequest{}))
		}
		require.NoError(s, unusedWorks())

		second := m.awaitRoll(m.token)
		assert.Equal(s, yarn.TokenAMRM, second.Kind)
		assert.NotNil(s, m.beat().GetAmRmToken(), "the token is repeated on a connection that was opened with the old one")
		m.expectLogin(m.token)
		m.expectLogin(second)

		third := m.awaitRoll(second)
		s.refused(errorOf(s.connect(m.id, m.token).tryRegister()), "InvalidToken", "Invalid AMRMToken")
		m.expectLogin(second)
		m.expectLogin(third)

		// The heartbeats still use the connection that was opened with the first token.
		var err error
		s.until("the unused node token to die", func() bool { m.beat(); err = unusedWorks(); return err != nil })
		s.refused(err, "InvalidToken", "seems to have been generated illegally")
		assert.Equal(s, protocol.ContainerState_C_RUNNING, must(m.status(running))(s).GetState())

		require.Len(s, m.nodeTokens[east], 1, "a new node token comes only with a grant")
		m.ask(onlyOn(nodes["/east"], 3, 1)...)
		fresh := m.take(1)[0]
		require.Len(s, m.nodeTokens[east], 2)
		m.start(fresh, shell("true"))
		assert.Zero(s, m.completion(fresh).GetExitStatus())
	},
}

// awaitRoll heartbeats until a reply carries a token other than current.
func (m *master) awaitRoll(current yarn.Token) (next yarn.Token) {
	m.Helper()
	if m.RollKeys != nil {
		m.RollKeys()
	}
	m.until("a new token", func() bool {
		next = m.beat().GetAmRmToken().Value()
		return !next.IsZero() && !bytes.Equal(next.Identifier, current.Identifier)
	})
	return next
}

// expectLogin checks that token opens a new connection, on which a second registration is refused.
func (m *master) expectLogin(token yarn.Token) {
	m.Helper()
	m.refused(errorOf(m.connect(m.id, token).tryRegister()), "InvalidApplicationMasterRequestException", "already registered")
}

var nodeLossCases = cases{
	"a lost node ends its containers, started or not, and is reported once": func(s *session) {
		m, node := s.newMaster(), s.nodes()["/west"]
		m.ask(onlyOn(node, 1, 2)...)
		grants := m.take(2)
		m.start(grants[0], shell("sleep 600"))
		m.updatedNodes = nil

		s.LoseNode(s.T, node.GetNodeId().Value())

		for _, c := range grants {
			status := m.completion(c)
			assert.EqualValues(s, -100, status.GetExitStatus())
			assert.Contains(s, status.GetDiagnostics(), "Container released on a *lost* node")
		}
		s.until("the node's report", func() bool { m.beat(); return len(m.updatedNodes) > 0 })
		s.until("the count of nodes", func() bool { return m.beat().GetNumClusterNodes() == 1 })
		m.expectNoGrant()
		require.Len(s, m.updatedNodes, 1)
		assert.Equal(s, node.GetNodeId().Value(), m.updatedNodes[0].GetNodeId().Value())
		assert.Equal(s, protocol.NodeState_NS_LOST, m.updatedNodes[0].GetNodeState())
		assert.NotContains(s, s.nodes(), "/west")
		assert.Equal(s, 1, must(s.client.Metrics(s.ctx))(s).Lost)
		m.expectOn(s.nodes()["/east"], m.obtain(1))
	},
}
