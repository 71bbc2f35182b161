package amrmclient

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/yarnkit/yarnkit/internal/am"
	"github.com/yarnkit/yarnkit/internal/pace"
	"github.com/yarnkit/yarnkit/internal/wire/convert"
	"github.com/yarnkit/yarnkit/protocol"
)

// heartbeat is the only goroutine that calls the scheduler after Register. It returns why the client
// must end.
func (c *Client) heartbeat() error {
	// The id is echoed, never computed: the ResourceManager wraps it.
	var responseID int32
	last, notBefore := time.Now(), time.Time{}
	for {
		result, err := c.awaitTurn(last, notBefore)
		if err != nil {
			return err
		}
		if result != nil {
			return c.finish(*result)
		}
		last = time.Now()
		notBefore = last.Add(pace.Shortest)

		// A ResourceManager answers a repeated id with its last reply and never reads the body, so
		// a retry resends this very call, and newer work waits for the next.
		call := c.takeCall(responseID)
		hasAsks := len(call.Ask)+len(call.SchedulingRequests) > 0
		reply, err := retryUnclassified(c, hasAsks, func() (reply convert.Heartbeat, err error) {
			err = c.channel.Invoke(c.life, protocol.ApplicationMasterProtocol_Allocate_FullMethodName, call, &reply)
			return reply, err
		})
		switch {
		case err == nil:
			responseID, err = reply.GetResponseId(), c.absorb(reply)
		case notRegistered(err):
			responseID, err = 0, c.registerAgain()
		case hasAsks && refusesAnAsk(err):
			c.putBack(call, err)
			err = nil
		}
		if err != nil {
			return fmt.Errorf("the heartbeats of %v ended: %w", c.id, err)
		}
	}
}

// awaitTurn waits until a heartbeat is due, or returns the result to unregister with.
func (c *Client) awaitTurn(last, notBefore time.Time) (*Result, error) {
	for {
		c.mu.Lock()
		result, due := c.result, notBefore
		if c.idle = !c.hasWork(); c.idle {
			due = last.Add(pace.Interval(last.Sub(c.lastEvent)))
		}
		c.mu.Unlock()
		if result != nil || !time.Now().Before(due) {
			return result, nil
		}
		select {
		case <-time.After(time.Until(due)):
		case <-c.wakeHeartbeat:
		case <-c.life.Done():
			return nil, ErrClosed
		}
	}
}

// resetBackoff makes heartbeats quick again, as something has happened. c.mu is held.
func (c *Client) resetBackoff() {
	c.lastEvent = time.Now()
	if c.idle {
		am.Signal(c.wakeHeartbeat)
	}
}

func (c *Client) hasWork() bool {
	return c.table.Changed() || len(c.blacklist.changed)+len(c.ledger.unsentReleases)+len(c.ledger.unsentUpdates) > 0
}

func (c *Client) takeCall(responseID int32) *protocol.AllocateRequest {
	c.mu.Lock()
	defer c.mu.Unlock()
	call := &protocol.AllocateRequest{
		ResponseId:       &responseID,
		Progress:         new(c.progress),
		Release:          convert.Each(c.ledger.unsentReleases, protocol.FromContainerID),
		BlacklistRequest: c.blacklist.take(),
		UpdateRequests:   c.takeUpdates(),
	}
	if url := c.registration.GetTrackingUrl(); url != "" {
		call.TrackingUrl = &url
	}
	c.ledger.unsentReleases = nil
	c.table.Take(call)
	return call
}

// putBack queues again what was in a refused call, except for requests that are now known to be at
// fault.
func (c *Client) putBack(call *protocol.AllocateRequest, refusal error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, id := range call.GetRelease() {
		c.ledger.unsentReleases = append(c.ledger.unsentReleases, id.Value())
	}
	for _, update := range call.GetUpdateRequests() {
		c.ledger.unsentUpdates[update.GetContainerId().Value()] = struct{}{}
	}
	c.blacklist.putBack(call.GetBlacklistRequest())
	c.rejectShape(c.table.Refuse(), refusal)
}

// absorb applies a reply. Tokens go first, and grants are queued ahead of completions.
func (c *Client) absorb(reply convert.Heartbeat) error {
	if token := reply.GetAmRmToken(); token != nil {
		if previous := c.token.Swap(new(token.Value())); !slices.Equal(previous.Identifier, token.GetIdentifier()) {
			c.log.Info("the ResourceManager has rolled its key; keeping the new token")
		}
	}
	c.nodeTokens.Store(reply.GetNmTokens())

	c.mu.Lock()
	defer c.mu.Unlock()
	c.table.Accept()
	if reply.GetLimit() != nil {
		c.cluster.Headroom = reply.GetLimit().Value()
	}
	c.cluster.Nodes = cmp.Or(int(reply.GetNumClusterNodes()), c.cluster.Nodes)
	c.cluster.Priority = reply.GetApplicationPriority().GetPriority()

	c.absorbNodes(reply.GetUpdatedNodes())
	c.absorbSurvivors(reply.GetContainersFromPreviousAttempts())
	err := c.absorbGrants(reply.Grants)
	c.absorbUpdates(reply.GetUpdatedContainers(), reply.GetUpdateErrors())
	c.absorbRejections(reply.GetRejectedSchedulingRequests())
	c.absorbPreemption(reply.GetPreempt())
	c.absorbCompletions(reply.GetCompletedContainerStatuses())
	return err
}
