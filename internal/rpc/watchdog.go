package rpc

import (
	"fmt"
	"time"
)

// Timeouts are a connection's limits. Zero means none.
type Timeouts struct {
	// Call is how long a call may go unanswered before the whole connection is given up.
	Call time.Duration
	// Ping is the longest that the client stays quiet while it waits for a reply.
	Ping time.Duration
	// Idle is how long the connection stays open with no call in flight.
	Idle time.Duration
}

// shortest is the longest that the watchdog may sleep. No limit that starts to
// run during that sleep can end before it does, so calls never touch the timer.
func (t Timeouts) shortest() time.Duration {
	shortest := time.Hour
	for _, limit := range []time.Duration{t.Call, t.Ping, t.Idle} {
		if limit > 0 {
			shortest = min(shortest, limit)
		}
	}
	return shortest
}

func (c *Conn) watch() {
	if err := c.checkTimeouts(); err != nil {
		c.fail(err)
	}
}

// checkTimeouts acts on the limits that have run out, and sets the timer for the next one.
func (c *Conn) checkTimeouts() error {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.err != nil {
		return nil
	}
	sleep := c.timeouts.shortest()
	over := func(limit time.Duration, since time.Time) bool {
		left := limit - time.Since(since)
		if left > 0 {
			sleep = min(sleep, left)
		}
		return limit > 0 && left <= 0
	}
	for _, call := range c.pending {
		if over(c.timeouts.Call, call.sent) {
			return &NetworkError{fmt.Errorf("no reply within %v", c.timeouts.Call)}
		}
	}
	switch {
	case len(c.pending) == 0 && over(c.timeouts.Idle, c.lastUsed):
		c.draining = true // a call that comes before fail takes the lock must count as unsent
		return ErrClosed
	case len(c.pending) > 0 && over(c.timeouts.Ping, c.lastUsed):
		c.send(appendFrame(c.out, requestHeader(idPing)))
	}
	c.watchdog.Reset(sleep)
	return nil
}
