package amrmclient_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/yarnkit/yarnkit/internal/test/master"
	"github.com/yarnkit/yarnkit/yarn"
	"github.com/yarnkit/yarnkit/yarntest"
)

var racked = setup{Cluster: yarntest.Options{Nodes: []yarntest.Node{{Rack: "/east"}, {Rack: "/west", Count: 2}}}}

func TestAStrictHostIsAskedForUnderTheClustersOwnRackName(t *testing.T) {
	master.Test(t, racked, func(t *testing.T, m *master.Master) {
		for i, node := range m.Cluster.Nodes() {
			assert.Equal(t, node, m.Obtain(m.On(i))[0].Node)
		}
		for _, c := range m.Obtain(spec{Racks: []string{"/east"}, StrictLocality: true, Count: 3}) {
			assert.Equal(t, m.Cluster.Nodes()[0], c.Node)
		}
	})
}

func TestAnUnknownStrictHostIsFlaggedAndHoldsUpNothing(t *testing.T) {
	master.Test(t, racked, func(t *testing.T, m *master.Master) {
		stuck := m.Request(spec{Hosts: []string{"nowhere"}, StrictLocality: true})
		m.Obtain(spec{Hosts: []string{"nowhere"}})
		assert.Equal(t, 1, stuck.Pending())
		assert.Equal(t, []int{1}, totals(m), "the ResourceManager can show it to others")
		assert.Contains(t, m.Log(), "places=[nowhere]")
		why, err := stuck.Explain(t.Context())
		require.NoError(t, err)
		assert.Contains(t, why.Sentence, "nowhere")
	})
}

func TestRacksFallBackAndSaySoWhereNodesMayNotBeListed(t *testing.T) {
	master.Test(t, setup{}, func(t *testing.T, m *master.Master) {
		denied := &yarn.RemoteError{Class: "org.apache.hadoop.security.AccessControlException", Message: "no"}
		require.NoError(t, m.Cluster.Inject(yarntest.Fault{Method: "getClusterNodes", Err: denied, Times: -1}))
		assert.Equal(t, m.Cluster.Nodes()[1], m.Obtain(m.On(1))[0].Node)
		assert.Contains(t, m.Log(), "assuming /default-rack")
	})
}

func TestHostAndRackCountsAreClearedWhenServedElsewhereOrCancelled(t *testing.T) {
	master.Test(t, racked, func(t *testing.T, m *master.Master) {
		east := m.Cluster.Nodes()[0]
		full := m.On(0)
		full.Resource.MemoryMB = 8192
		m.Obtain(full)
		resume := m.Cluster.HoldGrants()
		m.Request(spec{Hosts: []string{east.Host}})
		cancelled := m.Request(spec{Hosts: []string{east.Host, east.Host}, Count: 5, Priority: 1})
		m.Settle()
		assert.Len(t, m.Cluster.Pending(m.App), 6, "a host, a rack and a total for each")

		cancelled.Cancel()
		m.Settle()
		resume()
		m.Settle()
		require.Len(t, m.Allocations, 2)
		assert.NotEqual(t, east, m.Allocations[1].Container.Node)
		assert.Empty(t, m.Cluster.Pending(m.App))
	})
}

func TestEachGrantGoesToTheRequestThatNamedItsHost(t *testing.T) {
	master.Test(t, racked, func(t *testing.T, m *master.Master) {
		for i := range 9 {
			host := m.Cluster.Nodes()[2-i%3].Host
			m.Request(spec{Hosts: []string{host}, Value: host})
		}
		m.Settle()
		require.Len(t, m.Allocations, 9)
		for _, a := range m.Allocations {
			assert.Equal(t, a.Value, a.Container.Node.Host)
		}
	})
}

func TestAGrantOnAHostJustBlacklistedIsHandedBackAndAskedForAgain(t *testing.T) {
	master.Test(t, racked, func(t *testing.T, m *master.Master) {
		east := m.Cluster.Nodes()[0]
		request := m.Request(spec{Hosts: []string{east.Host}})
		time.Sleep(time.Second)
		require.Equal(t, east, m.Cluster.Held(m.App)[0].Node)
		require.NoError(t, m.RM.Blacklist(east.Host))
		m.Settle()

		require.Len(t, m.Allocations, 1)
		assert.Same(t, request, m.Allocations[0].Request)
		assert.NotEqual(t, east, m.Allocations[0].Container.Node)
		assert.Len(t, m.Cluster.Held(m.App), 1)
		assert.Empty(t, m.Completions)

		require.NoError(t, m.RM.Unblacklist(east.Host))
		assert.Equal(t, east, m.Obtain(m.On(0))[0].Node)
		assert.ErrorIs(t, m.RM.Blacklist("*"), yarn.ErrInvalidRequest)
	})
}

func TestAStrictRequestGainsThePlacesThatJoinLater(t *testing.T) {
	for name, strict := range map[string]spec{
		"hosts": {Hosts: []string{"node2", "node3"}, StrictLocality: true, Count: 16},
		"rack":  {Racks: []string{"/west"}, StrictLocality: true, Count: 16},
	} {
		t.Run(name, func(t *testing.T) {
			master.Test(t, racked, func(t *testing.T, m *master.Master) {
				m.Cluster.Restart(yarntest.Outage{Rejoin: time.Minute})
				request := m.Request(strict)
				m.RunFor(2 * time.Minute)
				assert.Zero(t, request.Pending(), "it needs all of both nodes")
				assert.Len(t, m.Cluster.Held(m.App), 16)
			})
		})
	}
}

func TestAStrictRackIsAskedForThroughItsHosts(t *testing.T) {
	master.Test(t, racked, func(t *testing.T, m *master.Master) {
		m.Cluster.HoldGrants()
		m.Request(spec{Racks: []string{"/west"}, StrictLocality: true})
		m.Settle()
		var places []string
		for _, ask := range m.Cluster.Pending(m.App) {
			places = append(places, ask.Location)
		}
		assert.ElementsMatch(t, []string{"*", "/west", "node2", "node3"}, places)
	})
}
