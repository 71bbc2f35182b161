//go:build hadoop

package features

import (
	"context"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/yarnkit/yarnkit/amrmclient"
	"github.com/yarnkit/yarnkit/internal/test/hadoop"
	"github.com/yarnkit/yarnkit/internal/test/real/rig"
	"github.com/yarnkit/yarnkit/yarn"
)

// flatCluster puts all three nodes in the default partition: one in the rack /east and two in /west.
func flatCluster(t *testing.T) (c *hadoop.Cluster, east, west1, west2 string) {
	c = cluster(t)
	relabel(t, c, "", "")
	east, west1, west2 = hostsOf(c)
	return c, east, west1, west2
}

func TestStrictRequestsLandWhereTheySayUnderTheClustersRackNames(t *testing.T) {
	c, east, west1, west2 := flatCluster(t)
	m := rig.MasterIn(t, c, "default")
	for _, host := range []string{east, west1, west2} {
		containers := m.Take(spec{Count: 3, Hosts: []string{host}, StrictLocality: true})
		assert.Equal(t, map[string]int{host: 3}, rig.Hosts(containers))
		m.Release(containers...)
	}
	request := m.Ask(spec{Count: 5, Resource: yarn.Resource{MemoryMB: 4096}, Racks: []string{"/west"}, StrictLocality: true})
	assert.Equal(t, map[string]int{west1: 2, west2: 2}, rig.Hosts(m.Grants(request, 4)))
	m.NoGrantComes()
}

// The scheduler waits longer for a place the more is asked of it, so the request is for far more
// than the host holds. A few grants may still stray; with no preference two in three would.
func TestARelaxedRequestPrefersItsHost(t *testing.T) {
	c, east, _, _ := flatCluster(t)
	m := rig.MasterIn(t, c, "default")
	first := m.Grants(m.Ask(spec{Count: 200, Hosts: []string{east}}), 6)
	assert.GreaterOrEqual(t, rig.Hosts(first)[east], 4)
}

func TestARelaxedRequestSettlesForOtherNodesOnceItsHostIsFull(t *testing.T) {
	c, east, _, _ := flatCluster(t)
	m := rig.MasterIn(t, c, "default")
	m.Take(spec{Count: 2, Resource: yarn.Resource{MemoryMB: 4096}, Hosts: []string{east}, StrictLocality: true})
	assert.NotContains(t, rig.Hosts(m.Take(spec{Count: 2, Hosts: []string{east}})), east)
}

func TestAStrictRequestForAnUnknownHostIsFlagged(t *testing.T) {
	m := rig.MasterIn(t, cluster(t), "default")
	const absent = "127.0.0.99"
	m.Ask(spec{Hosts: []string{absent}, StrictLocality: true})
	assert.Contains(t, rig.Next(t, m.Warnings), absent)
	m.Take(spec{Hosts: []string{absent}})
	m.NoGrantComes()
}

func TestTheBlacklistKeepsContainersOffHostsAndRacks(t *testing.T) {
	c, east, west1, west2 := flatCluster(t)
	m := rig.MasterIn(t, c, "default")
	require.NoError(t, m.RM.Blacklist(east, west1))
	assert.Equal(t, map[string]int{west2: 4}, rig.Hosts(m.Take(spec{Count: 4})))

	require.NoError(t, m.RM.Blacklist("/west"))
	request := m.Ask(spec{Count: 4})
	m.NoGrantComes()
	require.NoError(t, m.RM.Unblacklist(east))
	assert.Equal(t, map[string]int{east: 4}, rig.Hosts(m.Grants(request, 4)))
}

func TestAGrantOnAHostBlacklistedSinceIsReleasedAndAskedForAgain(t *testing.T) {
	c, _, _, _ := flatCluster(t)
	m := rig.MasterIn(t, c, "default")
	liveHosts := func(c *assert.CollectT) (hosts []string) {
		live, err := m.Client.Containers(t.Context(), m.ID)
		require.NoError(c, err)
		for _, container := range live {
			hosts = append(hosts, container.Node.Host)
		}
		return hosts
	}

	// A slow callback keeps the grant from being delivered.
	held, resume := context.WithCancel(t.Context())
	defer resume()
	m.RM.Post(func(context.Context) { <-held.Done() })
	request := m.Ask(spec{})
	var first []string
	rig.Until(t, func(c *assert.CollectT) { first = liveHosts(c); assert.Len(c, first, 1) })
	require.NoError(t, m.RM.Blacklist(first[0]))
	resume()

	replacement := m.Grants(request, 1)[0].Node.Host
	assert.NotEqual(t, first[0], replacement)
	rig.Until(t, func(c *assert.CollectT) { assert.Equal(c, []string{replacement}, liveHosts(c)) })
	m.NoGrantComes()
	assert.Empty(t, m.Completed, "a container that was never delivered has no completion")
}

