package amrmclient

import (
	"fmt"
	"maps"
	"slices"

	"github.com/yarnkit/yarnkit/internal/am"
	"github.com/yarnkit/yarnkit/internal/wire/convert"
	"github.com/yarnkit/yarnkit/internal/wire/phrase"
	"github.com/yarnkit/yarnkit/protocol"
	"github.com/yarnkit/yarnkit/yarn"
)

// update is a change to a container that the ResourceManager has not confirmed.
type update struct {
	kind      protocol.ContainerUpdateType
	size      *protocol.Resource
	execution *protocol.ExecutionType
}

// Resize asks for a started container to grow or to shrink, and returns at once. Types that are zero
// in size stay as they are. [Options.OnUpdated] is called with the outcome, unless the container
// ends first. Growing waits for room on the node. If the scheduler rounds the new size back to the
// old one, no outcome comes.
func (c *Client) Resize(id yarn.ContainerID, size yarn.Resource) error {
	return c.requestUpdate(id, func(now yarn.Container) (*update, error) {
		if err := c.cluster.ResourceTypes.Check(size); err != nil {
			return nil, err
		}
		size := now.Resource.Override(size)
		u := &update{kind: protocol.ContainerUpdateType_INCREASE_RESOURCE, size: protocol.FromResource(size)}
		switch {
		case size == now.Resource:
			return nil, fmt.Errorf("it already has %v", size)
		case size.FitsIn(now.Resource):
			u.kind = protocol.ContainerUpdateType_DECREASE_RESOURCE
		case !now.Resource.FitsIn(size):
			return nil, fmt.Errorf("%v to %v both grows and shrinks; do one at a time", now.Resource, size)
		}
		return u, checkSize(size, c.cluster.MaxResource)
	})
}

// Promote asks for a started opportunistic container to become guaranteed. The outcome comes as for
// [Client.Resize]. The scheduler never promotes a container in an exclusive partition; there the
// outcome matches [yarn.ErrInvalidPartition].
func (c *Client) Promote(id yarn.ContainerID) error {
	return c.changeExecution(id, protocol.ContainerUpdateType_PROMOTE_EXECUTION_TYPE, yarn.ExecutionGuaranteed)
}

// Demote asks for a started guaranteed container to become opportunistic. The outcome comes as for
// [Client.Resize].
func (c *Client) Demote(id yarn.ContainerID) error {
	return c.changeExecution(id, protocol.ContainerUpdateType_DEMOTE_EXECUTION_TYPE, yarn.ExecutionOpportunistic)
}

func (c *Client) changeExecution(id yarn.ContainerID, kind protocol.ContainerUpdateType, to yarn.ExecutionType) error {
	return c.requestUpdate(id, func(now yarn.Container) (*update, error) {
		if now.ExecutionType == to {
			return nil, fmt.Errorf("it is already %v", to)
		}
		return &update{kind: kind, execution: convert.FromExecutionType(to)}, nil
	})
}

func (c *Client) requestUpdate(id yarn.ContainerID, plan func(now yarn.Container) (*update, error)) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	if err := c.usable(); err != nil {
		return err
	}
	h := c.ledger.held[id]
	if h == nil || h.start != started {
		return fmt.Errorf("updating %v: %w among those that have been started", id, yarn.ErrContainerNotFound)
	}
	u, err := plan(h.container)
	if err != nil {
		return fmt.Errorf("updating %v: %w: %w", id, yarn.ErrInvalidRequest, err)
	}
	h.update = u
	c.queueUpdate(h)
	if u.kind == protocol.ContainerUpdateType_PROMOTE_EXECUTION_TYPE {
		node := h.container.Node
		c.spawn(func() { c.verifyPromotion(h, u, node) })
	}
	return nil
}

// queueUpdate queues h's update, unless h is unconfirmed. The audit then queues it later.
func (c *Client) queueUpdate(h *held) {
	if !h.unconfirmed {
		c.ledger.unsentUpdates[h.container.ID] = struct{}{}
		c.resetBackoff()
	}
}

func (c *Client) takeUpdates() []*protocol.UpdateContainerRequest {
	var requests []*protocol.UpdateContainerRequest
	for _, id := range slices.SortedFunc(maps.Keys(c.ledger.unsentUpdates), yarn.ContainerID.Compare) {
		if h := c.ledger.held[id]; h != nil && h.update != nil && h.end == nil {
			requests = append(requests, &protocol.UpdateContainerRequest{
				ContainerId:      protocol.FromContainerID(id),
				ContainerVersion: new(h.container.Version),
				UpdateType:       h.update.kind.Enum(),
				Capability:       h.update.size,
				ExecutionType:    h.update.execution,
			})
		}
	}
	clear(c.ledger.unsentUpdates)
	return requests
}

func (c *Client) absorbUpdates(updated []*protocol.UpdatedContainer, failed []*protocol.UpdateContainerError) {
	for _, m := range updated {
		container := convert.Container(m.GetContainer())
		h := c.ledger.held[container.ID]
		if h == nil || h.end != nil {
			continue
		}
		h.container.Resource, h.container.ExecutionType = container.Resource, container.ExecutionType
		h.container.Version, h.container.Token = container.Version, container.Token
		if h.update != nil && h.update.kind == m.GetUpdateType() {
			h.update = nil
		}
		// Only a decrease reaches the node by itself.
		if container = h.container; m.GetUpdateType() == protocol.ContainerUpdateType_DECREASE_RESOURCE {
			c.reportUpdate(container, nil)
		} else {
			c.spawn(func() { c.reportUpdate(container, c.tellNode(container)) })
		}
	}
	for _, m := range failed {
		h := c.ledger.held[m.GetUpdateRequest().GetContainerId().Value()]
		switch {
		case h == nil || h.update == nil:
		// The version moves without the client's doing when an update is rolled back or recovered.
		case m.GetReason() == "INCORRECT_CONTAINER_VERSION_ERROR" && m.GetCurrentContainerVersion() != h.container.Version:
			h.container.Version = m.GetCurrentContainerVersion()
			c.queueUpdate(h)
		default:
			h.update = nil
			c.reportUpdate(h.container, fmt.Errorf("%w: the ResourceManager refused the update: %s", yarn.ErrInvalidRequest, m.GetReason()))
		}
	}
}

func (c *Client) tellNode(container yarn.Container) error {
	reply, err := c.nodes.Stub(container.Node).UpdateContainer(c.life,
		&protocol.ContainerUpdateRequest{UpdateContainerToken: []*protocol.Token{protocol.FromToken(container.Token)}})
	err = am.FirstFailure("updateContainer", reply.GetFailedRequests(), err)
	// Some clusters tell the node themselves.
	if am.Says(err, phrase.OldVersion) {
		return nil
	}
	return err
}

func (c *Client) reportUpdate(container yarn.Container, err error) {
	if err != nil {
		c.log.Warn("could not update a container", "container", container.ID, "error", err)
	}
	notify(c, c.options.OnUpdated, Update{Container: container, Err: err})
}
