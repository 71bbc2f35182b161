//go:build hadoop

package features

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/yarnkit/yarnkit/amrmclient"
	"github.com/yarnkit/yarnkit/client"
	"github.com/yarnkit/yarnkit/internal/test/hadoop"
	"github.com/yarnkit/yarnkit/internal/test/real/rig"
	"github.com/yarnkit/yarnkit/yarn"
)

type spec = amrmclient.RequestSpec

// hostsOf returns the hosts of the nodes that start out in the default partition, in y and in x.
func hostsOf(c *hadoop.Cluster) (plain, y, x string) {
	return c.NodeManagers[0].Host, c.NodeManagers[1].Host, c.NodeManagers[2].Host
}

// relabel gives the last two nodes other labels until the test ends. An empty label means none.
func relabel(t *testing.T, c *hadoop.Cluster, second, third string) {
	t.Helper()
	replace := func(second, third string) {
		rig.Admin(t, c, "-replaceLabelsOnNode", c.NodeManagers[1].Address+"="+second+" "+c.NodeManagers[2].Address+"="+third)
	}
	t.Cleanup(func() { replace("y", "x") })
	replace(second, third)
}

func TestCentralizedLabels(t *testing.T) {
	c := cluster(t)
	rm, ctx := rig.Client(t, c), t.Context()
	partitions, err := rm.Partitions(ctx)
	require.NoError(t, err)
	assert.Equal(t, []yarn.PartitionReport{{Partition: "x", Exclusive: true}, {Partition: "y"}, {Partition: "z", Exclusive: true}}, partitions)
	for i, want := range []yarn.Partition{yarn.DefaultPartition, "y", "x"} {
		rig.AwaitPartition(t, rm, c.NodeManagers[i], want)
	}
	nodes, err := rm.PartitionNodes(ctx, "x", "z", "unknown", yarn.DefaultPartition)
	require.NoError(t, err)
	assert.Equal(t, map[yarn.Partition][]yarn.NodeID{"x": {rig.NodeID(c.NodeManagers[2])}}, nodes)

	_, err = c.Admin("-removeFromClusterNodeLabels", "x")
	assert.ErrorContains(t, err, "is using this label")

	relabel(t, c, "", "z")
	rig.AwaitPartition(t, rm, c.NodeManagers[1], yarn.DefaultPartition)
	rig.AwaitPartition(t, rm, c.NodeManagers[2], "z")
}

func TestARequestInheritsItsPartitionFromTheApplicationThenTheQueue(t *testing.T) {
	c := cluster(t)
	plain, y, x := hostsOf(c)
	// An unlabelled request may also land on the idle node of the non-exclusive partition.
	unlabelled := []string{plain, y}
	for name, tc := range map[string]struct {
		queue        string
		app, request yarn.Partition
		want         []string
	}{
		"nothing is set":                {"default", "", "", unlabelled},
		"the queue's default":           {"lab", "", "", []string{x}},
		"the application's":             {"default", "x", "", []string{x}},
		"the request's":                 {"default", "x", "y", []string{y}},
		"the application says default":  {"lab", yarn.DefaultPartition, "", unlabelled},
		"the request says default":      {"default", "x", yarn.DefaultPartition, unlabelled},
		"the request against the queue": {"lab", "", yarn.DefaultPartition, unlabelled},
	} {
		t.Run(name, func(t *testing.T) {
			m := rig.NewMaster(t, c, yarn.SubmissionContext{Queue: tc.queue, Partition: tc.app}, amrmclient.RegisterOptions{})
			for host := range rig.Hosts(m.Take(spec{Count: 2, Partition: tc.request})) {
				assert.Contains(t, tc.want, host)
			}
			assert.Equal(t, tc.app, rig.ReportIn(t, m.Client, m.ID.App, yarn.AppRunning).Partition)
		})
	}
}

func TestTheMastersPartitionBeatsTheApplications(t *testing.T) {
	c := cluster(t)
	rm := rig.Client(t, c)
	_, y, _ := hostsOf(c)
	id := rig.Submit(t, rm, yarn.SubmissionContext{Partition: "x", MasterPartition: "y", Master: rig.Sleep})
	assert.Equal(t, y, rig.MasterContainer(t, rm, rig.First(id)).Node.Host)
	assert.EqualValues(t, "y", rig.ReportIn(t, rm, id, yarn.AppAccepted).MasterPartition)
}

