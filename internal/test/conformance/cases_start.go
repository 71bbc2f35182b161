package conformance

import (
	"os"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/proto"

	"github.com/yarnkit/yarnkit/protocol"
)

var startCases = cases{
	"a container starts once, and is recently stopped after its completion is acknowledged": func(s *session) {
		m, runs := s.newMaster(), s.scratch("runs")
		c := m.obtain(1)[0]
		s.refusedInReply(errorOf(m.status(c)), "YarnException", "is not handled by this NodeManager")
		s.refusedInReply(m.tryStop(c), "YarnException", "is not handled by this NodeManager")

		spec := shell("echo run >> " + runs)
		m.start(c, spec)
		s.refusedInReply(m.tryStart(c, spec), "YarnException", "Attempt to relaunch the same container")
		assert.Zero(s, m.completion(c).GetExitStatus())
		var err error
		s.until("the node to forget", func() bool { m.beat(); err = errorOf(m.status(c)); return err != nil })
		s.refusedInReply(err, "YarnException", "was recently stopped")
		s.refusedInReply(m.tryStart(c, spec), "YarnException", "Attempt to relaunch the same container")
		assert.NoError(s, m.tryStop(c))
		assert.Equal(s, "run\n", string(must(os.ReadFile(runs))(s)))
	},

	"a stop completes with -105": func(s *session) {
		m := s.newMaster()
		c := m.obtain(1)[0]
		m.startWaiting(c)
		status := must(m.status(c))(s)
		assert.Equal(s, protocol.ContainerState_C_RUNNING, status.GetState())
		assert.EqualValues(s, -1000, status.GetExitStatus())
		require.NoError(s, m.tryStop(c))
		assert.EqualValues(s, -105, m.completion(c).GetExitStatus())
		assert.Contains(s, m.completion(c).GetDiagnostics(), "Container killed by the ApplicationMaster.")
	},

	"a refused grant can be started again": func(s *session) {
		m := s.newMaster()
		c := m.obtain(1)[0]
		untyped := localFile("/absent", protocol.LocalResourceType_FILE)
		untyped.Type = nil
		s.refusedInReply(m.tryStart(c, withFiles("true", untyped)), "YarnException", "Null resource type")
		s.refusedInReply(m.tryStart(c, &protocol.ContainerLaunchContext{ServiceData: []*protocol.StringBytesMap{{Key: new("shuffle"), Value: []byte{1}}}}),
			"InvalidAuxServiceException", "auxService:shuffle does not exist")
		s.refusedWholly(m.tryStart(c, &protocol.ContainerLaunchContext{Tokens: []byte{}}), "YarnException", "EOFException")
		s.refusedWholly(m.tryStart(c, nil), "NullPointerException", "")

		m.start(c, shell())
		assert.Zero(s, m.completion(c).GetExitStatus(), "no command at all is a success")
	},

	"tokens are checked": func(s *session) {
		m, other := s.newMaster(), s.newMaster()
		node := s.nodes()["/east"]
		m.ask(onlyOn(node, 1, 1)...)
		other.ask(onlyOn(node, 1, 1)...)
		c := m.take(1)[0]
		other.take(1)

		changed := proto.CloneOf(c)
		changed.ContainerToken.Password = []byte("guess")
		s.refusedWholly(m.tryStart(changed, shell("true")), "InvalidToken", "Invalid container token")
		s.refusedInReply(other.tryStart(c, shell("true")), "YarnException", "Unauthorized request to start container")
		s.refusedInReply(other.tryStop(c), "YarnException", "attempted to stop non-application container")

		elsewhere := s.dialNode(s.nodes()["/west"].GetNodeId().Value(), m.nodeTokens[node.GetNodeId().Value()][0])
		s.refused(errorOf(elsewhere.StopContainers(s.ctx, &protocol.StopContainersRequest{})), "InvalidToken", "is not valid for current node manager")
	},

	"a released container is killed, even one that starts afterwards": func(s *session) {
		m := s.newMaster()
		grants := m.obtain(2)
		m.startWaiting(grants[0])
		m.release(grants...)
		assert.EqualValues(s, -100, m.completion(grants[0]).GetExitStatus())
		assert.EqualValues(s, -100, m.completion(grants[1]).GetExitStatus())
		m.start(grants[1], shell("sleep 600"))
		m.awaitGone(grants[0])
		m.awaitGone(grants[1])
	},
}
