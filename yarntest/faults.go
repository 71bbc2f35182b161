package yarntest

import (
	"errors"
	"time"

	"github.com/yarnkit/yarnkit/yarn"
	"github.com/yarnkit/yarnkit/yarntest/internal/embedded"
)

// Outage says how long a ResourceManager takes to recover. With the zero value it
// has recovered when [Cluster.Restart] or [Cluster.FailOver] returns.
type Outage struct {
	// Down is how long no ResourceManager accepts connections.
	Down time.Duration
	// Rejoin is how long the nodes then take to come back, one by one. A container
	// is unknown to the ResourceManager until its node has rejoined.
	Rejoin time.Duration
}

// Restart kills the ResourceManager and returns while it recovers. Applications
// and running containers survive. Registrations, requests, blacklists and
// containers not yet started are forgotten, and completions that were not
// acknowledged come again.
func (c *Cluster) Restart(outage Outage) { c.daemons.Restart(false, outage.Down, outage.Rejoin) }

// FailOver is like [Cluster.Restart], but the standby takes over. It needs [Options.HA].
func (c *Cluster) FailOver(outage Outage) error {
	if len(c.daemons.Managers()) == 1 {
		return errors.New("there is no standby ResourceManager: set Options.HA, or call Restart")
	}
	c.daemons.Restart(true, outage.Down, outage.Rejoin)
	return nil
}

// LoseNode kills a node for good, and its containers with it. Applications are
// told at their next heartbeat. As on a real cluster, they are never told if the
// ResourceManager has restarted and the node had not yet rejoined it.
func (c *Cluster) LoseNode(node yarn.NodeID) error { return c.daemons.LoseNode(node) }

// RestartNode has a NodeManager refuse connections for a time, and returns at
// once. Its containers run on, and their completions wait until it is back.
func (c *Cluster) RestartNode(node yarn.NodeID, down time.Duration) error {
	return c.daemons.RestartNode(node, down)
}

// Preempt kills a live container as the scheduler does for another queue.
func (c *Cluster) Preempt(id yarn.ContainerID) error { return c.daemons.Preempt(id, false) }

// AnnouncePreemption warns the application that a live container will be preempted. Only
// one heartbeat reply carries the notice. The container runs on until [Cluster.Preempt].
func (c *Cluster) AnnouncePreemption(id yarn.ContainerID) error { return c.daemons.Preempt(id, true) }

// CrashMaster kills an application's ApplicationMaster, which uses up an attempt.
// If the test itself is the ApplicationMaster, its next call fails because the attempt
// is over; go on with [Cluster.CurrentAttempt].
func (c *Cluster) CrashMaster(app yarn.ApplicationID) error { return c.daemons.CrashMaster(app) }

// RollKeys rolls the keys of ApplicationMaster and NodeManager tokens, and returns
// at once. During overlap, heartbeat replies carry a new ApplicationMaster token;
// afterwards the old one opens no new connection. So overlap must span a heartbeat.
func (c *Cluster) RollKeys(overlap time.Duration) { c.daemons.RollKeys(overlap) }

// HoldGrants stops the scheduler, so that requests and submitted applications
// wait until release is called. Grants already made are still delivered.
func (c *Cluster) HoldGrants() (release func()) { return c.daemons.HoldGrants() }

// Disconnect cuts every RPC connection. The daemons stay up.
func (c *Cluster) Disconnect() { c.daemons.Disconnect() }

// Fault makes the next calls of one method go wrong. It needs at least one of Delay,
// Drop and Err; a delay comes first.
type Fault struct {
	// Method is Hadoop's name for the call, as in "allocate" or "startContainers".
	Method string
	// Node, if set, limits the fault to calls to that NodeManager.
	Node yarn.NodeID
	// Times is the number of calls that go wrong: 1 if zero, and all if negative.
	Times int
	// After lets the call take effect, and makes its reply go wrong instead.
	After bool

	// Delay holds the call, or its reply, for this long.
	Delay time.Duration
	// Drop cuts the connection in place of an answer.
	Drop bool
	// Err is the answer. It needs a Class and a Message.
	Err *yarn.RemoteError
}

// Inject adds a fault. Each call takes the oldest fault that matches it.
func (c *Cluster) Inject(fault Fault) error { return c.daemons.Inject(embedded.Fault(fault)) }

// ClearFaults removes the injected faults that are still waiting for calls.
func (c *Cluster) ClearFaults() { c.daemons.ClearFaults() }
