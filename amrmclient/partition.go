package amrmclient

import (
	"context"
	"errors"
	"fmt"

	"github.com/yarnkit/yarnkit/internal/wire/convert"
	"github.com/yarnkit/yarnkit/yarn"
)

// A ResourceManager checks the partition of a plain ask, and fills in the application's where it
// has none. For a request with tags or a constraint it does neither, so the client does both.

// inheritance is the application's partition, which is looked up when first needed.
type inheritance struct {
	known     bool
	partition yarn.Partition
	// waiting stay in the order of their making, as one may refer to the tags of another.
	waiting []awaitingPartition
}

type awaitingPartition struct {
	request    *Request
	constraint yarn.Constraint
}

func (c *Client) placeConstrained(r *Request, constraint yarn.Constraint) {
	if r.spec.Partition != "" {
		c.place(r, r.pending)
		c.spawn(func() { c.verifyPartition(r) })
		return
	}
	if c.inheritance.known {
		c.inherit(awaitingPartition{r, constraint})
		return
	}
	if c.inheritance.waiting == nil {
		c.spawn(c.lookUpInheritance)
	}
	c.inheritance.waiting = append(c.inheritance.waiting, awaitingPartition{r, constraint})
}

func (c *Client) lookUpInheritance() {
	ctx, cancel := context.WithTimeout(c.life, lookupTimeout)
	defer cancel()
	report, err := c.lookups.Application(ctx, c.id.App)
	if err != nil {
		c.log.Warn("could not look up the application's partition; constrained requests get the queue's", "error", err)
	}

	c.mu.Lock()
	defer c.mu.Unlock()
	waiting := c.inheritance.waiting
	c.inheritance = inheritance{known: err == nil, partition: report.Partition}
	for _, h := range waiting {
		c.inherit(h)
	}
}

func (c *Client) inherit(h awaitingPartition) {
	r, partition := h.request, c.inheritance.partition
	constraint, err := convert.FromConstraint(h.constraint, partition)
	switch {
	case err == nil:
		r.spec.Constraint = constraint
	// Where labels are not in use, a constraint that cannot name the partition has no need to.
	case partition != yarn.DefaultPartition:
		c.reject(r, r.pending, fmt.Errorf("%w: the application is in the partition %q: %w", yarn.ErrInvalidRequest, partition, err))
		return
	}
	c.place(r, r.pending)
}

func (c *Client) verifyPartition(r *Request) {
	if err := c.checkPartition(r.spec.Partition); err != nil {
		c.mu.Lock()
		defer c.mu.Unlock()
		c.reject(r, c.withdraw(r), err)
	}
}

// checkPartition returns what is wrong with partition, or nil if nothing is or it cannot be told.
func (c *Client) checkPartition(partition yarn.Partition) error {
	ctx, cancel := context.WithTimeout(c.life, lookupTimeout)
	defer cancel()
	err := c.lookups.CheckPartition(ctx, c.Cluster().Queue, partition)
	if err != nil && !errors.Is(err, yarn.ErrInvalidPartition) {
		c.log.Warn("could not look up a partition", "partition", partition, "error", err)
		return nil
	}
	return err
}
