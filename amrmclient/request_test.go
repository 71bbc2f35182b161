package amrmclient_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/yarnkit/yarnkit/amrmclient"
	"github.com/yarnkit/yarnkit/internal/test/master"
	"github.com/yarnkit/yarnkit/protocol"
	"github.com/yarnkit/yarnkit/yarn"
	"github.com/yarnkit/yarnkit/yarntest"
)

var labelled = yarntest.Options{
	Nodes:  []yarntest.Node{{}, {Partition: "gpu"}, {Partition: "secret"}},
	Queues: []yarntest.Queue{{Name: "default", Partitions: []yarn.Partition{"gpu"}}},
}

func TestGrantedRequestsAreNotAskedForAgain(t *testing.T) {
	master.Test(t, setup{}, func(t *testing.T, m *master.Master) {
		m.Obtain(spec{Count: 3})
		m.Cluster.HoldGrants()
		m.Request(spec{})
		m.Settle()
		assert.Equal(t, []int{1}, totals(m))
		assert.Len(t, m.Cluster.Held(m.App), 3)
	})
}

func TestGrantsThatCrossWithANewCountAreReleasedUnseen(t *testing.T) {
	master.Test(t, setup{}, func(t *testing.T, m *master.Master) {
		replies := yarntest.Record[*protocol.AllocateResponse](m.Cluster)
		resume := m.Cluster.HoldGrants()
		m.Request(spec{Count: 3})
		m.RunFor(time.Minute + time.Second/2)
		resume()
		m.Request(spec{})
		m.Settle()

		granted := 0
		for _, reply := range replies() {
			granted += len(reply.GetAllocatedContainers())
		}
		assert.GreaterOrEqual(t, granted, 7, "three unfetched grants and a new count of four")
		assert.Len(t, m.Allocations, 4)
		assert.Empty(t, m.Completions)
		assert.Len(t, m.Cluster.Held(m.App), 4)
		assert.Empty(t, totals(m))
	})
}

func TestSizesAndPartitionsAtOnePriorityAreServedAndCancelledApart(t *testing.T) {
	master.Test(t, setup{Cluster: labelled}, func(t *testing.T, m *master.Master) {
		resume := m.Cluster.HoldGrants()
		m.Request(spec{Value: "small"})
		m.Request(spec{Resource: yarn.Resource{MemoryMB: 4096}, Value: "large"})
		m.Request(spec{Partition: "gpu", Value: "labelled"})
		cancelled := m.Request(spec{Resource: yarn.Resource{MemoryMB: 2048}})
		m.Settle()
		cancelled.Cancel()
		m.Settle()
		resume()
		m.Settle()

		got := map[any]yarn.Container{}
		for _, a := range m.Allocations {
			got[a.Value] = a.Container
		}
		require.Len(t, m.Allocations, 3)
		assert.EqualValues(t, 1024, got["small"].Resource.MemoryMB)
		assert.EqualValues(t, 4096, got["large"].Resource.MemoryMB)
		assert.Equal(t, m.Cluster.Nodes()[1], got["labelled"].Node)
	})
}

func TestAGrantMatchesItsRequestThoughItsSizeWasRounded(t *testing.T) {
	master.Test(t, setup{}, func(t *testing.T, m *master.Master) {
		containers := m.Obtain(spec{Resource: yarn.Resource{MemoryMB: 1500, VCores: 4}})
		assert.Equal(t, yarn.Resource{MemoryMB: 2048, VCores: 1}, containers[0].Resource)
	})
}

func TestTheDefaultSizeLeavesRoomForAGoProgramsAddressSpace(t *testing.T) {
	master.Test(t, setup{Cluster: yarntest.Options{MinResource: yarn.Resource{MemoryMB: 128}}}, func(t *testing.T, m *master.Master) {
		assert.EqualValues(t, 1024, m.Obtain(spec{})[0].Resource.MemoryMB)
	})
}