func TestUnlabelledRequestsSpillOntoNonExclusiveNodesOnly(t *testing.T) {
	c := cluster(t)
	plain, y, _ := hostsOf(c)
	m := rig.MasterIn(t, c, "b") // It has access to no label.
	request := m.Ask(spec{Count: 5, Resource: yarn.Resource{MemoryMB: 4096}})
	assert.Equal(t, map[string]int{plain: 2, y: 2}, rig.Hosts(m.Grants(request, 4)))
	m.NoGrantComes()
}

func TestAPartitionWithoutNodesWaitsUntilOneJoinsIt(t *testing.T) {
	c := cluster(t)
	_, y, x := hostsOf(c)
	m := rig.MasterIn(t, c, "default")
	running := m.Start(spec{Partition: "y"}, rig.Sleep)
	request := m.Ask(spec{Partition: "z"})
	m.NoGrantComes()

	relabel(t, c, "z", "x")
	assert.Equal(t, y, m.Grants(request, 1)[0].Node.Host)
	assert.Equal(t, x, m.Take(spec{Partition: "x"})[0].Node.Host)
	m.OnNode(running, func(c *assert.CollectT, s yarn.ContainerStatus) { assert.Equal(c, yarn.ContainerRunning, s.State) })
	assert.Empty(t, m.NodesChanged, "a change of label is not announced")
}

func TestABadPartitionFailsItsOwnRequestAndSaysWhichKindItIs(t *testing.T) {
	c := cluster(t)
	_, _, x := hostsOf(c)
	m := rig.MasterIn(t, c, "lab")
	m.Ask(spec{Partition: "y", Value: `queue "root.lab" has no access to partition "y"`})
	m.Ask(spec{Partition: "gpu", Value: `partition "gpu" does not exist`})
	m.Ask(spec{Partition: "ssd", Tags: []string{"db"}, Value: `partition "ssd" does not exist`})
	assert.Equal(t, map[string]int{x: 2}, rig.Hosts(m.Take(spec{Count: 2, Partition: "x"})))
	for range 3 {
		rejection := rig.Next(t, m.Rejected)
		assert.EqualError(t, rejection.Err, rejection.Value.(string)+`; queue "root.lab" may use the default partition and x`)
	}

	for _, sc := range []yarn.SubmissionContext{{Partition: "y"}, {MasterPartition: "y"}, {Partition: "gpu"}, {MasterPartition: "gpu"}} {
		sc.Queue, sc.Master = "lab", rig.Sleep
		_, err := m.Client.Submit(t.Context(), sc)
		var unusable *client.PartitionError
		require.ErrorAs(t, err, &unusable)
		assert.Equal(t, unusable.Partition == "y", unusable.Exists)
		assert.Equal(t, []yarn.Partition{yarn.DefaultPartition, "x"}, unusable.Usable)
	}
}

func TestQueuesShareAGPUPartitionAndThePreemptionNoticeComesOnce(t *testing.T) {
	c := cluster(t)
	_, _, x := hostsOf(c)
	size := yarn.Resource{MemoryMB: 4096, VCores: 4}.With(yarn.ResourceGPU, 1)
	borrower := rig.MasterIn(t, c, "default")
	borrower.Start(spec{Partition: "x", Resource: size}, rig.Sleep)
	borrowed := borrower.Start(spec{Partition: "x", Resource: size}, rig.Sleep)

	owner := rig.MasterIn(t, c, "lab")
	request := owner.Ask(spec{Resource: size})
	notice := rig.Next(t, borrower.Preemptions)
	assert.Equal(t, []yarn.ContainerID{borrowed.ID}, notice.Containers)
	// The amount is in smallest containers, by dominant share: one GPU of two counts as half the cluster.
	assert.EqualValues(t, 3*8192/2, notice.Resource.MemoryMB)

	status := borrower.End(borrowed)
	assert.Equal(t, yarn.ExitPreempted, status.Cause)
	assert.Equal(t, yarn.BlameCluster, status.Cause.Blame())
	granted := owner.Grants(request, 1)[0]
	assert.Equal(t, x, granted.Node.Host)
	assert.Equal(t, size, granted.Resource)
	assert.Empty(t, borrower.Preemptions)
	assert.Empty(t, borrower.Completed, "the queue keeps its own half")
}
