package amrmclient

import (
	"context"
	"errors"
	"fmt"

	"github.com/yarnkit/yarnkit/amrmclient/internal/asks"
	"github.com/yarnkit/yarnkit/protocol"
	"github.com/yarnkit/yarnkit/yarn"
)

// rejectShape fails the requests of one shape that the ResourceManager refuses.
func (c *Client) rejectShape(failures []asks.Failure[*Request], refusal error) {
	reject := func(err error) {
		for _, failure := range failures {
			c.reject(failure.Owner, failure.Count, err)
		}
	}
	if len(failures) == 0 || !errors.Is(refusal, yarn.ErrInvalidPartition) {
		reject(refusal)
		return
	}
	// The ResourceManager has one text for a label that is unknown and one that is forbidden.
	partition := failures[0].Owner.spec.Partition
	c.spawn(func() {
		if err := c.checkPartition(partition); err != nil {
			refusal = err
		}
		reject(refusal)
	})
}

func (c *Client) absorbRejections(rejections []*protocol.RejectedSchedulingRequest) {
	for _, m := range rejections {
		request := m.GetRequest()
		if entry, count := c.table.Reject(request.GetAllocationRequestId(), int(request.GetResourceSizing().GetNumAllocations())); entry != nil {
			c.reject(entry.Owner, count, ErrNotPlaced)
		}
	}
}

// reject reports that r loses count containers. It needs no lock.
func (c *Client) reject(r *Request, count int, err error) {
	if count == 0 {
		return
	}
	c.log.Warn("a request was rejected", "count", count, "error", err)
	c.queue.Post(func(ctx context.Context) {
		c.mu.Lock()
		cancelled := r.cancelled
		r.pending = max(0, r.pending-count)
		c.mu.Unlock()
		switch {
		case cancelled:
		case c.options.OnRejected != nil:
			c.options.OnRejected(ctx, Rejection{Request: r, Value: r.value, Count: count, Err: err})
		default:
			c.failure = fmt.Errorf("a request for %d of %v was rejected: %w", count, r.spec.Resource, err)
		}
	})
}
