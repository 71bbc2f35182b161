package client_test

import (
	"context"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/encoding/prototext"
	"google.golang.org/protobuf/proto"

	"github.com/yarnkit/yarnkit/client"
	"github.com/yarnkit/yarnkit/internal/rpc"
	"github.com/yarnkit/yarnkit/protocol"
	"github.com/yarnkit/yarnkit/yarn"
)

var runTrue = yarn.Launch{Args: []string{"true"}}

// takeSubmissions issues ids from scriptedApp upwards, and records what is submitted. The first
// submissions fail with errs.
func (s script) takeSubmissions(errs ...error) *[]*protocol.ApplicationSubmissionContext {
	next := scriptedApp
	on(s, func(*protocol.GetNewApplicationRequest) (*protocol.GetNewApplicationResponse, error) {
		defer func() { next.Seq++ }()
		return &protocol.GetNewApplicationResponse{ApplicationId: protocol.FromApplicationID(next)}, nil
	})
	var seen []*protocol.ApplicationSubmissionContext
	on(s, func(r *protocol.SubmitApplicationRequest) (*protocol.SubmitApplicationResponse, error) {
		seen = append(seen, r.GetApplicationSubmissionContext())
		if len(seen) <= len(errs) {
			return nil, errs[len(seen)-1]
		}
		return &protocol.SubmitApplicationResponse{}, nil
	})
	return &seen
}

func TestSubmitResendsUnderTheSameIDWhenAFailoverLosesTheApplication(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := script{}
		seen := s.takeSubmissions(rpc.ErrDropConnection)
		s.reports(reportIn(yarn.AppNewSaving), nil, reportIn(yarn.AppSubmitted), reportIn(yarn.AppAccepted))

		report, err := s.connect(t).Submit(t.Context(), yarn.SubmissionContext{Master: runTrue})
		require.NoError(t, err)
		assert.Equal(t, yarn.AppAccepted, report.State)
		assert.Equal(t, scriptedApp, report.ID)
		require.Len(t, *seen, 3, "one whose reply was lost, its repeat, and one after the loss")
		for _, submission := range *seen {
			assert.Equal(t, scriptedApp, submission.GetApplicationId().Value())
			assert.True(t, proto.Equal((*seen)[0], submission))
		}
	})
}

func TestSubmitGivesUpOnAResourceManagerThatKeepsLosingTheApplication(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := script{}
		s.takeSubmissions()
		s.reports(nil)
		_, err := s.connect(t).Submit(t.Context(), yarn.SubmissionContext{Master: runTrue})
		assert.ErrorIs(t, err, yarn.ErrApplicationNotFound)
	})
}

func TestSubmitNamesTheApplicationThatAnEndedContextLeavesBehind(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := script{}
		s.takeSubmissions()
		s.reports(reportIn(yarn.AppNewSaving))
		ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
		defer cancel()

		report, err := s.connect(t).Submit(ctx, yarn.SubmissionContext{Master: runTrue})
		assert.ErrorIs(t, err, context.DeadlineExceeded)
		assert.Equal(t, scriptedApp, report.ID)
	})
}

func TestSubmitFailsOnARejectionSeenWhilePolling(t *testing.T) {
	for diagnostics, want := range map[string]string{
		"submitted by user ada to unknown queue: plian": `queue not found: "plian" (did you mean "plain"?); the cluster has root.all, root.ml, root.plain`,
		"Queue root.plian is STOPPED":                   "Queue root.plian is STOPPED",
	} {
		synctest.Test(t, func(t *testing.T) {
			rejected := reportIn(yarn.AppSubmitted)
			rejected.YarnApplicationState = protocol.YarnApplicationState_FAILED.Enum()
			rejected.Diagnostics = &diagnostics
			s := labelledCluster()
			s.takeSubmissions()
			s.reports(reportIn(yarn.AppSubmitted), rejected)

			_, err := s.connect(t).Submit(t.Context(), yarn.SubmissionContext{Queue: "plian", Master: runTrue})
			var rejection *client.RejectedError
			require.ErrorAs(t, err, &rejection)
			assert.Equal(t, diagnostics, rejection.Report.Diagnostics)
			assert.EqualError(t, err, "application_1700000000000_0042 was rejected: "+want)
		})
	}
}

func TestSubmitDoesNotTakeAQuickFailureForARejection(t *testing.T) {
	s := script{}
	s.takeSubmissions()
	s.reports(reportIn(yarn.AppFailed))
	report, err := s.connect(t).Submit(t.Context(), yarn.SubmissionContext{Master: runTrue})
	require.NoError(t, err)
	assert.Equal(t, yarn.AppFailed, report.State)
}

