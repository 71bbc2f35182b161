//go:build hadoop

package features

import (
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/yarnkit/yarnkit/auth"
	"github.com/yarnkit/yarnkit/client"
	"github.com/yarnkit/yarnkit/internal/test/real/rig"
	"github.com/yarnkit/yarnkit/yarn"
)

func TestReportsDescribeWhatWasSubmitted(t *testing.T) {
	c := cluster(t)
	rm, ctx := rig.Client(t, c), t.Context()
	size := yarn.Resource{MemoryMB: 2048, VCores: 2}.With("resource2", 3)
	before := time.Now().Truncate(time.Millisecond)
	id := rig.Submit(t, rm, yarn.SubmissionContext{
		Name: "described", Type: "Etl", Tags: []string{"Nightly", "eu"}, Priority: 4, Partition: "x",
		Master: rig.Sleep, MasterResource: size,
	})
	master := rig.MasterContainer(t, rm, rig.First(id))
	assert.Equal(t, rig.NodeID(c.NodeManagers[2]), master.Node)
	assert.Equal(t, c.NodeManagers[2].WebAddress, master.WebAddress)
	assert.Equal(t, size, master.Resource)
	assert.Equal(t, yarn.ContainerRunning, master.State)

	report, err := rm.Application(ctx, id)
	require.NoError(t, err)
	assert.Equal(t, []string{"described", "Etl", "root.default", rm.Options().Credentials.User()},
		[]string{report.Name, report.Type, report.Queue, report.User})
	assert.Equal(t, []string{"eu", "nightly"}, report.Tags)
	assert.EqualValues(t, 4, report.Priority)
	assert.Equal(t, rig.First(id), report.Attempt)
	assert.Equal(t, size, report.Usage.Used)
	assert.WithinRange(t, report.Submitted, before, time.Now())
	assert.Zero(t, report.Finished)
	assert.Zero(t, report.Expires)

	containers, err := rm.Containers(ctx, rig.First(id))
	require.NoError(t, err)
	assert.Equal(t, []yarn.ContainerReport{master}, containers)

	require.NoError(t, rm.Kill(ctx, id, "seen enough"))
	report, err = rm.Application(ctx, id)
	require.NoError(t, err)
	assert.Equal(t, yarn.AppKilled, report.State)
	assert.Contains(t, report.Diagnostics, "seen enough")
	assert.WithinRange(t, report.Finished, report.Launched, time.Now())

	rig.Until(t, func(c *assert.CollectT) {
		_, err := rm.Container(ctx, master.ID)
		assert.ErrorIs(c, err, yarn.ErrContainerNotFound)
	})
	_, err = rm.Attempt(ctx, yarn.AttemptID{App: id, Seq: 9})
	assert.ErrorIs(t, err, yarn.ErrAttemptNotFound)
	_, err = rm.Application(ctx, yarn.ApplicationID{Cluster: 1, Seq: 1})
	assert.ErrorIs(t, err, yarn.ErrApplicationNotFound)
}

func TestFiltersNarrowTheListOfApplications(t *testing.T) {
	c := cluster(t)
	rm, ctx := rig.Client(t, c), t.Context()
	const kind = "Filtered"
	killed := rig.Submit(t, rm, yarn.SubmissionContext{Unmanaged: true, Type: kind, Name: "first", Tags: []string{"Red"}})
	require.NoError(t, rm.Kill(ctx, killed, ""))
	end := rig.ReportIn(t, rm, killed, yarn.AppKilled).Finished
	rig.Until(t, func(c *assert.CollectT) { assert.Greater(c, time.Now().UnixMilli(), end.UnixMilli()) })
	live := rig.Submit(t, rig.ClientAs(t, c, auth.New("alice")), yarn.SubmissionContext{Unmanaged: true, Type: kind, Queue: "b"})

	type ids = []yarn.ApplicationID
	for _, tc := range []struct {
		filter client.Filter
		want   ids
	}{
		{client.Filter{}, ids{killed, live}},
		{client.Filter{States: []yarn.AppState{yarn.AppAccepted, yarn.AppRunning}}, ids{live}},
		{client.Filter{Tags: []string{"RED"}}, ids{killed}},
		{client.Filter{Name: "first"}, ids{killed}},
		{client.Filter{Users: []string{"alice"}}, ids{live}},
		{client.Filter{Queues: []string{"b"}}, ids{live}},
		{client.Filter{Scope: client.ScopeOwn}, ids{killed}},
		{client.Filter{SubmittedAfter: end.Add(time.Millisecond)}, ids{live}},
		{client.Filter{SubmittedBefore: end}, ids{killed}},
		{client.Filter{FinishedBefore: time.Now()}, ids{killed}},
		{client.Filter{FinishedAfter: end.Add(time.Millisecond)}, nil},
		{client.Filter{SubmittedAfter: time.Now(), SubmittedBefore: end.Add(-time.Hour)}, nil},
	} {
		tc.filter.Types = []string{"FILTERED"}
		reports, err := rm.Applications(ctx, tc.filter)
		require.NoError(t, err)
		var got ids
		for _, report := range reports {
			got = append(got, report.ID)
		}
		assert.Equal(t, tc.want, got, "%+v", tc.filter)
	}
	reports, err := rm.Applications(ctx, client.Filter{Limit: 1})
	require.NoError(t, err)
	assert.Len(t, reports, 1)
}

