package amrmclient

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/yarnkit/yarnkit/amrmclient/internal/asks"
	"github.com/yarnkit/yarnkit/client"
	"github.com/yarnkit/yarnkit/yarn"
)

// RequestSpec describes containers to ask for. The zero value is one container of 1024 MB and
// one vcore, anywhere.
type RequestSpec struct {
	// Count is the number of containers. Zero means one.
	Count int
	// Resource is the size of each. A zero for memory or vcores means 1024 MB or one vcore.
	Resource yarn.Resource
	// Profile names one of the cluster's resource profiles, which fills in Resource's zeros.
	Profile string
	// Priority orders the application's own requests: lower numbers are served first.
	Priority int32
	// Partition confines the containers to nodes with a label. If it is empty, the application's
	// applies.
	Partition yarn.Partition

	// Hosts and Racks are where the containers should go, by the ResourceManager's names for them.
	// Each container may go to any of them.
	Hosts, Racks []string
	// StrictLocality waits for room on those hosts or racks. Without it, the scheduler soon settles for
	// any node.
	StrictLocality bool

	// Tags mark the containers for constraints to refer to, and Constraint says where they may go. Both
	// need a cluster with a placement constraint handler, and cannot be combined with Hosts or Racks.
	Tags       []string
	Constraint yarn.Constraint

	// ExecutionType asks for opportunistic containers. A cluster without them grants guaranteed ones.
	// They may land in any partition.
	ExecutionType yarn.ExecutionType
	// EnforceExecutionType asks the scheduler not to choose the other type by itself.
	EnforceExecutionType bool

	// Value is the caller's own, and comes back with each allocation and completion.
	Value any
}

// Request is a handle on containers that were asked for. It is safe for concurrent use.
type Request struct {
	client *Client
	value  any

	// client.mu guards the rest.
	spec asks.Spec
	made time.Time
	// Wanted containers are in the table, as entries, or else unplaced.
	entries   []*asks.Entry[*Request]
	unplaced  int
	pending   int
	cancelled bool
	// watched is set while the request is in rackMap.unsettled. flagged is set once its unknown hosts or
	// racks have been logged.
	watched, flagged bool
}

// Request asks for containers and returns at once. Exactly spec.Count are delivered, unless the
// request is cancelled or rejected.
//
// Request returns an error for what the client can check by itself, such as a size above the maximum
// or a resource type that the cluster lacks. What only the ResourceManager can tell, such as a
// forbidden partition, goes to [Options.OnRejected] later. Other requests are not affected.
func (c *Client) Request(spec RequestSpec) (*Request, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if err := c.usable(); err != nil {
		return nil, err
	}
	wanted, err := spec.resolve(c.cluster)
	if err != nil {
		return nil, err
	}
	r := &Request{client: c, value: spec.Value, spec: wanted, made: time.Now(), pending: cmp.Or(spec.Count, 1)}
	if spec.scheduling() {
		c.placeConstrained(r, spec.Constraint)
	} else {
		c.place(r, r.pending)
	}
	return r, nil
}

// Pending returns how many of the request's containers are still to be delivered.
func (r *Request) Pending() int {
	r.client.mu.Lock()
	defer r.client.mu.Unlock()
	return r.pending
}

// Cancel withdraws the rest of the request. Containers that were delivered stay the caller's.
// Called inside a callback, it guarantees that no later callback delivers another.
func (r *Request) Cancel() {
	r.client.mu.Lock()
	defer r.client.mu.Unlock()
	r.cancelled, r.pending = true, 0
	r.client.withdraw(r)
}

// Explain asks the ResourceManager why the request still waits. It blocks for a few RPCs, delays no
// heartbeat, and changes nothing.
func (r *Request) Explain(ctx context.Context) (client.Explanation, error) {
	c := r.client
	c.mu.Lock()
	pending := client.PendingRequest{
		App:            c.id.App,
		Resource:       r.spec.Resource,
		Partition:      r.spec.Partition,
		Hosts:          r.spec.Hosts,
		Racks:          r.spec.Racks,
		StrictLocality: r.spec.Strict,
		Blacklist:      c.blacklist.names(),
	}
	c.mu.Unlock()
	return c.lookups.ExplainRequest(ctx, pending)
}

// ask enters count containers for r in the table.
func (c *Client) ask(r *Request, count int) {
	r.entries = slices.DeleteFunc(r.entries, func(e *asks.Entry[*Request]) bool { return e.Wanted() == 0 })
	r.entries = append(r.entries, c.table.Add(r.spec, count, r))
	c.resetBackoff()
}

func (r *Request) wanted() int {
	count := r.unplaced
	for _, e := range r.entries {
		count += e.Wanted()
	}
	return count
}

// withdraw takes r out of the table, and returns how many containers it still wanted.
func (c *Client) withdraw(r *Request) int {
	count := r.wanted()
	for _, e := range r.entries {
		c.table.Remove(e)
	}
	r.entries, r.unplaced = nil, 0
	if count > 0 {
		c.resetBackoff()
	}
	return count
}
