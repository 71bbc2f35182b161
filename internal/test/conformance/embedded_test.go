package conformance_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/yarnkit/yarnkit/internal/test/conformance"
	"github.com/yarnkit/yarnkit/yarn"
	"github.com/yarnkit/yarnkit/yarntest"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

var twoRacks = []yarntest.Node{{Rack: "/east"}, {Rack: "/west"}}

func TestBasic(t *testing.T) {
	t.Parallel()
	conformance.Basic(t, conformance.Cluster{Config: yarntest.Start(t, yarntest.Options{Nodes: twoRacks}).Config()})
}

func startWithFeatures(t *testing.T) *yarntest.Cluster {
	size := yarn.Resource{}.With("resource2", 8).With("scratch", 4096)
	return yarntest.Start(t, yarntest.Options{
		Nodes: []yarntest.Node{
			{Rack: "/east", Resource: size},
			{Rack: "/west", Resource: size, Partition: "y"},
			{Rack: "/west", Resource: size.With(yarn.ResourceGPU, 2), Partition: "x"},
		},
		Partitions:    []yarntest.Partition{{Name: "y", NonExclusive: true}, {Name: "z"}},
		ResourceTypes: yarn.ResourceTypes{"scratch": "Mi"},
		Queues: []yarntest.Queue{
			{Name: "default", Partitions: []yarn.Partition{"x", "y", "z"}},
			{Name: "b", Partitions: []yarn.Partition{yarn.DefaultPartition}},
			{Name: "lab", Partitions: []yarn.Partition{"x"}, DefaultPartition: "x"},
		},
	})
}

func TestFeatures(t *testing.T) {
	t.Parallel()
	conformance.Features(t, conformance.Cluster{Config: startWithFeatures(t).Config()})
}

func TestPreemption(t *testing.T) {
	t.Parallel()
	cluster := startWithFeatures(t)
	conformance.Preemption(t, conformance.Cluster{Config: cluster.Config(), AnnouncePreemption: cluster.AnnouncePreemption, Preempt: cluster.Preempt})
}

func TestKeyRolls(t *testing.T) {
	t.Parallel()
	cluster := yarntest.Start(t, yarntest.Options{Nodes: twoRacks})
	conformance.KeyRolls(t, conformance.Cluster{Config: cluster.Config(), RollKeys: func() { cluster.RollKeys(time.Hour) }})
}

func TestNodeLoss(t *testing.T) {
	t.Parallel()
	cluster := yarntest.Start(t, yarntest.Options{Nodes: twoRacks})
	conformance.NodeLoss(t, conformance.Cluster{Config: cluster.Config(), LoseNode: func(t *testing.T, node yarn.NodeID) {
		require.NoError(t, cluster.LoseNode(node))
	}})
}

func TestRecovery(t *testing.T) {
	t.Parallel()
	cluster := yarntest.Start(t, yarntest.Options{Nodes: twoRacks, HA: true})
	conformance.Recovery(t, conformance.Cluster{Config: cluster.Config(), FailOver: func(t *testing.T) {
		require.NoError(t, cluster.FailOver(yarntest.Outage{Down: 100 * time.Millisecond, Rejoin: 200 * time.Millisecond}))
	}})
}
