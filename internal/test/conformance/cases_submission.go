package conformance

import (
	"crypto/rand"
	"strings"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/yarnkit/yarnkit/protocol"
	"github.com/yarnkit/yarnkit/yarn"
)

var submissionCases = cases{
	"an id that was never submitted is not found": func(s *session) {
		id := s.newSubmission().GetApplicationId()
		s.refused(errorOf(s.raw.GetApplicationReport(s.ctx, &protocol.GetApplicationReportRequest{ApplicationId: id})),
			"ApplicationNotFoundException", "doesn't exist in RM")
		s.refused(errorOf(s.raw.ForceKillApplication(s.ctx, &protocol.KillApplicationRequest{ApplicationId: id})),
			"ApplicationNotFoundException", "absent application")
	},

	"a repeated submission changes nothing": func(s *session) {
		spec := s.newSubmission()
		id := s.submit(spec)
		spec.ApplicationName = new("another")
		s.submit(spec)
		assert.Equal(s, s.Name(), s.report(id).GetName())
	},

	"a report echoes the submission": func(s *session) {
		spec := s.newSubmission()
		spec.ApplicationType, spec.ApplicationTags = new(strings.Repeat("t", 25)), []string{"red"}
		spec.Priority = &protocol.Priority{Priority: new(int32(5))}
		m := s.unmanaged(spec)
		report := s.report(m.id.App)
		assert.Equal(s, protocol.YarnApplicationState_ACCEPTED, report.GetYarnApplicationState())
		assert.Equal(s, protocol.FinalApplicationStatus_APP_UNDEFINED, report.GetFinalApplicationStatus())
		assert.Equal(s, user, report.GetUser())
		assert.Equal(s, "default", strings.TrimPrefix(report.GetQueue(), "root."))
		assert.Equal(s, strings.Repeat("t", 20), report.GetApplicationType())
		assert.Equal(s, []string{"red"}, report.GetApplicationTags())
		assert.Equal(s, "<Not set>", report.GetAppNodeLabelExpression())
		assert.Equal(s, "N/A", report.GetHost())
		assert.Equal(s, "UNLIMITED", report.GetAppTimeouts()[0].GetApplicationTimeout().GetExpireTime())
		assert.Zero(s, report.GetPriority().GetPriority())
		assert.True(s, report.GetUnmanagedApplication())
		assert.Positive(s, report.GetStartTime())
		assert.Zero(s, report.GetFinishTime())
	},

	"lists are filtered": func(s *session) {
		tag := strings.ToLower(rand.Text())
		var ids []yarn.ApplicationID
		for range 2 {
			spec := s.newSubmission()
			spec.ApplicationTags = []string{tag}
			ids = append(ids, s.submit(spec))
		}
		require.NoError(s, s.client.Kill(s.ctx, ids[1], ""))
		s.awaitState(ids[1], protocol.YarnApplicationState_KILLED)
		list := func(request *protocol.GetApplicationsRequest) (found []yarn.ApplicationID) {
			request.ApplicationTags = []string{tag}
			for _, report := range must(s.raw.GetApplications(s.ctx, request))(s).GetApplications() {
				found = append(found, report.GetApplicationId().Value())
			}
			return found
		}
		assert.ElementsMatch(s, ids, list(&protocol.GetApplicationsRequest{Users: []string{user}, ApplicationTypes: []string{"yarn"}}))
		assert.Equal(s, ids[1:], list(&protocol.GetApplicationsRequest{ApplicationStates: []protocol.YarnApplicationState{protocol.YarnApplicationState_KILLED}}))
		assert.Equal(s, ids[1:], list(&protocol.GetApplicationsRequest{FinishBegin: new(int64(1))}))
		assert.Len(s, list(&protocol.GetApplicationsRequest{Limit: new(int64(1))}), 1)
		assert.Empty(s, list(&protocol.GetApplicationsRequest{Users: []string{"nobody"}}))
	},

	"an unknown queue is accepted and then fails": func(s *session) {
		spec := s.newSubmission()
		spec.Queue = new("nowhere")
		report := s.awaitState(s.submit(spec), protocol.YarnApplicationState_FAILED)
		assert.Contains(s, report.GetDiagnostics(), "to unknown queue: nowhere")
	},

	"bad submissions are refused at once": func(s *session) {
		spec := s.newManaged("true")
		spec.Resource = size(1<<20, 1)
		s.refused(s.trySubmit(spec), "InvalidResourceRequestException", "Requested resource type=[memory-mb]")
		spec.Resource = nil
		s.refused(s.trySubmit(spec), "InvalidResourceRequestException", "no resources requested")

		spec = s.newSubmission()
		spec.ApplicationTags = strings.Fields("a b c d e f g h i j k")
		s.refused(s.trySubmit(spec), "YarnException", "Too many applicationTags")
		spec.ApplicationTags, spec.AmContainerSpec = nil, nil
		s.refused(s.trySubmit(spec), "NullPointerException", "")
	},

	"a kill is repeated until it completes": func(s *session) {
		p := s.newPuppet(false)
		p.attempt(1)
		request := &protocol.KillApplicationRequest{ApplicationId: protocol.FromApplicationID(p.app), Diagnostics: new("enough")}
		assert.False(s, must(s.raw.ForceKillApplication(s.ctx, request))(s).GetIsKillCompleted())
		s.until("the kill", func() bool { return must(s.raw.ForceKillApplication(s.ctx, request))(s).GetIsKillCompleted() })
		report := s.awaitState(p.app, protocol.YarnApplicationState_KILLED)
		assert.Equal(s, protocol.FinalApplicationStatus_APP_KILLED, report.GetFinalApplicationStatus())
		assert.Regexp(s, "was killed by user "+user+" at .* with diagnostic message: enough", report.GetDiagnostics())
	},

	"an application is killed at the end of its lifetime": func(s *session) {
		spec := s.newSubmission()
		spec.ApplicationTimeouts = []*protocol.ApplicationTimeoutMap{{
			ApplicationTimeoutType: protocol.ApplicationTimeoutType_APP_TIMEOUT_LIFETIME.Enum(), Timeout: new(int64(1)),
		}}
		report := s.awaitState(s.submit(spec), protocol.YarnApplicationState_KILLED)
		assert.Contains(s, report.GetDiagnostics(), "exceeded the lifetime period")
	},

	"the cluster describes its nodes and queues": func(s *session) {
		nodes := s.nodes()
		require.Len(s, nodes, 2)
		assert.EqualValues(s, 8192, nodes["/east"].GetCapability().GetMemory())
		assert.NotEmpty(s, nodes["/west"].GetHttpAddress())
		assert.EqualValues(s, 2, must(s.raw.GetClusterMetrics(s.ctx, &protocol.GetClusterMetricsRequest{}))(s).GetClusterMetrics().GetNumActiveNms())

		queue := func(name string) *protocol.QueueInfo {
			return must(s.raw.GetQueueInfo(s.ctx, &protocol.GetQueueInfoRequest{QueueName: &name, IncludeChildQueues: new(true)}))(s).GetQueueInfo()
		}
		require.Len(s, queue("root").GetChildQueues(), 1)
		assert.Equal(s, "default", queue("root").GetChildQueues()[0].GetQueueName())
		assert.Equal(s, protocol.QueueState_Q_RUNNING, queue("default").GetState())
		assert.EqualValues(s, 1, queue("default").GetCapacity())
		assert.Nil(s, queue("nowhere"))
	},
}
