package amrmclient

import (
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/yarnkit/yarnkit/internal/attempt"
	"github.com/yarnkit/yarnkit/internal/pace"
	"github.com/yarnkit/yarnkit/yarn"
	"github.com/yarnkit/yarnkit/yarnconf"
)

const (
	// racksTrusted is how long a host that the last look-up lacked is taken to be unknown.
	racksTrusted = 5 * time.Second
	// defaultRack is where Hadoop puts every host when it has no topology.
	defaultRack = "/default-rack"
)

// rackMap knows each host's rack. An ask for a host counts only beside one for its rack, under
// the ResourceManager's own name for it; with a guessed name a strict ask waits for ever.
type rackMap struct {
	byHost   map[string]string
	withPort bool
	loaded   time.Time
	// blind is set where the client may not list nodes.
	blind bool
	// waiting requests are not in the table yet.
	waiting []*Request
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

func (m *rackMap) learn(nodes []yarn.NodeReport) {
	for _, node := range nodes {
		host, _ := m.locate(node.ID)
		m.byHost[host] = node.Rack
	}
}

func (m *rackMap) resolve(hosts []string) (racks, unknown []string) {
	for _, host := range hosts {
		if rack, known := m.byHost[host]; known {
			racks = append(racks, rack)
		} else if m.blind {
			racks = append(racks, defaultRack)
		} else {
			unknown = append(unknown, host)
		}
	}
	return racks, unknown
}

// place enters r in the table, or leaves it waiting for a look-up of racks.
func (c *Client) place(r *Request) {
	if !c.tryPlace(r) {
		c.racks.waiting = append(c.racks.waiting, r)
		attempt.Signal(c.wakeLookup)
	}
}

func (c *Client) tryPlace(r *Request) bool {
	if r.cancelled {
		return true
	}
	racks, unknown := c.racks.resolve(r.spec.Hosts)
	// Named racks need the map too, to tell which request a grant serves.
	needsLookup := len(unknown) > 0 || (len(r.spec.Racks) > 0 && c.racks.loaded.IsZero())
	if needsLookup && time.Since(c.racks.loaded) >= racksTrusted {
		return false
	}
	if r.spec.Strict && !r.flagged {
		c.flagUnknownPlaces(r, unknown)
	}
	if r.spec.Strict && len(racks)+len(r.spec.Racks) == 0 {
		return false
	}
	r.spec.HostRacks = racks
	c.ask(r, r.pending)
	return true
}

func (c *Client) flagUnknownPlaces(r *Request, unknown []string) {
	if len(r.spec.Racks) > 0 && !c.racks.blind {
		known := slices.Collect(maps.Values(c.racks.byHost))
		unknown = append(unknown, slices.DeleteFunc(slices.Clone(r.spec.Racks), func(rack string) bool { return slices.Contains(known, rack) })...)
	}
	if r.flagged = len(unknown) > 0; r.flagged {
		c.log.Warn("a strict request names places that the cluster does not have now", "places", unknown)
	}
}

// lookUpRacks lists the nodes whenever requests wait for it, apart from the heartbeats.
func (c *Client) lookUpRacks() {
	var retry <-chan time.Time
	for {
		select {
		case <-c.wakeLookup:
		case <-retry:
		case <-c.life.Done():
			return
		}
		c.mu.Lock()
		stale := len(c.racks.waiting) > 0 && time.Since(c.racks.loaded) >= racksTrusted
		c.mu.Unlock()
		if stale {
			c.loadRacks()
		}

		c.mu.Lock()
		c.racks.waiting = slices.DeleteFunc(c.racks.waiting, c.tryPlace)
		if retry = nil; len(c.racks.waiting) > 0 {
			retry = time.After(racksTrusted)
		}
		c.mu.Unlock()
		// Each pass reads every waiting request, so a burst of them shares one.
		if pace.Sleep(c.life, pace.Min) != nil {
			return
		}
	}
}

// loadRacks counts a failure as a look-up too: relaxed requests then go on, and strict ones wait for the next.
func (c *Client) loadRacks() {
	ctx, cancel := context.WithTimeout(c.life, lookupTimeout)
	defer cancel()
	nodes, err := c.lookups.Nodes(ctx)

	c.mu.Lock()
	defer c.mu.Unlock()
	c.racks.learn(nodes)
	c.racks.loaded = time.Now()
	c.racks.blind = errors.Is(err, yarn.ErrAccessDenied) || errors.Is(err, yarn.ErrInvalidToken)
	switch {
	case c.racks.blind:
		c.log.Warn("may not list the nodes, which takes a ResourceManager delegation token; assuming "+defaultRack+" for every host", "error", err)
	case err != nil && c.life.Err() == nil:
		c.log.Warn("could not look up racks", "error", err)
	}
}
