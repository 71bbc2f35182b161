package amrmclient

import (
	"errors"
	"maps"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/yarnkit/yarnkit/internal/attempt"
	"github.com/yarnkit/yarnkit/internal/convert"
	"github.com/yarnkit/yarnkit/protocol"
	"github.com/yarnkit/yarnkit/yarn"
)

// A ResourceManager that takes over learns of containers only from the nodes that rejoin it. It
// never reports a grant that was not started, nor a container whose node died meanwhile. The
// client settles the first kind at once, and asks the nodes about the second.

const (
	firstAuditPause = 2 * time.Second
	lastAuditPause  = time.Minute
	auditedAtOnce   = 32
)

func (c *Client) restoreContainers() {
	l := &c.ledger
	maps.DeleteFunc(l.releasing, func(_ yarn.ContainerID, mayRun bool) bool { return !mayRun })
	l.unsentReleases = slices.SortedFunc(maps.Keys(l.releasing), yarn.ContainerID.Compare)
	l.rejoined = map[yarn.NodeID]bool{}
	l.takeovers++
	clear(l.unsentUpdates)

	var forgotten []*held
	for _, h := range l.sorted() {
		switch {
		case h.end != nil:
		case h.start != notStarted:
			h.doubted = true
		case h.delivered:
			h.setEnd(h.madeUp(yarn.ExitAborted, "The ResourceManager restarted before this container was started, and has forgotten it."))
			forgotten = append(forgotten, h)
		default:
			delete(l.held, h.container.ID)
			if !h.request.cancelled {
				c.ask(h.request, 1)
			}
		}
	}
	c.complete(forgotten...)
	attempt.Signal(c.wakeAudit)
}

func (c *Client) nodeRejoined(node yarn.NodeID) {
	if c.ledger.rejoined != nil {
		c.ledger.rejoined[node] = true
	}
}

// doubt is what one node is asked about.
type doubt struct {
	containers []*held
	ids        []*protocol.ContainerID
	// rejoined and takeovers are as they were before the question.
	rejoined  bool
	takeovers int
}

// audit asks nodes about doubted containers, in rounds, until none is left.
func (c *Client) audit() {
	pause := firstAuditPause
	var round <-chan time.Time
	for {
		select {
		case <-c.life.Done():
			return
		case <-c.wakeAudit:
			pause, round = firstAuditPause, time.After(firstAuditPause)
			continue
		case <-round:
		}
		doubts := c.doubts()
		var group errgroup.Group
		group.SetLimit(auditedAtOnce)
		for node, d := range doubts {
			group.Go(func() error {
				c.auditNode(node, d)
				return nil
			})
		}
		_ = group.Wait() // auditNode has dealt with each error
		if pause, round = min(2*pause, lastAuditPause), nil; len(doubts) > 0 {
			round = time.After(pause)
		}
	}
}

func (c *Client) doubts() map[yarn.NodeID]*doubt {
	c.mu.Lock()
	defer c.mu.Unlock()
	doubts := map[yarn.NodeID]*doubt{}
	for _, h := range c.ledger.sorted() {
		if !h.doubted || h.end != nil {
			continue
		}
		node := h.container.Node
		if doubts[node] == nil {
			doubts[node] = &doubt{rejoined: c.ledger.rejoined[node], takeovers: c.ledger.takeovers}
		}
		if d := doubts[node]; h.start == started {
			d.containers, d.ids = append(d.containers, h), append(d.ids, protocol.FromContainerID(h.container.ID))
		}
	}
	if len(doubts) == 0 {
		c.ledger.rejoined = nil
	}
	return doubts
}

func (c *Client) auditNode(node yarn.NodeID, d *doubt) {
	if len(d.ids) == 0 {
		return
	}
	reply, err := c.nodes.Stub(node).GetContainerStatuses(c.life, &protocol.GetContainerStatusesRequest{ContainerId: d.ids})
	// A node that refuses the token has restarted and lost its keys. Other refusals prove nothing.
	if c.life.Err() != nil || (exceptionOf(err) != "" && !errors.Is(err, yarn.ErrInvalidToken)) {
		return
	}
	statuses := map[yarn.ContainerID]yarn.ContainerStatus{}
	for _, m := range reply.GetStatus() {
		statuses[m.GetContainerId().Value()] = convert.ContainerStatus(m)
	}
	failures := map[yarn.ContainerID]error{}
	for _, m := range reply.GetFailedRequests() {
		failures[m.GetContainerId().Value()] = attempt.Failure("getContainerStatuses", m)
	}

	c.mu.Lock()
	defer c.mu.Unlock()
	var ended []*held
	for _, h := range d.containers {
		id := h.container.ID
		status, known := statuses[id]
		switch {
		case h.end != nil:
		case err != nil || errors.Is(failures[id], yarn.ErrContainerNotFound):
			c.log.Warn("a container was lost while the ResourceManager was away", "container", id, "node", node)
			h.setEnd(h.madeUp(yarn.ExitNodeLost, "Its node was lost while the ResourceManager restarted: "+errors.Join(err, failures[id]).Error()))
			ended = append(ended, h)
			// A node that was only out of reach may still run it.
			c.sendRelease(id, err != nil)
		case status.State == yarn.ContainerComplete:
			h.setEnd(status)
			ended = append(ended, h)
		case known && d.rejoined && d.takeovers == c.ledger.takeovers:
			c.confirm(h)
		}
	}
	c.complete(ended...)
}

// confirm sends what the ResourceManager could not have acted on before it knew the container.
func (c *Client) confirm(h *held) {
	h.doubted = false
	if h.released {
		c.sendRelease(h.container.ID, true)
	}
	if h.update != nil {
		c.queueUpdate(h)
	}
}