func TestLikeRequestsShareOneAllocationID(t *testing.T) {
	master.Test(t, setup{}, func(t *testing.T, m *master.Master) {
		m.Cluster.HoldGrants()
		for i := range 200 {
			m.Request(spec{Hosts: []string{m.Cluster.Nodes()[i%2].Host}})
		}
		m.Settle()
		assert.Equal(t, []int{200}, totals(m))
	})
}

func TestCancelInACallbackStopsGrantsThatAreAlreadyQueued(t *testing.T) {
	master.Test(t, setup{}, func(t *testing.T, m *master.Master) {
		m.Request(spec{})
		time.Sleep(time.Second)
		second := m.Request(spec{Count: 2})
		time.Sleep(time.Second)
		m.OnAllocated = func(amrmclient.Allocation) { second.Cancel() }
		m.Settle()
		assert.Len(t, m.Allocations, 1)
		assert.Zero(t, second.Pending())
		assert.Len(t, m.Cluster.Held(m.App), 1)
		assert.Empty(t, m.Completions)
	})
}

func TestABadPartitionFailsItsOwnRequestOnly(t *testing.T) {
	master.Test(t, setup{Cluster: labelled}, func(t *testing.T, m *master.Master) {
		unwanted := m.Obtain(spec{})[0]
		m.RM.Release(unwanted.ID)
		require.NoError(t, m.RM.Blacklist("elsewhere"))
		good := m.Request(spec{Count: 2})
		m.Request(spec{Partition: "gpus", Count: 3, Value: "unknown"})
		alsoGood := m.Request(spec{Partition: "gpu"})
		m.Request(spec{Partition: "secret", Value: "forbidden"})
		m.Settle()

		assert.Zero(t, good.Pending()+alsoGood.Pending())
		assert.Equal(t, []yarn.ExitCause{yarn.ExitReleased}, causes(m), "the release in the refused call was sent again")
		assert.Equal(t, []string{"elsewhere"}, m.Cluster.Blacklisted(m.App))
		require.Len(t, m.Rejections, 2)
		assert.NotEqual(t, m.Rejections[0].Err.Error(), m.Rejections[1].Err.Error())
		for _, r := range m.Rejections {
			assert.ErrorIs(t, r.Err, yarn.ErrInvalidPartition)
			assert.ErrorContains(t, r.Err, "gpu")
			assert.Equal(t, map[any]int{"unknown": 3, "forbidden": 1}[r.Value], r.Count)
			assert.Zero(t, r.Request.Pending())
		}
	})
}

func TestAMaximumThatHasFallenFailsThatShapeAndClearsItsCount(t *testing.T) {
	nodes := []yarntest.Node{{Resource: yarn.Resource{MemoryMB: 2048}}, {Resource: yarn.Resource{MemoryMB: 8192}}}
	master.Test(t, setup{Cluster: yarntest.Options{Nodes: nodes}}, func(t *testing.T, m *master.Master) {
		large := spec{Resource: yarn.Resource{MemoryMB: 8192}}
		resume := m.Cluster.HoldGrants()
		m.Request(large)
		m.Settle()
		require.NoError(t, m.Cluster.LoseNode(m.Cluster.Nodes()[1]))
		resume()
		m.Request(large)
		m.Obtain(spec{})

		require.Len(t, m.Rejections, 2)
		assert.ErrorIs(t, m.Rejections[0].Err, yarn.ErrInvalidRequest)
		assert.Empty(t, totals(m))
	})
}

func TestAnUnheardRejectionEndsRun(t *testing.T) {
	deaf := func(o *amrmclient.Options) { o.OnRejected = nil }
	master.Test(t, setup{Cluster: labelled, Options: deaf}, func(t *testing.T, m *master.Master) {
		m.Request(spec{Partition: "secret"})
		assert.ErrorIs(t, m.RM.Run(t.Context()), yarn.ErrInvalidPartition)
		assert.NoError(t, m.RM.Unregister(t.Context(), amrmclient.Result{Status: yarn.FinalFailed}))
	})
}

