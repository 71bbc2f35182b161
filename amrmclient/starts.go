package amrmclient

import (
	"context"
	"fmt"

	"github.com/yarnkit/yarnkit/internal/am"
	"github.com/yarnkit/yarnkit/protocol"
	"github.com/yarnkit/yarnkit/yarn"
)

// starts is the ledger as nmclient sees it. It implements [am.Starts].
type starts struct{ c *Client }

func (s starts) Begin(id yarn.ContainerID, abort context.CancelCauseFunc) (yarn.Container, error) {
	c := s.c
	c.mu.Lock()
	defer c.mu.Unlock()
	h := c.ledger.held[id]
	switch err := c.usable(); {
	case err != nil:
		return yarn.Container{}, err
	case h == nil || !h.delivered:
		return yarn.Container{}, fmt.Errorf("%w: it has completed, or was never this attempt's", yarn.ErrContainerNotFound)
	case h.start != notStarted:
		return yarn.Container{}, fmt.Errorf("%w: a container can be started only once", yarn.ErrInvalidRequest)
	}
	h.start, h.startUnreported, h.abortStart = starting, true, abort
	// The caller cannot know of a completion that is still queued, so this start fails like any
	// other. A NodeManager might even run it.
	if h.released || h.end != nil {
		abort(h.goneError())
	}
	return h.container, nil
}

func (s starts) End(id yarn.ContainerID, err error, report func(context.Context)) {
	c := s.c
	c.mu.Lock()
	defer c.mu.Unlock()
	h := c.ledger.held[id]
	h.start, h.abortStart = started, nil
	if err != nil {
		h.start = startFailed
		// A restarted ResourceManager would ignore the release, so the completion does not wait for it.
		if h.setEnd(h.ownCompletion(am.StartFailureCause(err), err.Error())) {
			c.log.Warn("releasing a container that failed to start", "container", id, "node", h.container.Node, "error", err)
			c.sendRelease(id, true)
		}
	}
	c.resetBackoff()
	if report == nil {
		c.startReported(h)
		return
	}
	c.queue.Post(func(ctx context.Context) {
		c.mu.Lock()
		c.startReported(h)
		c.mu.Unlock()
		report(ctx)
	})
}

func (c *Client) startReported(h *held) {
	h.startUnreported = false
	if h.end != nil {
		c.complete(h)
	}
}

func (s starts) Observe(id yarn.ContainerID) {
	s.c.mu.Lock()
	defer s.c.mu.Unlock()
	if h := s.c.ledger.held[id]; h != nil && h.start == notStarted {
		h.start = started
	}
}

func (s starts) ACLs() []*protocol.ApplicationACLMap {
	s.c.mu.Lock()
	defer s.c.mu.Unlock()
	return s.c.acls
}
