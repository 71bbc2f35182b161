package client

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/yarnkit/yarnkit/internal/web/rm"
	"github.com/yarnkit/yarnkit/yarn"
)

func sized(memory, vcores int64) yarn.Resource {
	return yarn.Resource{MemoryMB: memory, VCores: vcores}
}

// idleCluster has two unlabelled nodes, one in the partition gpu, and the queue root.team.batch.
func idleCluster() *clusterState {
	node := func(host, rack string, partition yarn.Partition, capacity yarn.Resource) yarn.NodeReport {
		return yarn.NodeReport{ID: yarn.NodeID{Host: host, Port: 1}, State: yarn.NodeRunning, Rack: rack, Partition: partition, Capacity: capacity}
	}
	queue := func(path string, memory int64) yarn.QueueReport {
		share := yarn.QueueShare{AbsoluteCapacity: 0.5, AbsoluteMaxCapacity: 1, Max: sized(memory, 16)}
		return yarn.QueueReport{Path: path, Shares: map[yarn.Partition]yarn.QueueShare{yarn.DefaultPartition: share, "gpu": share}}
	}
	return &clusterState{
		report: yarn.ApplicationReport{User: "alice", Queue: "root.team.batch"},
		nodes: []yarn.NodeReport{
			node("east", "/a", yarn.DefaultPartition, sized(8192, 2)),
			node("west", "/b", yarn.DefaultPartition, sized(4096, 8)),
			node("fast", "/b", "gpu", sized(8192, 8).With(yarn.ResourceGPU, 2)),
		},
		queues: []yarn.QueueReport{queue("root.team.batch", 8192), queue("root.team", 10240), queue("root", 12288)},
		shared: map[yarn.Partition]bool{},
		use:    map[string]rm.QueueUse{},
	}
}

func TestSentenceForEachCause(t *testing.T) {
	for _, test := range []struct {
		change func(*clusterState, *ask)
		cause  WaitCause
		want   string
	}{
		{func(s *clusterState, _ *ask) { s.nodes = nil }, WaitNoHealthyNodes,
			"A request for 2 containers (1024 MB, 1 vcore) waits because no NodeManager has joined the cluster."},
		{func(s *clusterState, _ *ask) {
			s.nodes[0].State, s.nodes[1].State, s.nodes[2].State = yarn.NodeUnhealthy, yarn.NodeLost, yarn.NodeLost
			s.nodes[0].Health = "disks\n\x1b[2Jfull"
		}, WaitNoHealthyNodes, `no healthy node: 1 unhealthy (disks \x1b[2Jfull), 2 lost.`},
		{func(s *clusterState, _ *ask) { s.queues[0].DefaultPartition, s.nodes[2].State = "gpu", yarn.NodeLost }, WaitEmptyPartition,
			"partition gpu has none of the cluster's 2 running nodes; of its own, 1 lost."},
		{func(s *clusterState, a *ask) { a.Partition, s.queues[0].Shares["gpu"] = "gpu", yarn.QueueShare{} }, WaitNoCapacity,
			"queue root.team.batch may use 0% of partition gpu."},
		{func(_ *clusterState, a *ask) {
			a.Hosts, a.Racks, a.blacklist = []string{"nowhere", "fast"}, []string{"/a", "/c"}, []string{"east"}
		}, WaitLocality, "only on nowhere, which is unknown to the cluster (its 3 nodes have names like east), " +
			"or fast, which is in partition gpu, not the default partition, " +
			"or /a, which the application has blacklisted, or 1 more that are no better."},
		{func(_ *clusterState, a *ask) { a.blacklist = []string{"east", "/b"} }, WaitLocality,
			"blacklisted every node of the default partition, 2 in all."},
		{func(_ *clusterState, a *ask) { a.Resource = sized(6144, 3) }, WaitTooLarge,
			"fits no node that it may use; the nearest of 2, east, has 8192 MB, 2 vcores in all."},
		{func(_ *clusterState, a *ask) { a.Partition, a.Resource = "gpu", a.Resource.With(yarn.ResourceGPU, 4) }, WaitTooLarge,
			"the only one, fast, has 8192 MB, 8 vcores, 2 yarn.io/gpu in all."},
		{func(s *clusterState, a *ask) {
			a.master = true
			s.report.Diagnostics = "Queue's AM resource limit exceeded. Queue Resource Limit for AM = <memory:2048, vCores:1>; " +
				"Queue AM Resource Usage = <memory:1536, vCores:1>; "
		}, WaitMasterLimit, "The ApplicationMaster (1024 MB, 1 vcore) waits because the ApplicationMasters in queue root.team.batch already hold 1536 MB of the 2048 MB"},
		{func(s *clusterState, _ *ask) { s.queues[1].Stats.Allocated = sized(10240, 5) }, WaitQueueFull,
			"queue root.team is full: it holds 10240 MB, 5 vcores of its limit of 10240 MB, 16 vcores."},
		{func(s *clusterState, _ *ask) {
			s.use["root.team.batch"] = rm.QueueUse{Users: map[string]rm.UserUse{"alice": {Used: sized(3072, 3), Limit: sized(2048, 1)}}}
		}, WaitUserLimit, "user alice holds 3072 MB of queue root.team.batch, past the 2048 MB"},
		{func(s *clusterState, _ *ask) { s.nodes[0].Used, s.nodes[1].Used = sized(7680, 1), sized(4096, 1) }, WaitNodesFull,
			"no node that could hold it has room; the nearest of 2, east, has 512 MB, 1 vcore free."},

		// What must not be blamed: a size that fits a shared partition, and vcores that nobody counts.
		{func(s *clusterState, a *ask) { a.Resource, s.shared["gpu"] = sized(6144, 3), true }, WaitUnknown,
			"waits for a reason that is not known, and the ResourceManager gives none."},
		{func(s *clusterState, _ *ask) {
			s.nodes[0].Used, s.nodes[1].Used, s.report.Diagnostics = sized(3072, 3), sized(4096, 4), "Its own words."
		}, WaitUnknown, "not known; the ResourceManager says: Its own words."},
	} {
		state, a := idleCluster(), ask{Request: rm.Request{Count: 2, Resource: sized(1024, 1)}}
		test.change(state, &a)
		got := state.explain(a)
		require.Contains(t, got.Sentence, test.want)
		require.Equal(t, test.cause, got.Cause, got.Sentence)
	}
}
