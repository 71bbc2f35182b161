package conformance

import (
	"math"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/proto"

	"github.com/yarnkit/yarnkit/protocol"
	"github.com/yarnkit/yarnkit/yarn"
)

var heartbeatCases = cases{
	"registration comes first, and only once": func(s *session) {
		m := s.unmanaged(s.newSubmission())
		s.refused(m.tryAsk(), "ApplicationMasterNotRegisteredException", "AM should re-register")
		s.refused(errorOf(m.finish(&protocol.FinishApplicationMasterRequest{})), "ApplicationMasterNotRegisteredException", "before registering")

		reply := must(m.rm.RegisterApplicationMaster(s.ctx, &protocol.RegisterApplicationMasterRequest{Host: new("localhost"), RpcPort: new(int32(81))}))(s)
		assert.EqualValues(s, 8192, reply.GetMaximumCapability().GetMemory())
		assert.Equal(s, []protocol.SchedulerResourceTypes{protocol.SchedulerResourceTypes_MEMORY}, reply.GetSchedulerResourceTypes())
		s.refused(errorOf(m.tryRegister()), "InvalidApplicationMasterRequestException", "already registered")
		assert.EqualValues(s, 2, m.beat().GetNumClusterNodes())

		report := s.awaitState(m.id.App, protocol.YarnApplicationState_RUNNING)
		assert.Equal(s, "localhost", report.GetHost())
		assert.EqualValues(s, 81, report.GetRpcPort())
		assert.Nil(s, report.AmRmToken)
	},

	"a wrong password is refused": func(s *session) {
		m := s.unmanaged(s.newSubmission())
		m.token.Password = yarn.NewSecret([]byte("guess"))
		s.refused(errorOf(s.connect(m.id, m.token).tryRegister()), "SaslException", "")
	},

	"the last reply is replayed, and the repeated request is not read": func(s *session) {
		m := s.newMaster()
		m.ask(anywhere(1, 1))
		var last *protocol.AllocateResponse
		s.until("a grant", func() bool { last = m.beat(); return len(m.grants) == 1 })
		m.grants = nil
		replay := must(m.rm.Allocate(s.ctx, &protocol.AllocateRequest{ResponseId: new(m.responseID - 1), Ask: []*protocol.ResourceRequest{anywhere(2, 1)}}))(s)
		assert.True(s, proto.Equal(last, replay))
		m.expectNoGrant()

		for _, id := range []int32{m.responseID - 2, m.responseID + 1} {
			s.refused(errorOf(m.rm.Allocate(s.ctx, &protocol.AllocateRequest{ResponseId: &id})),
				"InvalidApplicationMasterRequestException", "expect responseId to be")
		}
	},

	"progress is clamped": func(s *session) {
		m := s.newMaster()
		s.awaitState(m.id.App, protocol.YarnApplicationState_RUNNING)
		for _, step := range [][2]float32{{0.5, 0.5}, {7, 1}, {float32(math.NaN()), 0}} {
			must(m.try(&protocol.AllocateRequest{Progress: &step[0]}))(s)
			s.until("the progress", func() bool { return s.report(m.id.App).GetProgress() == step[1] })
		}
	},

	"a grant is rounded, and echoes its key": func(s *session) {
		m := s.newMaster()
		m.ask(sized(anywhere(7, 1), size(1500, 3)), sized(anywhere(8, 1), size(0, 0)))
		sizes := map[int64]yarn.Resource{}
		for _, c := range m.take(2) {
			sizes[c.GetAllocationRequestId()] = c.GetResource().Value()
			assert.EqualValues(s, 1, c.GetPriority().GetPriority())
			assert.Equal(s, m.id, c.GetId().Value().Attempt)
			assert.Equal(s, yarn.TokenContainer, c.GetContainerToken().GetKind())
		}
		assert.Equal(s, map[int64]yarn.Resource{7: {MemoryMB: 2048, VCores: 1}, 8: {MemoryMB: 1024, VCores: 1}}, sizes)
	},

	"size is no part of an ask's key": func(s *session) {
		m := s.newMaster()
		m.ask(anywhere(1, 2), sized(anywhere(1, 1), size(2048, 1)))
		assert.EqualValues(s, 2048, m.take(1)[0].GetResource().GetMemory())
		m.expectNoGrant()
	},

	"grants not yet fetched come on top of a new count": func(s *session) {
		m := s.newMaster()
		m.ask(anywhere(1, 2))
		s.until("the scheduler", func() bool { return s.report(m.id.App).GetAppResourceUsage().GetNumUsedContainers() == 2 })
		m.ask(anywhere(1, 1))
		s.until("three grants", func() bool { m.beat(); return len(m.grants) == 3 })
	},

	"one bad ask refuses the whole call, even with a count of 0": func(s *session) {
		m := s.newMaster()
		c := m.obtain(1)[0]
		for phrase, bad := range map[string]*protocol.Resource{"memory": size(1<<20, 1), "cores": size(1024, 1000)} {
			_, err := m.try(&protocol.AllocateRequest{
				Ask: []*protocol.ResourceRequest{anywhere(1, 1), sized(anywhere(2, 0), bad)}, Release: []*protocol.ContainerID{c.GetId()},
			})
			s.refused(err, "InvalidResourceRequestException", phrase)
		}
		s.refused(m.tryAsk(sized(anywhere(2, 1), size(-1, 1))), "InvalidResourceRequestException", "Invalid resource request")
		s.refused(m.tryAsk(labelled(anywhere(2, 1), "x")), "InvalidLabelResourceRequestException", "node label not enabled")
		s.refused(errorOf(m.try(blacklist([]string{"*"}, nil))), "InvalidResourceBlacklistRequestException", "Cannot add *")
		m.expectNoGrant()
		assert.Empty(s, m.ended)
	},

	"a release completes with -100, and the container is no longer listed": func(s *session) {
		m := s.newMaster()
		c := m.obtain(1)[0]
		request := &protocol.GetContainerReportRequest{ContainerId: c.GetId()}
		report := must(s.raw.GetContainerReport(s.ctx, request))(s).GetContainerReport()
		assert.Equal(s, "http://"+c.GetNodeHttpAddress(), report.GetNodeHttpAddress())
		assert.Len(s, must(s.raw.GetContainers(s.ctx, &protocol.GetContainersRequest{ApplicationAttemptId: protocol.FromAttemptID(m.id)}))(s).GetContainers(), 1)

		m.release(c)
		assert.EqualValues(s, -100, m.completion(c).GetExitStatus())
		assert.Equal(s, "Container released by application", m.completion(c).GetDiagnostics())
		s.refused(errorOf(s.raw.GetContainerReport(s.ctx, request)), "ContainerNotFoundException", "doesn't exist in RM")
	},

	"a node's token comes with its first container only": func(s *session) {
		m := s.newMaster()
		for range 3 {
			m.obtain(1)
		}
		require.NotEmpty(s, m.nodeTokens)
		for _, tokens := range m.nodeTokens {
			assert.Len(s, tokens, 1)
			assert.Equal(s, yarn.TokenNodeManager, tokens[0].Kind)
		}
	},
}

func blacklist(additions, removals []string) *protocol.AllocateRequest {
	return &protocol.AllocateRequest{BlacklistRequest: &protocol.ResourceBlacklistRequest{BlacklistAdditions: additions, BlacklistRemovals: removals}}
}