func TestMoveAndPriorityChangeALiveApplication(t *testing.T) {
	rm, ctx := rig.Client(t, cluster(t)), t.Context()
	id := rig.Submit(t, rm, yarn.SubmissionContext{Master: rig.Sleep})
	rig.MasterContainer(t, rm, rig.First(id))

	require.NoError(t, rm.Move(ctx, id, "b"))
	assert.ErrorContains(t, rm.Move(ctx, id, "nowhere"), "nowhere")
	priority, err := rm.SetPriority(ctx, id, 99)
	require.NoError(t, err)
	assert.EqualValues(t, 10, priority, "the cluster's cap")

	report, err := rm.Application(ctx, id)
	require.NoError(t, err)
	assert.Equal(t, "root.b", report.Queue)
	assert.EqualValues(t, 10, report.Priority)
}

func TestAnApplicationIsKilledWhenItExpires(t *testing.T) {
	rm, ctx := rig.Client(t, cluster(t)), t.Context()
	short := rig.Submit(t, rm, yarn.SubmissionContext{Unmanaged: true, Lifetime: 2 * time.Second})
	long := rig.Submit(t, rm, yarn.SubmissionContext{Unmanaged: true, Lifetime: time.Hour})
	report := rig.ReportIn(t, rm, long, yarn.AppAccepted)
	assert.WithinDuration(t, report.Submitted.Add(time.Hour), report.Expires, time.Minute)

	soon := time.Now().Add(4 * time.Second).Truncate(time.Millisecond)
	require.NoError(t, rm.SetExpiry(ctx, long, soon))
	assert.Contains(t, rig.ReportIn(t, rm, short, yarn.AppKilled).Diagnostics, "lifetime")
	report = rig.ReportIn(t, rm, long, yarn.AppKilled)
	assert.Contains(t, report.Diagnostics, "lifetime")
	assert.True(t, soon.Equal(report.Expires), "%s is not %s", report.Expires, soon)
}

func TestFailedAttemptsCountOnlyInsideTheirWindow(t *testing.T) {
	rm := rig.Client(t, cluster(t))
	failAttempts := func(sc yarn.SubmissionContext, count int32) yarn.ApplicationID {
		id := rig.Submit(t, rm, sc)
		for seq := range count {
			attempt := yarn.AttemptID{App: id, Seq: seq + 1}
			rig.MasterContainer(t, rm, attempt)
			time.Sleep(sc.AttemptWindow) // An attempt can be launched sooner than this after the last one's end.
			require.NoError(t, rm.FailAttempt(t.Context(), attempt))
		}
		return id
	}

	once := failAttempts(yarn.SubmissionContext{Master: rig.Sleep, MaxAttempts: 1}, 1)
	assert.Equal(t, rig.First(once), rig.ReportIn(t, rm, once, yarn.AppFailed).Attempt)

	forgiven := failAttempts(yarn.SubmissionContext{Master: rig.Sleep, MaxAttempts: 2, AttemptWindow: 50 * time.Millisecond}, 2)
	third := yarn.AttemptID{App: forgiven, Seq: 3}
	rig.MasterContainer(t, rm, third)
	attempts, err := rm.Attempts(t.Context(), forgiven)
	require.NoError(t, err)
	require.GreaterOrEqual(t, len(attempts), 2)
	assert.Equal(t, third, attempts[len(attempts)-1].ID)
	assert.Equal(t, yarn.AttemptFailed, attempts[len(attempts)-2].State)
	assert.Contains(t, attempts[len(attempts)-2].Diagnostics, "failed by user")
}

func TestASignalThroughTheResourceManagerReachesTheProcess(t *testing.T) {
	rm := rig.Client(t, cluster(t))
	ready := filepath.Join(t.TempDir(), "ready")
	id := rig.Submit(t, rm, yarn.SubmissionContext{MaxAttempts: 1, Master: yarn.Launch{
		Script: `trap 'exit 42' TERM; touch "$READY"; while :; do sleep 0.1; done`,
		Env:    map[string]string{"READY": ready},
	}})
	master := rig.MasterContainer(t, rm, rig.First(id))
	rig.Until(t, func(c *assert.CollectT) { assert.FileExists(c, ready) })

	require.NoError(t, rm.Signal(t.Context(), master.ID, yarn.SignalTerminate))
	assert.Regexp(t, `exitCode: (42|143)`, rig.ReportIn(t, rm, id, yarn.AppFailed).Diagnostics)
}

func TestADelegationTokenCanBeRenewedUntilItIsCancelled(t *testing.T) {
	c := cluster(t)
	owner, ctx := rig.ClientAs(t, c, auth.New("alice")), t.Context()
	token, err := owner.DelegationToken(ctx, "bob")
	require.NoError(t, err)
	assert.Equal(t, yarn.TokenRMDelegation, token.Kind)
	assert.Equal(t, c.ResourceManagers[0].Address, token.Service)

	_, err = owner.RenewToken(ctx, token)
	assert.ErrorIs(t, err, yarn.ErrAccessDenied, "only the renewer may")
	renewer := rig.ClientAs(t, c, auth.New("bob"))
	expires, err := renewer.RenewToken(ctx, token)
	require.NoError(t, err)
	assert.WithinDuration(t, time.Now().Add(24*time.Hour), expires, time.Hour)

	require.NoError(t, owner.CancelToken(ctx, token))
	_, err = renewer.RenewToken(ctx, token)
	assert.ErrorIs(t, err, yarn.ErrInvalidToken)
}
