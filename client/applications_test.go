package client_test

import (
	"fmt"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/yarnkit/yarnkit/client"
	"github.com/yarnkit/yarnkit/protocol"
	"github.com/yarnkit/yarnkit/yarn"
)

func TestAFinishedApplicationWhoseVerdictIsFailedHasNotSucceeded(t *testing.T) {
	for _, c := range []struct {
		state   yarn.AppState
		verdict yarn.FinalStatus
		want    bool
	}{
		{yarn.AppFinished, yarn.FinalSucceeded, true},
		{yarn.AppFinished, yarn.FinalFailed, false},
		{yarn.AppFinished, yarn.FinalUndefined, false},
		{yarn.AppKilled, yarn.FinalSucceeded, false},
		{yarn.AppRunning, yarn.FinalSucceeded, false},
	} {
		message := reportIn(c.state)
		message.FinalApplicationStatus = protocol.FinalApplicationStatus(c.verdict).Enum()
		s := script{}
		s.reports(message)
		report, err := s.connect(t).Application(t.Context(), scriptedApp)
		require.NoError(t, err)
		assert.Equal(t, c.want, report.Succeeded(), "%s and %s", c.state, c.verdict)
	}
}

func TestAListOf100000ApplicationsFits(t *testing.T) {
	const count = 100_000
	diagnostics := strings.Repeat("x", 600)
	reply := &protocol.GetApplicationsResponse{}
	for seq := int32(count); seq > 0; seq-- {
		id := yarn.ApplicationID{Cluster: scriptedApp.Cluster, Seq: seq}
		url := fmt.Sprintf("https://resourcemanager.example.com:8090/proxy/%s/", id)
		reply.Applications = append(reply.Applications, &protocol.ApplicationReport{
			ApplicationId: protocol.FromApplicationID(id), TrackingUrl: &url, OriginalTrackingUrl: &url, Diagnostics: &diagnostics,
		})
	}
	s := script{}
	always[*protocol.GetApplicationsRequest](s, reply)

	reports, err := s.connect(t).Applications(t.Context(), client.Filter{})
	require.NoError(t, err)
	require.Equal(t, count, len(reports))
	assert.EqualValues(t, 1, reports[0].ID.Seq, "oldest first")
	assert.EqualValues(t, count, reports[count-1].ID.Seq)
}

func TestFilterOnTheWire(t *testing.T) {
	early, late := time.UnixMilli(1000), time.UnixMilli(2000)
	for want, filter := range map[string]client.Filter{
		`scope: ALL`:              {},
		`scope: ALL users: "ada"`: {Scope: client.ScopeOwn, Users: []string{"ada", "bob"}},
		`scope: VIEWABLE application_states: RUNNING application_types: "T" application_tags: "nightly" users: "u" queues: "q" name: "n" limit: 5`: {
			Scope: client.ScopeViewable, States: []yarn.AppState{yarn.AppRunning}, Types: []string{"T"}, Tags: []string{"Nightly"},
			Users: []string{"u"}, Queues: []string{"q"}, Name: "n", Limit: 5,
		},
		`scope: ALL start_begin: 1000 start_end: 9223372036854775807`: {SubmittedAfter: early},
		`scope: ALL finish_begin: 1 finish_end: 2000`:                 {FinishedBefore: late},
	} {
		s := script{}
		on(s, func(r *protocol.GetApplicationsRequest) (*protocol.GetApplicationsResponse, error) {
			assertMessage(t, want, r)
			return &protocol.GetApplicationsResponse{}, nil
		})
		_, err := s.connect(t).Applications(t.Context(), filter)
		require.NoError(t, err)
	}
}

func TestFilterByNameHoldsWhereTheResourceManagerIgnoresIt(t *testing.T) {
	s := script{}
	always[*protocol.GetApplicationsRequest](s, &protocol.GetApplicationsResponse{
		Applications: []*protocol.ApplicationReport{{Name: new("other")}, {Name: new("wanted")}},
	})
	reports, err := s.connect(t).Applications(t.Context(), client.Filter{Name: "wanted"})
	require.NoError(t, err)
	require.Len(t, reports, 1)
	assert.Equal(t, "wanted", reports[0].Name)
}

func TestKillRepeatsUntilTheReportConfirmsIt(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		calls := 0
		s := script{}
		on(s, func(r *protocol.KillApplicationRequest) (*protocol.KillApplicationResponse, error) {
			assert.Equal(t, "no longer needed", r.GetDiagnostics())
			calls++
			return &protocol.KillApplicationResponse{IsKillCompleted: new(calls >= 3)}, nil
		})
		s.reports(reportIn(yarn.AppAccepted), reportIn(yarn.AppKilled))
		require.NoError(t, s.connect(t).Kill(t.Context(), scriptedApp, "no longer needed"))
		assert.Equal(t, 4, calls)
	})
}

func TestSetExpiryWritesTheOneLayoutThatHadoopReads(t *testing.T) {
	s := script{}
	on(s, func(r *protocol.UpdateApplicationTimeoutsRequest) (*protocol.UpdateApplicationTimeoutsResponse, error) {
		assert.Equal(t, "2030-01-02T02:04:05.000+0000", r.GetApplicationTimeouts()[0].GetExpireTime())
		return &protocol.UpdateApplicationTimeoutsResponse{}, nil
	})
	at := time.Date(2030, 1, 2, 3, 4, 5, 0, time.FixedZone("CET", 3600))
	require.NoError(t, s.connect(t).SetExpiry(t.Context(), scriptedApp, at))
}

func TestSignalRefusesTheZeroValue(t *testing.T) {
	assert.ErrorIs(t, script{}.connect(t).Signal(t.Context(), yarn.ContainerID{}, 0), yarn.ErrInvalidRequest)
}
