package amrmclient

import (
	"maps"
	"slices"
	"time"

	"github.com/yarnkit/yarnkit/yarn"
	"github.com/yarnkit/yarnkit/yarnconf"
)

// defaultRack is where Hadoop puts every host when it has no topology.
const defaultRack = "/default-rack"

// rackMap knows each host's rack. An ask for a host counts only beside one for its rack, under
// the ResourceManager's own name for it; with a guessed name a strict ask waits for ever.
type rackMap struct {
	byHost   map[string]string
	byRack   map[string][]string // derived from byHost when needed
	withPort bool
	loaded   time.Time
	// denied is set where the client may not list nodes.
	denied bool
	// lookupDue is set when a request needs a newer map.
	lookupDue bool
	// unsettled requests wait for a look-up, or are strict and could use a node that is yet to join.
	unsettled []*Request
}

func newRackMap(conf *yarnconf.Config) rackMap {
	return rackMap{byHost: map[string]string{}, withPort: conf.Bool("yarn.scheduler.include-port-in-node-name", false)}
}

// locate returns the names by which the scheduler knows a node and its rack.
func (m *rackMap) locate(node yarn.NodeID) (host, rack string) {
	if host = node.Host; m.withPort {
		host = node.String()
	}
	return host, m.byHost[host]
}

// learn reports whether the nodes held any news.
func (m *rackMap) learn(nodes []yarn.NodeReport) (news bool) {
	for _, node := range nodes {
		if host, rack := m.locate(node.ID); rack != node.Rack {
			m.byHost[host], m.byRack, news = node.Rack, nil, true
		}
	}
	return news
}

func (m *rackMap) hostsIn(racks []string) (hosts, unknown []string) {
	if m.byRack == nil && len(racks) > 0 {
		m.byRack = map[string][]string{}
		for _, host := range slices.Sorted(maps.Keys(m.byHost)) {
			m.byRack[m.byHost[host]] = append(m.byRack[m.byHost[host]], host)
		}
	}
	for _, rack := range racks {
		if hosts = append(hosts, m.byRack[rack]...); len(m.byRack[rack]) == 0 && !m.denied {
			unknown = append(unknown, rack)
		}
	}
	return hosts, unknown
}

func (m *rackMap) racksOf(hosts []string) (racks, unknown []string) {
	for _, host := range hosts {
		if rack, known := m.byHost[host]; known {
			racks = append(racks, rack)
		} else if m.denied {
			racks = append(racks, defaultRack)
		} else {
			unknown = append(unknown, host)
		}
	}
	return racks, unknown
}