func TestSubmitRefusesBadInputBeforeSendingIt(t *testing.T) {
	type sc = yarn.SubmissionContext
	for _, c := range []struct {
		sc   sc
		kind error
		text string
	}{
		{sc{}, yarn.ErrInvalidRequest, "ApplicationMaster's launch"},
		{sc{Master: runTrue, Type: "twenty-one-characters"}, yarn.ErrInvalidRequest, "longer than 20"},
		{sc{Master: runTrue, MaxAttempts: -1}, yarn.ErrInvalidRequest, "MaxAttempts"},
		{sc{Master: runTrue, AttemptWindow: -1}, yarn.ErrInvalidRequest, "AttemptWindow"},
		{sc{Master: runTrue, Lifetime: -1}, yarn.ErrInvalidRequest, "Lifetime"},
		{sc{Master: runTrue, MasterResource: yarn.Resource{VCores: -1}}, yarn.ErrInvalidRequest, "MasterResource"},
		{sc{Master: runTrue, MasterResource: yarn.Resource{}.With("gpu", 1)}, yarn.ErrUnknownResource, `did you mean "yarn.io/gpu"`},
		{sc{Unmanaged: true, Queue: "ml", Partition: "gpus"}, yarn.ErrInvalidPartition, `did you mean "gpu"`},
		{sc{Master: runTrue, Queue: "all", Partition: "gpu", MasterPartition: yarn.DefaultPartition}, yarn.ErrInvalidPartition, `would inherit "gpu"`},
		{sc{Master: runTrue, Queue: "ml", MasterPartition: yarn.DefaultPartition}, yarn.ErrInvalidPartition, `would inherit "gpu"`},
	} {
		_, err := labelledCluster().connect(t).Submit(t.Context(), c.sc)
		assert.ErrorIs(t, err, c.kind, c.text)
		assert.ErrorContains(t, err, c.text)
	}
}

func TestSubmitLeavesAccessToAPartitionToTheResourceManager(t *testing.T) {
	s := labelledCluster()
	s.takeSubmissions(exception("InvalidLabelResourceRequestException", "doesn't have permission to access all labels"))
	s.reports(reportIn(yarn.AppAccepted))
	rm := s.connect(t)
	sc := yarn.SubmissionContext{Master: runTrue, Queue: "ml", Partition: "fpga"}

	_, err := rm.Submit(t.Context(), sc)
	assert.EqualError(t, err, `queue "ml" has no access to partition "fpga"; queue "ml" may use the default partition and gpu`)

	_, err = rm.Submit(t.Context(), sc)
	assert.NoError(t, err, "a placement rule has picked a queue with access")
}

func TestSubmissionOnTheWire(t *testing.T) {
	const id = `application_id {id: 42 cluster_timestamp: 1700000000000} `
	for name, c := range map[string]struct {
		sc   yarn.SubmissionContext
		want string
	}{
		"zero values are left out": {
			yarn.SubmissionContext{Master: runTrue},
			id + `queue: "default" unmanaged_am: false cancel_tokens_when_complete: true am_container_spec {}
			keep_containers_across_application_attempts: false resource {memory: 1024 virtual_cores: 1}
			am_container_resource_request {
				priority {priority: 0} resource_name: "*" capability {memory: 1024 virtual_cores: 1} num_containers: 1}`,
		},
		"every field": {
			yarn.SubmissionContext{
				ID: scriptedApp, Name: "n", Type: "t", Tags: []string{"A"}, Queue: "all", Priority: 3,
				Partition: yarn.DefaultPartition, Reservation: yarn.ReservationID{Cluster: 7, Seq: 8},
				Master: runTrue, MasterResource: yarn.Resource{MemoryMB: 2048, VCores: 2}, MasterPartition: "gpu",
				TokenFile: yarn.NewSecret([]byte("HDTS")), KeepTokens: true,
				MaxAttempts: 5, AttemptWindow: time.Minute, KeepContainers: true, Lifetime: 1500 * time.Millisecond,
				Logs:                 yarn.LogAggregation{Exclude: "tmp", RollingInclude: "old", Policy: "P", PolicyParameters: "p"},
				SchedulingProperties: map[string]string{"k": "v"},
			},
			id + `application_name: "n" application_type: "t" application_tags: "a" queue: "all" priority {priority: 3}
			node_label_expression: "" reservation_id {id: 8 cluster_timestamp: 7} unmanaged_am: false
			am_container_spec {tokens: "HDTS"} cancel_tokens_when_complete: false resource {memory: 2048 virtual_cores: 2}
			am_container_resource_request {
				priority {priority: 0} resource_name: "*" capability {memory: 2048 virtual_cores: 2} num_containers: 1
				node_label_expression: "gpu"}
			max_app_attempts: 5 attempt_failures_validity_interval: 60000 keep_containers_across_application_attempts: true
			application_timeouts {application_timeout_type: APP_TIMEOUT_LIFETIME timeout: 2}
			log_aggregation_context {
				exclude_pattern: "tmp" rolled_logs_include_pattern: "old" rolled_logs_exclude_pattern: ""
				log_aggregation_policy_class_name: "P" log_aggregation_policy_parameters: "p"}
			application_scheduling_properties {key: "k" value: "v"}`,
		},
		"an unmanaged one keeps its access lists": {
			yarn.SubmissionContext{
				Unmanaged: true,
				Master:    yarn.Launch{Access: yarn.Access{View: yarn.ACL{Users: []string{"bob"}}}},
				Logs:      yarn.LogAggregation{Include: "std"},
			},
			id + `queue: "default" unmanaged_am: true cancel_tokens_when_complete: true
			keep_containers_across_application_attempts: false log_aggregation_context {include_pattern: "std"}
			am_container_spec {application_acls {access_type: APPACCESS_VIEW_APP acl: "bob "}}`,
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := script{}
			seen := s.takeSubmissions()
			s.reports(reportIn(yarn.AppAccepted))
			_, err := s.connect(t).Submit(t.Context(), c.sc)
			require.NoError(t, err)

			got := (*seen)[0]
			assert.Equal(t, c.sc.Unmanaged, len(got.GetAmContainerSpec().GetCommand()) == 0)
			got.AmContainerSpec.Command = nil
			assertMessage(t, c.want, got)
		})
	}
}

