//go:build hadoop

package features

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/yarnkit/yarnkit/auth"
	"github.com/yarnkit/yarnkit/client"
	"github.com/yarnkit/yarnkit/internal/test/hadoop"
	"github.com/yarnkit/yarnkit/internal/test/real/rig"
	"github.com/yarnkit/yarnkit/yarn"
)

func TestTheQueueTreeGivesCapacityInEachPartition(t *testing.T) {
	rm := rig.Client(t, cluster(t))
	tree, err := rm.Queue(t.Context(), client.RootQueue)
	require.NoError(t, err)
	var paths []string
	for _, queue := range tree.Children {
		paths = append(paths, queue.Path)
	}
	assert.Subset(t, paths, []string{"root.b", "root.default", "root.lab", "root.plan"})
	assert.True(t, tree.AllPartitions)

	lab, err := rm.Queue(t.Context(), "lab")
	require.NoError(t, err)
	assert.Equal(t, "root.lab", lab.Path)
	assert.Equal(t, yarn.QueueRunning, lab.State)
	assert.InDelta(t, 0.1, lab.Capacity, 1e-6)
	assert.Equal(t, []yarn.Partition{"x"}, lab.Partitions)
	assert.EqualValues(t, "x", lab.DefaultPartition)
	assert.InDelta(t, 0.5, lab.Shares["x"].Capacity, 1e-6)
	half := yarn.Resource{MemoryMB: 4096, VCores: 4}.With("resource2", 4).With("scratch", 2048).With(yarn.ResourceGPU, 1)
	assert.Equal(t, half, lab.Shares["x"].Guaranteed)

	_, err = rm.Queue(t.Context(), "lob")
	assert.ErrorIs(t, err, yarn.ErrQueueNotFound)
	_, err = rm.Submit(t.Context(), yarn.SubmissionContext{Queue: "lob", Master: rig.Sleep})
	assert.ErrorIs(t, err, yarn.ErrQueueNotFound)
	assert.ErrorContains(t, err, `did you mean "lab"?`)
	_, err = rm.Submit(t.Context(), yarn.SubmissionContext{Queue: client.RootQueue, Master: rig.Sleep})
	assert.ErrorAs(t, err, new(*client.RejectedError))
}

func TestRefreshingQueuesAppliesACapacityChange(t *testing.T) {
	c := cluster(t)
	rm := rig.Client(t, c)
	shareX(t, c, "25", "75")
	defer shareX(t, c, "50", "50")

	lab, err := rm.Queue(t.Context(), "lab")
	require.NoError(t, err)
	assert.InDelta(t, 0.75, lab.Shares["x"].Capacity, 1e-6)
	assert.EqualValues(t, 6144, lab.Shares["x"].Guaranteed.MemoryMB)
}

func TestAccessListsDecideWhoMaySubmitViewAndKill(t *testing.T) {
	c := cluster(t)
	setRights := func(rootUsers string) {
		c.RefreshQueues(t, hadoop.Settings{
			root + "acl_administer_queue":      rootUsers,
			root + "acl_submit_applications":   rootUsers,
			root + "b.acl_submit_applications": "alice",
		})
	}
	setRights("nobody")
	defer setRights("*")
	as := func(user string) *client.Client { return rig.ClientAs(t, c, auth.New(user)) }
	alice, viewer, operator, stranger, ctx := as("alice"), as("viewer"), as("operator"), as("stranger"), t.Context()

	rights, err := alice.QueueRights(ctx)
	require.NoError(t, err)
	assert.Equal(t, yarn.QueueRights{Submit: true}, rights["root.b"])
	assert.Contains(t, rights, "root.default")
	assert.Zero(t, rights["root.default"])
	_, err = alice.Submit(ctx, yarn.SubmissionContext{Unmanaged: true})
	assert.ErrorIs(t, err, yarn.ErrAccessDenied)

	id := rig.Submit(t, alice, yarn.SubmissionContext{Queue: "b", Unmanaged: true, Master: yarn.Launch{Access: yarn.Access{
		View:   yarn.ACL{Users: []string{"viewer"}},
		Modify: yarn.ACL{Users: []string{"operator"}},
	}}})
	seen, err := viewer.Application(ctx, id)
	require.NoError(t, err)
	assert.Equal(t, rig.First(id), seen.Attempt)
	hidden, err := stranger.Application(ctx, id)
	require.NoError(t, err)
	assert.Zero(t, hidden.Attempt)
	assert.Zero(t, hidden.TrackingURL)
	assert.Zero(t, hidden.Usage)
	viewable, err := stranger.Applications(ctx, client.Filter{Name: t.Name(), Scope: client.ScopeViewable})
	require.NoError(t, err)
	assert.Empty(t, viewable)

	assert.ErrorIs(t, viewer.Kill(ctx, id, ""), yarn.ErrAccessDenied)
	require.NoError(t, operator.Kill(ctx, id, ""))
	rig.ReportIn(t, alice, id, yarn.AppKilled)
}

