package amrmclient

import (
	"context"
	"fmt"
	"time"

	"github.com/yarnkit/yarnkit/internal/pace"
	"github.com/yarnkit/yarnkit/yarn"
)

// promotionPatience spares the look-ups for a promotion that is simply granted.
const promotionPatience = 2 * time.Second

// verifyPromotion fails a promotion that would wait for ever. An opportunistic container can land on any
// node, but the scheduler seeks the room to promote it in the default partition only, and says nothing.
func (c *Client) verifyPromotion(h *held, u *update, node yarn.NodeID) {
	waits := func() bool { return h.update == u && h.end == nil }
	if pace.Sleep(c.life, promotionPatience) != nil {
		return
	}
	c.mu.Lock()
	waiting := waits()
	c.mu.Unlock()
	if !waiting {
		return
	}
	partition, err := c.exclusivePartitionOf(node)
	if err != nil && c.life.Err() == nil {
		c.log.Warn("could not look up a node's partition", "node", node, "error", err)
	}

	c.mu.Lock()
	defer c.mu.Unlock()
	if partition != "" && waits() {
		h.update = nil
		c.reportUpdate(h.container, fmt.Errorf("%w: %v is in the exclusive partition %q, where no container can be promoted; blacklist such hosts",
			yarn.ErrInvalidPartition, node, partition))
	}
}

// exclusivePartitionOf returns "" for a node that is open to the default partition's requests.
func (c *Client) exclusivePartitionOf(node yarn.NodeID) (yarn.Partition, error) {
	ctx, cancel := context.WithTimeout(c.life, lookupTimeout)
	defer cancel()
	byNode, err := c.lookups.NodePartitions(ctx)
	if err != nil || byNode[node].Label() == "" {
		return "", err
	}
	reports, err := c.lookups.Partitions(ctx)
	for _, report := range reports {
		if report.Partition == byNode[node] && report.Exclusive {
			return report.Partition, nil
		}
	}
	return "", err
}
