//go:build hadoop

package ha

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/yarnkit/yarnkit/amrmclient"
	"github.com/yarnkit/yarnkit/internal/test/real/rig"
	"github.com/yarnkit/yarnkit/yarn"
)

func TestThePlacementProcessorPlacesWhatItCanAndRejectsTheRest(t *testing.T) {
	c := cluster(t)
	m := rig.MasterIn(t, c, "default")
	request := m.Ask(amrmclient.RequestSpec{Count: 3, Tags: []string{"zk"}, Constraint: yarn.AntiAffinity{Tags: []string{"zk"}}})
	assert.Len(t, rig.Hosts(m.Grants(request, 2)), 2)
	rejection := rig.Next(t, m.Rejected)
	assert.Same(t, request, rejection.Request)
	assert.Equal(t, 1, rejection.Count)
	assert.ErrorIs(t, rejection.Err, amrmclient.ErrNotPlaced)
	assert.Zero(t, request.Pending())

	db := m.Take(amrmclient.RequestSpec{Tags: []string{"db"}})[0].Node.Host
	beside := m.Take(amrmclient.RequestSpec{Count: 3, Tags: []string{"web"}, Constraint: yarn.Affinity{Tags: []string{"db"}}})
	assert.Equal(t, map[string]int{db: 3}, rig.Hosts(beside))
}

func TestAMemoryOnlyClusterRoundsGrantsAndHasNoOpportunisticOnes(t *testing.T) {
	m := rig.MasterIn(t, cluster(t), "default")
	container := m.Take(amrmclient.RequestSpec{
		Resource:      yarn.Resource{MemoryMB: 1500, VCores: 3},
		ExecutionType: yarn.ExecutionOpportunistic,
	})[0]
	assert.Equal(t, yarn.Resource{MemoryMB: 2048, VCores: 1}, container.Resource)
	assert.Equal(t, yarn.ExecutionGuaranteed, container.ExecutionType)
}

func TestAResizeSucceedsWhereTheResourceManagerTellsTheNodeItself(t *testing.T) {
	m := rig.MasterIn(t, cluster(t), "default")
	container := m.Start(amrmclient.RequestSpec{}, rig.Sleep)
	m.OnNode(container, func(c *assert.CollectT, s yarn.ContainerStatus) { assert.False(c, s.Queued) })
	require.NoError(t, m.RM.Resize(container.ID, yarn.Resource{MemoryMB: 2048}))
	require.NoError(t, rig.Next(t, m.Updated).Err)
	m.OnNode(container, func(c *assert.CollectT, s yarn.ContainerStatus) { assert.EqualValues(c, 2048, s.Resource.MemoryMB) })
}
