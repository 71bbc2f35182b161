package amrmclient

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/yarnkit/yarnkit/internal/am"
	"github.com/yarnkit/yarnkit/internal/pace"
	"github.com/yarnkit/yarnkit/yarn"
)

// racksTrusted is how long a look-up serves new requests that name places which it lacks.
const racksTrusted = 5 * time.Second

// place enters count containers for r in the table, or leaves them until their racks are known.
func (c *Client) place(r *Request, count int) {
	r.unplaced += count
	if !c.settle(r) && !r.watched {
		r.watched = true
		c.racks.unsettled = append(c.racks.unsettled, r)
	}
}

// settle brings r's entries in line with the rack map, and reports whether it needs no more of that.
func (c *Client) settle(r *Request) bool {
	if r.wanted() == 0 {
		return true
	}
	spec := &r.spec
	racks, unknown := c.racks.racksOf(spec.Hosts)
	rackHosts, unknownRacks := c.racks.hostsIn(spec.Racks)
	unknown = append(unknown, unknownRacks...)
	// Heartbeats tell of single nodes, so only a look-up can list a whole rack.
	incomplete := len(unknown) > 0 || (len(spec.Racks) > 0 && c.racks.loaded.IsZero())
	if incomplete && r.made.Sub(c.racks.loaded) >= racksTrusted {
		c.racks.lookupDue = true
		am.Signal(c.wakeLookup)
		return false
	}
	if !spec.Strict {
		rackHosts, unknown = nil, nil
	}
	// It is sent all the same, so that the ResourceManager can tell others what is waiting.
	if len(unknown) > 0 && !r.flagged {
		r.flagged = true
		c.log.Warn("a strict request names places that the cluster does not have now", "places", unknown)
	}
	if !slices.Equal(racks, spec.HostRacks) || !slices.Equal(rackHosts, spec.RackHosts) {
		spec.HostRacks, spec.RackHosts = racks, rackHosts
		if len(r.entries) > 0 { // A new request, the usual case, has nothing to withdraw.
			r.unplaced = c.withdraw(r)
		}
	}
	if r.unplaced > 0 {
		c.ask(r, r.unplaced)
		r.unplaced = 0
	}
	return !spec.Strict || len(unknown)+len(spec.Racks) == 0
}

// lookUpRacks lists the nodes when a request needs that, apart from the heartbeats, and revisits
// the unsettled requests whenever the map has changed.
func (c *Client) lookUpRacks() {
	var retry <-chan time.Time
	for {
		var due bool
		select {
		case <-c.wakeLookup:
		case <-retry:
			due = true
		case <-c.life.Done():
			return
		}
		c.mu.Lock()
		due = len(c.racks.unsettled) > 0 && (due || c.racks.lookupDue)
		c.mu.Unlock()
		if due && !c.loadRacks() {
			retry = time.After(racksTrusted)
		}

		c.mu.Lock()
		c.racks.unsettled = slices.DeleteFunc(c.racks.unsettled, func(r *Request) bool {
			r.watched = !c.settle(r)
			return !r.watched
		})
		c.mu.Unlock()
		// Each pass reads every unsettled request, so a burst of them shares one.
		if pace.Sleep(c.life, pace.Shortest) != nil {
			return
		}
	}
}

// loadRacks reports whether it got an answer. A failure counts as a look-up too: relaxed requests
// then go on without their locality, and strict ones wait for the next.
func (c *Client) loadRacks() bool {
	ctx, cancel := context.WithTimeout(c.life, lookupTimeout)
	defer cancel()
	nodes, err := c.lookups.Nodes(ctx)

	c.mu.Lock()
	defer c.mu.Unlock()
	c.racks.learn(nodes)
	c.racks.loaded, c.racks.lookupDue = time.Now(), false
	c.racks.denied = errors.Is(err, yarn.ErrAccessDenied) || errors.Is(err, yarn.ErrInvalidToken)
	switch {
	case c.racks.denied:
		c.log.Warn("may not list the nodes, which takes a ResourceManager delegation token; assuming "+defaultRack+" for every host", "error", err)
	case err != nil && c.life.Err() == nil:
		c.log.Warn("could not look up racks", "error", err)
	}
	return err == nil || c.racks.denied
}
