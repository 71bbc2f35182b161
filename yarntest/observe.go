package yarntest

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync"

	"google.golang.org/protobuf/proto"

	"github.com/yarnkit/yarnkit/internal/pace"
	"github.com/yarnkit/yarnkit/yarn"
	"github.com/yarnkit/yarnkit/yarntest/internal/embedded/scheduler"
)

// Ask is an entry in the ResourceManager's table of what an application wants.
type Ask struct {
	Priority int32
	// Location is a host, a rack, or "*" for the entry that holds the total.
	Location string
	Count    int
	// Resource is the size after rounding.
	Resource yarn.Resource
	// Partition is the one that applies after inheritance. Only "*" has one.
	Partition yarn.Partition
	// Strict forbids falling back to this location from a narrower one.
	Strict bool
}

// Pending lists what an application has asked for and not been granted, by
// priority. A request reaches the ResourceManager with the next heartbeat.
func (c *Cluster) Pending(app yarn.ApplicationID) []Ask {
	entries, _ := c.daemons.Demand(app)
	var asks []Ask
	for _, e := range entries {
		ask := Ask{Priority: e.Priority, Location: e.Location, Count: int(e.Count), Resource: e.Resource, Strict: !e.Relax}
		if e.Location == scheduler.Anywhere {
			ask.Partition = yarn.PartitionOf(e.Partition)
		}
		asks = append(asks, ask)
	}
	return asks
}

// Blacklisted lists the hosts and racks that an application avoids, sorted.
func (c *Cluster) Blacklisted(app yarn.ApplicationID) []string {
	_, blacklist := c.daemons.Demand(app)
	return blacklist
}

// Held lists the containers that the ResourceManager counts against an
// application, oldest first, whether or not they have been fetched or started.
// It leaves out the ApplicationMaster's own, and all tokens.
func (c *Cluster) Held(app yarn.ApplicationID) []yarn.Container { return c.daemons.Held(app) }

// AwaitRunning waits until at least n of an application's containers run, and returns all that do,
// oldest first. A container runs from when its node has accepted the launch, which is before it has
// fetched its files. The ApplicationMaster's own is left out. It fails if ctx or the application ends first.
func (c *Cluster) AwaitRunning(ctx context.Context, app yarn.ApplicationID, n int) (running []yarn.Container, err error) {
	err = pace.Poll(ctx, func() (done, changed bool, err error) {
		before := len(running)
		if running = c.daemons.Running(app); len(running) >= n {
			return true, true, nil
		}
		if status, diagnostics := c.Outcome(app); status != yarn.FinalUndefined {
			err = fmt.Errorf("the application has ended as %v: %s", status, diagnostics)
		}
		return false, len(running) != before, err
	})
	if err != nil {
		return nil, fmt.Errorf("waiting for %d running containers of %v, with %d so far: %w", n, app, len(running), cmp.Or(pace.ContextError(ctx), err))
	}
	return running, nil
}

// Outcome returns an application's final status, which is [yarn.FinalUndefined]
// until it ends, and its diagnostics.
func (c *Cluster) Outcome(app yarn.ApplicationID) (status yarn.FinalStatus, diagnostics string) {
	return c.daemons.Outcome(app)
}

// Record starts to keep the requests or replies of one type, as the daemons
// receive or make them. The function that it returns lists those so far, oldest
// first. They must not be changed. A call that a [Fault] stops before it takes
// effect is not recorded.
//
//	heartbeats := yarntest.Record[*protocol.AllocateRequest](cluster)
func Record[M proto.Message](c *Cluster) (list func() []M) {
	var mu sync.Mutex
	var kept []M
	c.daemons.Observe(func(message proto.Message) {
		if m, wanted := message.(M); wanted {
			mu.Lock()
			defer mu.Unlock()
			kept = append(kept, m)
		}
	})
	return func() []M {
		mu.Lock()
		defer mu.Unlock()
		return slices.Clone(kept)
	}
}
