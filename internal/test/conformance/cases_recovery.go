package conformance

import (
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/yarnkit/yarnkit/protocol"
)

// A real failover takes many seconds, so one case looks at all sides of it.
var recoveryCases = cases{
	"a failover forgets what is not running, and repeats what was not acknowledged": func(s *session) {
		plain, unsubmitted := s.newMaster(), s.newSubmission()
		grants := plain.obtain(4)
		running, unstarted, acknowledged, unacknowledged := grants[0], grants[1], grants[2], grants[3]
		end := plain.startWaiting(running)
		plain.start(acknowledged, shell("true"))
		plain.completion(acknowledged)
		s.until("the node to forget", func() bool { plain.beat(); return errorOf(plain.status(acknowledged)) != nil })
		must(plain.try(blacklist([]string{"/east", "/west"}, nil)))(s)
		plain.ask(anywhere(5, 1))
		plain.start(unacknowledged, shell("exit 4"))
		plain.completion(unacknowledged)

		p := s.newPuppet(true)
		keeper := p.attempt(1)
		keeper.register()
		kept := keeper.obtain(1)[0]
		keeper.startWaiting(kept)

		s.FailOver(s.T)

		s.refused(plain.tryAsk(), "ApplicationMasterNotRegisteredException", "AM should re-register")
		clear(plain.ended)
		assert.Empty(s, plain.register().GetContainersFromPreviousAttempts())
		assert.EqualValues(s, 4, plain.completion(unacknowledged).GetExitStatus())
		s.until("the nodes", func() bool { return plain.beat().GetNumClusterNodes() == 2 })
		s.until("the old grant to be refused", func() bool {
			untyped := localFile("/absent", protocol.LocalResourceType_FILE) // so that it cannot start meanwhile
			untyped.Type = nil
			var refusal insideReply
			require.ErrorAs(s, plain.tryStart(unstarted, withFiles("true", untyped)), &refusal)
			return refusal.Exception() == "InvalidContainerException"
		})
		s.refusedInReply(plain.tryStart(unstarted, shell("true")), "InvalidContainerException", "allocated by a previous RM")
		plain.release(unstarted)

		fresh := plain.obtain(1)[0] // the blacklist is gone, and so is the ask behind it
		assert.Zero(s, fresh.GetAllocationRequestId())
		assert.Greater(s, fresh.GetId().Value().Epoch, running.GetId().Value().Epoch)
		assert.EqualValues(s, 1, fresh.GetId().Value().Seq)
		assert.Len(s, plain.nodeTokens[fresh.GetNodeId().Value()], 1+min(1, countOn(grants, fresh)), "a new token for the node")
		plain.expectNoGrant()
		end()
		assert.EqualValues(s, 7, plain.completion(running).GetExitStatus())
		assert.NotContains(s, plain.ended, acknowledged.GetId().Value())
		assert.NotContains(s, plain.ended, unstarted.GetId().Value())

		s.until("the kept container", func() bool {
			return s.report(p.app).GetAppResourceUsage().GetNumUsedContainers() == 2
		})
		keeper.register()
		require.Len(s, keeper.survivors, 1, "with kept containers, registering again lists the attempt's own")
		assert.Equal(s, kept.GetId().Value(), keeper.survivors[0].GetId().Value())

		s.awaitState(s.submit(unsubmitted), protocol.YarnApplicationState_ACCEPTED)
	},
}

// countOn counts the containers that share a node with another.
func countOn(containers []*protocol.Container, other *protocol.Container) (n int) {
	for _, c := range containers {
		if c.GetNodeId().Value() == other.GetNodeId().Value() {
			n++
		}
	}
	return n
}
