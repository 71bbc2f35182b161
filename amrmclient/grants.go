package amrmclient

import (
	"context"
	"fmt"

	"github.com/yarnkit/yarnkit/internal/wire/convert"
	"github.com/yarnkit/yarnkit/protocol"
	"github.com/yarnkit/yarnkit/yarn"
)

func (c *Client) absorbGrants(grants []convert.Grant) error {
	matched := make([]*held, 0, len(grants))
	for _, grant := range grants {
		if grant.AllocationID < 0 {
			return fmt.Errorf("%w: the ResourceManager does not say which request a grant is for; yarnkit needs Hadoop 2.9 or later", yarn.ErrNotSupported)
		}
		container := grant.Container
		c.nodeRejoined(container.Node)
		host, rack := c.racks.locate(container.Node)
		entry := c.table.Match(grant.AllocationID, host, rack)
		if entry == nil {
			// Grants that cross with a new count arrive whatever a client does.
			c.log.Debug("releasing a surplus grant", "container", container.ID)
			c.sendRelease(container.ID, false)
			continue
		}
		h := &held{container: container, request: entry.Owner}
		c.ledger.held[container.ID] = h
		matched = append(matched, h)
	}
	if len(matched) > 0 {
		c.resetBackoff()
		c.queue.Post(func(ctx context.Context) {
			if allocations := c.claimGrants(matched); len(allocations) > 0 {
				c.flushList()
				c.handler.OnContainersAllocated(ctx, allocations)
			}
		})
	}
	return nil
}

// claimGrants decides at the moment of delivery, as earlier callbacks may have cancelled a
// request or blacklisted a host.
func (c *Client) claimGrants(grants []*held) []Allocation {
	c.mu.Lock()
	defer c.mu.Unlock()
	allocations := make([]Allocation, 0, len(grants))
	for _, h := range grants {
		host, rack := c.racks.locate(h.container.Node)
		switch {
		case h.dropped:
		case h.request.cancelled:
			c.takeBack(h)
		case c.blacklist.listed[host] || c.blacklist.listed[rack]:
			c.log.Info("releasing a grant on a blacklisted host, and asking again", "container", h.container.ID, "host", host)
			c.takeBack(h)
			c.place(h.request, 1)
		default:
			h.request.pending--
			c.handOver(h)
			allocations = append(allocations, h.allocation())
		}
	}
	return allocations
}

// absorbSurvivors takes in the running containers that are listed after Register.
func (c *Client) absorbSurvivors(listed []*protocol.Container) {
	var late []*held
	for _, m := range listed {
		container := convert.Container(m)
		// Registering again lists this attempt's own containers too.
		if container.ID.Attempt == c.id || c.ledger.inherited[container.ID] {
			continue
		}
		h := c.ledger.adopt(container)
		if c.options.OnSurvivors == nil {
			c.log.Info("releasing a late survivor, as Options.OnSurvivors is not set", "container", container.ID)
			c.takeBack(h)
			continue
		}
		late = append(late, h)
	}
	if len(late) == 0 {
		return
	}
	c.queue.Post(func(ctx context.Context) {
		c.mu.Lock()
		survivors := convert.Each(late, func(h *held) yarn.Container {
			c.handOver(h)
			return h.container
		})
		c.mu.Unlock()
		c.flushList()
		c.options.OnSurvivors(ctx, survivors)
	})
}