func TestTheSchedulerHonoursPlacementConstraints(t *testing.T) {
	c, east, west1, west2 := flatCluster(t)
	apart := func(tag string, scope yarn.Scope) yarn.Constraint {
		return yarn.AntiAffinity{Scope: scope, Tags: []string{tag}}
	}

	t.Run("anti-affinity waits for room", func(t *testing.T) {
		m := rig.MasterIn(t, c, "default")
		request := m.Ask(spec{Count: 4, Tags: []string{"zk"}, Constraint: apart("zk", yarn.ScopeNode)})
		containers := m.Grants(request, 3)
		assert.Equal(t, map[string]int{east: 1, west1: 1, west2: 1}, rig.Hosts(containers))
		assert.Equal(t, []string{"zk"}, containers[0].Tags)
		m.NoGrantComes()
		m.Release(containers[0])
		assert.Equal(t, containers[0].Node, m.Grants(request, 1)[0].Node)
	})

	t.Run("affinity and racks", func(t *testing.T) {
		m := rig.MasterIn(t, c, "default")
		db := m.Take(spec{Tags: []string{"db"}})[0].Node.Host
		beside := m.Take(spec{Count: 3, Constraint: yarn.Affinity{Tags: []string{"db"}}})
		assert.Equal(t, map[string]int{db: 3}, rig.Hosts(beside))
		for _, far := range m.Take(spec{Count: 3, Constraint: apart("db", yarn.ScopeRack)}) {
			assert.NotEqual(t, db == east, far.Node.Host == east)
		}
	})

	t.Run("cardinality, from a placement spec", func(t *testing.T) {
		m := rig.MasterIn(t, c, "default")
		placements, err := yarn.ParsePlacementSpec("web(7),CARDINALITY,NODE,web,0,1")
		require.NoError(t, err)
		p := placements[0]
		request := m.Ask(spec{Count: p.Count, Tags: []string{p.Tag}, Constraint: p.Constraint})
		assert.Equal(t, map[string]int{east: 2, west1: 2, west2: 2}, rig.Hosts(m.Grants(request, 6)))
		m.NoGrantComes()
	})

	t.Run("given at registration", func(t *testing.T) {
		m := rig.NewMaster(t, c, yarn.SubmissionContext{}, amrmclient.RegisterOptions{
			Constraints: map[string]yarn.Constraint{"zk": apart("zk", yarn.ScopeNode)},
		})
		assert.Len(t, rig.Hosts(m.Grants(m.Ask(spec{Count: 4, Tags: []string{"zk"}}), 3)), 3)
		m.NoGrantComes()
	})

	t.Run("another application's tags", func(t *testing.T) {
		cache := rig.MasterIn(t, c, "b").Take(spec{Tags: []string{"cache"}})[0].Node.Host
		m := rig.MasterIn(t, c, "default")
		assert.Equal(t, map[string]int{cache: 3}, rig.Hosts(m.Take(spec{Count: 3, Constraint: yarn.Affinity{Tags: []string{"not-self/cache"}}})))
	})
}

func TestAConstrainedRequestKeepsToItsPartition(t *testing.T) {
	c := cluster(t)
	_, y, x := hostsOf(c)
	m := rig.NewMaster(t, c, yarn.SubmissionContext{Partition: "y"}, amrmclient.RegisterOptions{})
	apart := yarn.AntiAffinity{Tags: []string{"zk"}}
	assert.Equal(t, x, m.Take(spec{Partition: "x", Tags: []string{"zk"}, Constraint: apart})[0].Node.Host)
	assert.Equal(t, map[string]int{x: 2}, rig.Hosts(m.Take(spec{Count: 2, Partition: "x", Tags: []string{"web"}})))
	assert.Equal(t, map[string]int{y: 3}, rig.Hosts(m.Take(spec{Count: 3, Tags: []string{"inherits"}})))
}

func TestNodeAttributesCanBeQueriedAndPlacedBy(t *testing.T) {
	c, east, west1, west2 := flatCluster(t)
	_, err := c.Attributes("-replace", east+":os=rocky "+west1+":os=debian "+west2+":os=debian,java=17")
	require.NoError(t, err)
	m, ctx := rig.MasterIn(t, c, "default"), t.Context()

	names, err := m.Client.Attributes(ctx)
	require.NoError(t, err)
	assert.Equal(t, []string{"nm.yarn.io/disk", "rm.yarn.io/java", "rm.yarn.io/os"}, names)
	byName, err := m.Client.AttributeHosts(ctx, "os", "nm.yarn.io/disk")
	require.NoError(t, err)
	assert.Equal(t, map[string]map[string]string{
		"rm.yarn.io/os":   {east: "rocky", west1: "debian", west2: "debian"},
		"nm.yarn.io/disk": {west2: "ssd"},
	}, byName)
	byHost, err := m.Client.NodeAttributes(ctx, east)
	require.NoError(t, err)
	assert.Equal(t, map[string]map[string]string{east: {"rm.yarn.io/os": "rocky"}}, byHost)
	nodes, err := m.Client.Nodes(ctx, yarn.NodeRunning)
	require.NoError(t, err)
	assert.Equal(t, byHost[east], nodes[0].Attributes)

	debian, ssd := yarn.HasAttribute{Name: "os", Value: "debian"}, yarn.HasAttribute{Name: "nm.yarn.io/disk", Value: "ssd"}
	for _, tc := range []struct {
		constraint yarn.Constraint
		want       string
	}{
		{ssd, west2},
		{yarn.LacksAttribute(debian), east},
		{yarn.AllOf{debian, yarn.LacksAttribute(ssd)}, west1},
		{yarn.AnyOf{yarn.HasAttribute{Name: "os", Value: "plan9"}, yarn.HasAttribute{Name: "java", Value: "17"}}, west2},
	} {
		assert.Equal(t, map[string]int{tc.want: 3}, rig.Hosts(m.Take(spec{Count: 3, Constraint: tc.constraint})), "%+v", tc.constraint)
	}
}
