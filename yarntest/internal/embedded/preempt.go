package embedded

import (
	"fmt"
	"slices"
	"sync"

	"github.com/yarnkit/yarnkit/protocol"
	"github.com/yarnkit/yarnkit/yarn"
	"github.com/yarnkit/yarnkit/yarntest/internal/embedded/scheduler"
)

// Preempt takes a container away, or only announces that it will be.
func (c *Cluster) Preempt(id yarn.ContainerID, announceOnly bool) error {
	c.lock()
	defer c.unlock()
	a := c.allocation(id)
	switch {
	case a == nil:
		return fmt.Errorf("the ResourceManager knows no live container %s", id)
	case announceOnly:
		a.app.current().doomed = append(a.app.current().doomed, a)
	default:
		c.takeBack(a, exitPreempted, preemptedByScheduler)
	}
	return nil
}

// takeBack aborts a container for a reason of the cluster's. If the attempt has
// not fetched the grant, its ask is restored; the completion is sent all the same.
func (c *Cluster) takeBack(a *allocation, exit int32, diagnostics string) {
	if at := a.app.current(); a.live() && slices.Contains(at.unfetched, a) {
		at.demand.Restore(a.served)
	}
	c.abort(a, exit, diagnostics)
}

// preemptionNotice names the doomed containers, in one reply only. Beside them
// it gives their total as the number of minimum containers with the same dominant share.
func (c *Cluster) preemptionNotice(at *attempt) *protocol.PreemptionMessage {
	contract := &protocol.PreemptionContract{}
	minimum := c.types.amounts(c.config.MinResource)
	total := make(scheduler.Amounts, len(minimum))
	for _, a := range at.doomed {
		if a.live() {
			contract.Container = append(contract.Container, &protocol.PreemptionContainer{Id: protocol.FromContainerID(a.id)})
			total.Add(a.size, 1)
		}
	}
	if len(contract.Container) == 0 {
		return nil
	}
	contract.Resource = []*protocol.PreemptionResourceRequest{{Resource: &protocol.ResourceRequest{
		Priority:      &protocol.Priority{Priority: new(int32(-1))},
		ResourceName:  new(scheduler.Anywhere),
		Capability:    c.types.encode(minimum),
		NumContainers: new(int32(c.scheduler.InUnits(total, minimum, c.capacity()))),
	}}}
	return &protocol.PreemptionMessage{Contract: contract}
}

// capacity is the total of the nodes that the scheduler can use.
func (c *Cluster) capacity() scheduler.Amounts {
	total := c.types.amounts(yarn.Resource{})
	for _, n := range c.nodes {
		if n.Active() {
			total.Add(n.Capacity, 1)
		}
	}
	return total
}

// HoldGrants stops the scheduler until release is called.
func (c *Cluster) HoldGrants() (release func()) {
	c.lock()
	defer c.unlock()
	c.holds++
	return sync.OnceFunc(func() {
		c.mu.Lock()
		defer c.unlock()
		c.holds--
	})
}