func TestAReservationIsBookedChangedUsedAndDeleted(t *testing.T) {
	rm, ctx := rig.Client(t, cluster(t)), t.Context()
	const plan = "root.plan"
	now := time.Now().Truncate(time.Second)
	booking := yarn.Reservation{
		Name: "tomorrow", Arrival: now.Add(time.Hour), Deadline: now.Add(2 * time.Hour), Order: yarn.StagesInOrder,
		Stages: []yarn.ReservationStage{{Resource: rig.Small, Count: 1, Gang: 1, Duration: 10 * time.Minute}},
	}
	id, err := rm.Reserve(ctx, plan, booking)
	require.NoError(t, err)
	list := func(filter client.ReservationFilter) []yarn.ReservationReport {
		reports, err := rm.Reservations(ctx, plan, filter)
		require.NoError(t, err)
		return reports
	}
	reports := list(client.ReservationFilter{})
	require.Len(t, reports, 1)
	assert.Equal(t, id, reports[0].ID)
	assert.Equal(t, booking, reports[0].Reservation)
	require.Len(t, reports[0].Slots, 1)
	slot := reports[0].Slots[0]
	assert.Equal(t, rig.Small, slot.Resource)
	assert.Equal(t, 10*time.Minute, slot.End.Sub(slot.Start))
	assert.Empty(t, list(client.ReservationFilter{Until: now.Add(time.Minute)}))

	_, err = rm.Submit(ctx, yarn.SubmissionContext{Queue: plan, Reservation: id, Unmanaged: true})
	assert.ErrorContains(t, err, "not currently active")

	tooMuch := booking
	tooMuch.Stages = []yarn.ReservationStage{{Resource: rig.Small, Count: 100, Duration: time.Hour}}
	assert.Error(t, rm.UpdateReservation(ctx, id, tooMuch))
	booking.Arrival, booking.Deadline = now, now.Add(10*time.Minute)
	require.NoError(t, rm.UpdateReservation(ctx, id, booking))
	assert.Equal(t, booking, list(client.ReservationFilter{ID: id})[0].Reservation)

	rig.Until(t, func(c *assert.CollectT) {
		_, err := rm.Queue(ctx, id.String())
		assert.NoError(c, err, "a reservation gets a queue once it has begun")
	})
	app := rig.Submit(t, rm, yarn.SubmissionContext{Queue: plan, Reservation: id, Unmanaged: true})
	rig.Until(t, func(c *assert.CollectT) {
		inside, err := rm.Applications(ctx, client.Filter{Queues: []string{id.String()}})
		require.NoError(c, err)
		require.Len(c, inside, 1)
		assert.Equal(c, app, inside[0].ID)
	})
	require.NoError(t, rm.Kill(ctx, app, ""))

	require.NoError(t, rm.DeleteReservation(ctx, id))
	assert.Empty(t, list(client.ReservationFilter{}))
}

func TestNodeReportsAndMetricsDescribeTheCluster(t *testing.T) {
	c := cluster(t)
	rm := rig.Client(t, c)
	nodes, err := rm.Nodes(t.Context(), yarn.NodeRunning)
	require.NoError(t, err)
	require.Len(t, nodes, len(c.NodeManagers))
	for i, nm := range c.NodeManagers {
		assert.Equal(t, []string{nm.Address, nm.WebAddress, nm.Rack}, []string{nodes[i].ID.String(), nodes[i].WebAddress, nodes[i].Rack})
	}
	want := yarn.Resource{MemoryMB: 8192, VCores: 8}.With("resource2", 8).With("scratch", 4096).With(yarn.ResourceGPU, 2)
	assert.Equal(t, want, nodes[2].Capacity)

	metrics, err := rm.Metrics(t.Context())
	require.NoError(t, err)
	assert.Equal(t, 3, metrics.Nodes)
	assert.Equal(t, 3, metrics.Active)
}