func TestWhatIsVisiblyWrongIsRefusedBeforeItIsSent(t *testing.T) {
	gpus := yarntest.Options{Nodes: []yarntest.Node{{Resource: yarn.Resource{}.With(yarn.ResourceGPU, 2)}}}
	master.Test(t, setup{Cluster: gpus}, func(t *testing.T, m *master.Master) {
		calls := yarntest.Record[*protocol.AllocateRequest](m.Cluster)
		for _, c := range []struct {
			spec spec
			kind error
			text string
		}{
			{spec{Count: -1}, yarn.ErrInvalidRequest, "count of -1"},
			{spec{Resource: yarn.Resource{MemoryMB: 1 << 20}}, yarn.ErrInvalidRequest, "above the maximum of 8192"},
			{spec{Resource: yarn.Resource{VCores: -2}}, yarn.ErrInvalidRequest, "below zero"},
			{spec{Resource: yarn.Resource{}.With(yarn.ResourceGPU, 3)}, yarn.ErrInvalidRequest, "above the maximum of 2"},
			{spec{Resource: yarn.Resource{}.With("gpu", 1)}, yarn.ErrUnknownResource, `did you mean "yarn.io/gpu"`},
			{spec{Profile: "big"}, yarn.ErrInvalidRequest, `no resource profile "big"`},
			{spec{Partition: "a&&b"}, yarn.ErrInvalidPartition, "one partition"},
			{spec{Partition: "gpu", ExecutionType: yarn.ExecutionOpportunistic}, yarn.ErrInvalidRequest, "cannot have a Partition"},
			{spec{StrictLocality: true}, yarn.ErrInvalidRequest, "needs Hosts or Racks"},
			{spec{Hosts: []string{"*"}}, yarn.ErrInvalidRequest, "not a host"},
			{spec{Racks: []string{"east"}}, yarn.ErrInvalidRequest, "starts with a slash"},
			{spec{Hosts: []string{"node1"}, Tags: []string{"zk"}}, yarn.ErrInvalidRequest, "not both"},
			{spec{Constraint: yarn.Affinity{Tags: []string{"mine/zk"}}}, yarn.ErrInvalidRequest, "not a tag"},
		} {
			_, err := m.RM.Request(c.spec)
			assert.ErrorIs(t, err, c.kind)
			assert.ErrorContains(t, err, c.text)
		}
		m.Settle()
		for _, call := range calls() {
			assert.Empty(t, call.GetAsk())
			assert.Empty(t, call.GetSchedulingRequests())
		}
	})
}

func TestAnUnsetPartitionInheritsAndTheDefaultOneDoesNot(t *testing.T) {
	master.Test(t, setup{Cluster: labelled, Application: yarntest.Application{Partition: "gpu"}}, func(t *testing.T, m *master.Master) {
		assert.Equal(t, m.Cluster.Nodes()[1], m.Obtain(spec{})[0].Node)
		assert.Equal(t, m.Cluster.Nodes()[0], m.Obtain(spec{Partition: yarn.DefaultPartition})[0].Node)
	})
}

func TestAConstrainedRequestNamesTheApplicationsPartition(t *testing.T) {
	master.Test(t, setup{Cluster: labelled, Application: yarntest.Application{Partition: "gpu"}}, func(t *testing.T, m *master.Master) {
		calls := yarntest.Record[*protocol.AllocateRequest](m.Cluster)
		m.Request(spec{Tags: []string{"zk"}})
		m.Request(spec{Constraint: yarn.AnyOf{yarn.HasAttribute{Name: "os", Value: "rocky"}}})
		m.Settle()

		sent := calls()[0].GetSchedulingRequests()
		require.Len(t, sent, 1)
		assert.Equal(t, []string{"gpu"}, sent[0].GetPlacementConstraint().GetSimpleConstraint().GetTargetExpressions()[0].GetTargetValues())
		assert.ErrorContains(t, m.Rejections[0].Err, "cannot combine a partition with AllOf or AnyOf")
	})
}
