package amrmclient

import (
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/yarnkit/yarnkit/internal/am"
	"github.com/yarnkit/yarnkit/internal/wire/convert"
	"github.com/yarnkit/yarnkit/protocol"
	"github.com/yarnkit/yarnkit/yarn"
)

// A ResourceManager that takes over learns of containers only from the nodes that rejoin it. It
// never reports a grant that was not started, nor a container whose node died meanwhile. So the
// client completes the unstarted ones at once. The started ones count as unconfirmed, and the audit
// asks their nodes about them.

const (
	firstAuditPause = 2 * time.Second
	lastAuditPause  = time.Minute
	auditedAtOnce   = 32
)

func (c *Client) restoreContainers() {
	l := &c.ledger
	maps.DeleteFunc(l.releasing, func(_ yarn.ContainerID, mayRun bool) bool { return !mayRun })
	l.unsentReleases = slices.SortedFunc(maps.Keys(l.releasing), yarn.ContainerID.Compare)
	for i := range l.dying {
		l.dying[i].since = time.Now()
		l.unsentReleases = append(l.unsentReleases, l.dying[i].id)
	}
	l.rejoined = map[yarn.NodeID]bool{}
	l.takeovers++
	clear(l.unsentUpdates)

	var forgotten []*held
	for _, h := range l.sorted() {
		switch {
		case h.end != nil:
		case h.start != notStarted:
			h.unconfirmed, h.unlisted = true, false
		case h.delivered:
			h.setEnd(h.ownCompletion(yarn.ExitAborted, "The ResourceManager restarted before this container was started, and has forgotten it."))
			forgotten = append(forgotten, h)
		default:
			l.drop(h)
			if !h.request.cancelled {
				c.place(h.request, 1)
			}
		}
	}
	c.complete(forgotten...)
	am.Signal(c.wakeAudit)
}

func (c *Client) nodeRejoined(node yarn.NodeID) {
	if c.ledger.rejoined != nil {
		c.ledger.rejoined[node] = true
	}
}

// nodeQuery is the unconfirmed containers of one node.
type nodeQuery struct {
	containers []*held
	ids        []*protocol.ContainerID
	// rejoined and takeovers are as they were before the question.
	rejoined  bool
	takeovers int
}

// audit asks nodes about unconfirmed containers, in rounds, until none is left.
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
		queries := c.nodeQueries()
		var group errgroup.Group
		group.SetLimit(auditedAtOnce)
		for node, d := range queries {
			group.Go(func() error {
				c.auditNode(node, d)
				return nil
			})
		}
		_ = group.Wait() // auditNode has dealt with each error
		if pause, round = min(2*pause, lastAuditPause), nil; len(queries) > 0 {
			round = time.After(pause)
		}
	}
}

func (c *Client) nodeQueries() map[yarn.NodeID]*nodeQuery {
	c.mu.Lock()
	defer c.mu.Unlock()
	queries := map[yarn.NodeID]*nodeQuery{}
	for _, h := range c.ledger.sorted() {
		if !h.unconfirmed || h.end != nil {
			continue
		}
		node := h.container.Node
		if queries[node] == nil {
			queries[node] = &nodeQuery{rejoined: c.ledger.rejoined[node], takeovers: c.ledger.takeovers}
		}
		if d := queries[node]; h.start == started {
			d.containers, d.ids = append(d.containers, h), append(d.ids, protocol.FromContainerID(h.container.ID))
		}
	}
	if len(queries) == 0 {
		c.ledger.rejoined = nil
	}
	return queries
}

func (c *Client) auditNode(node yarn.NodeID, d *nodeQuery) {
	if len(d.ids) == 0 {
		return
	}
	reply, err := c.nodes.Stub(node).GetContainerStatuses(c.life, &protocol.GetContainerStatusesRequest{ContainerId: d.ids})
	if c.life.Err() != nil {
		return
	}
	// A node that refuses to answer is alive, and so will tell the ResourceManager.
	if exceptionOf(err) != "" {
		if d.rejoined {
			c.auditAtResourceManager(d)
		}
		return
	}
	statuses := map[yarn.ContainerID]yarn.ContainerStatus{}
	for _, m := range reply.GetStatus() {
		statuses[m.GetContainerId().Value()] = convert.ContainerStatus(m)
	}
	failures := map[yarn.ContainerID]error{}
	for _, m := range reply.GetFailedRequests() {
		failures[m.GetContainerId().Value()] = am.Failure("getContainerStatuses", m)
	}

	c.mu.Lock()
	defer c.mu.Unlock()
	for _, h := range d.containers {
		id := h.container.ID
		status, known := statuses[id]
		switch {
		case h.end != nil:
		case err != nil:
			c.completeAsLost(h, yarn.ExitNodeLost, err)
			// A node that was only out of reach may still run it.
			c.sendRelease(id, true)
		case errors.Is(failures[id], yarn.ErrContainerNotFound):
			c.completeAsLost(h, yarn.ExitAborted, failures[id])
		case status.State == yarn.ContainerComplete:
			h.setEnd(status)
			c.complete(h)
		case known && d.rejoined && d.takeovers == c.ledger.takeovers:
			c.confirm(h)
		}
	}
}

// auditAtResourceManager gives a container up only when it is unknown twice in a row. The first
// time, its completion may still be on its way.
func (c *Client) auditAtResourceManager(d *nodeQuery) {
	for i, h := range d.containers {
		ctx, cancel := context.WithTimeout(c.life, lookupTimeout)
		_, err := c.lookups.Container(ctx, d.ids[i].Value())
		cancel()

		c.mu.Lock()
		switch unknown := errors.Is(err, yarn.ErrContainerNotFound); {
		case h.end != nil || d.takeovers != c.ledger.takeovers:
		case unknown && h.unlisted:
			c.completeAsLost(h, yarn.ExitAborted, err)
		case unknown:
			h.unlisted = true
		// Where the client may not ask, the node's return is all that it can go by.
		case err == nil || exceptionOf(err) != "":
			c.confirm(h)
		}
		c.mu.Unlock()
	}
}

func (c *Client) completeAsLost(h *held, cause yarn.ExitCause, evidence error) {
	c.log.Warn("a container was lost while the ResourceManager was away", "container", h.container.ID, "node", h.container.Node, "error", evidence)
	h.setEnd(h.ownCompletion(cause, "Lost while the ResourceManager restarted: "+evidence.Error()))
	c.complete(h)
}

// confirm sends what the ResourceManager could not have acted on before it knew the container.
func (c *Client) confirm(h *held) {
	h.unconfirmed = false
	if h.released {
		c.sendRelease(h.container.ID, true)
	}
	if h.update != nil {
		c.queueUpdate(h)
	}
}