func assertMessage(t *testing.T, wantText string, got proto.Message) {
	t.Helper()
	want := got.ProtoReflect().New().Interface()
	require.NoError(t, prototext.Unmarshal([]byte(wantText), want))
	assert.Equal(t, prototext.Format(want), prototext.Format(got))
}

func (s script) attemptIs(state protocol.YarnApplicationAttemptState) {
	always[*protocol.GetApplicationAttemptReportRequest](s, &protocol.GetApplicationAttemptReportResponse{
		ApplicationAttemptReport: &protocol.ApplicationAttemptReport{
			ApplicationAttemptId:        protocol.FromAttemptID(scriptedAttempt),
			YarnApplicationAttemptState: &state,
		},
	})
}

func TestMasterTokenWaitsForTheAttempt(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		want := yarn.Token{Kind: yarn.TokenAMRM, Identifier: []byte("id"), Password: yarn.NewSecret([]byte("secret"))}
		waiting, launched := reportIn(yarn.AppAccepted), reportIn(yarn.AppAccepted)
		waiting.UnmanagedApplication = new(true)
		launched.AmRmToken = protocol.FromToken(want)
		s := script{}
		s.reports(waiting, waiting, launched)
		s.attemptIs(protocol.YarnApplicationAttemptState_APP_ATTEMPT_SUBMITTED)

		attempt, token, err := s.connect(t).MasterToken(t.Context(), scriptedApp)
		require.NoError(t, err)
		assert.Equal(t, scriptedAttempt, attempt)
		assert.Equal(t, want.Password.Reveal(), token.Password.Reveal())
	})
}

func TestMasterTokenDoesNotWaitInVain(t *testing.T) {
	for want, change := range map[string]func(*protocol.ApplicationReport){
		"not submitted as unmanaged": func(r *protocol.ApplicationReport) { r.UnmanagedApplication = nil },
		"already registered":         func(r *protocol.ApplicationReport) { *r.YarnApplicationState = protocol.YarnApplicationState_RUNNING },
		"it is KILLED":               func(r *protocol.ApplicationReport) { *r.YarnApplicationState = protocol.YarnApplicationState_KILLED },
		"only to a proxy user":       func(*protocol.ApplicationReport) {},
		"belongs to bob":             func(r *protocol.ApplicationReport) { r.User = new("bob") },
	} {
		report := reportIn(yarn.AppAccepted)
		report.UnmanagedApplication = new(true)
		change(report)
		s := script{}
		s.reports(report)
		s.attemptIs(protocol.YarnApplicationAttemptState_APP_ATTEMPT_LAUNCHED)
		_, _, err := s.connect(t).MasterToken(t.Context(), scriptedApp)
		assert.ErrorContains(t, err, want)
	}
}
