package embedded

import (
	"errors"
	"fmt"
	"time"

	"github.com/yarnkit/yarnkit/internal/rpc"
	"github.com/yarnkit/yarnkit/protocol"
	"github.com/yarnkit/yarnkit/yarntest/internal/embedded/scheduler"
)

// A manager is the three ports of one ResourceManager. A standby serves none.
type manager struct{ client, scheduler, web *endpoint }

// ManagerAddresses says where one ResourceManager listens.
type ManagerAddresses struct{ Client, Scheduler, Web string }

// Managers lists the ResourceManagers, the first active one first.
func (c *Cluster) Managers() []ManagerAddresses {
	var all []ManagerAddresses
	for _, m := range c.managers {
		all = append(all, ManagerAddresses{m.client.address(), m.scheduler.address(), m.web.address()})
	}
	return all
}

type clientService struct {
	protocol.UnimplementedApplicationClientProtocolServer
	*Cluster
}

type masterService struct {
	protocol.UnimplementedApplicationMasterProtocolServer
	*Cluster
}

func (c *Cluster) addManagers() error {
	count := 1
	if c.config.HA {
		count = 2
	}
	for i := range count {
		host := "127.0.0.1"
		if c.config.InMemory {
			host = fmt.Sprintf("rm%d", i+1)
		}
		m := manager{
			client:    &endpoint{host: host, port: 8032, newServer: c.newClientServer},
			scheduler: &endpoint{host: host, port: 8030, newServer: c.newSchedulerServer},
			web:       &endpoint{host: host, port: 8088, newServer: c.newManagerWeb},
		}
		if err := errors.Join(c.open(m.client), c.open(m.scheduler), c.open(m.web)); err != nil {
			return err
		}
		c.managers = append(c.managers, m)
	}
	return nil
}

func (c *Cluster) newClientServer(e *endpoint) server {
	s := c.newRPCServer(e, rpc.ServerOptions{Simple: true})
	protocol.RegisterApplicationClientProtocolServer(s, clientService{Cluster: c})
	return s
}

func (c *Cluster) newSchedulerServer(e *endpoint) server {
	s := c.newRPCServer(e, rpc.ServerOptions{Password: c.masterPassword})
	protocol.RegisterApplicationMasterProtocolServer(s, masterService{Cluster: c})
	return s
}

// Restart stops the ResourceManager. After down, it or its standby comes up
// with the stored applications, and the nodes rejoin one by one over rejoin.
func (c *Cluster) Restart(failOver bool, down, rejoin time.Duration) {
	c.lock()
	defer c.unlock()
	c.stopManager()
	if failOver {
		c.active = (c.active + 1) % len(c.managers)
	}
	c.nowOrAfter(down, c.inThisEpoch(func() { c.startManager(rejoin) }))
}

// inThisEpoch makes f do nothing once another restart has overtaken it.
func (c *Cluster) inThisEpoch(f func()) func() {
	epoch := c.epoch
	return func() {
		if c.epoch == epoch {
			f()
		}
	}
}

// stopManager forgets all that a ResourceManager does not store: asks,
// blacklists, registrations, containers, and news not yet fetched.
func (c *Cluster) stopManager() {
	m := c.managers[c.active]
	c.shut(m.client, m.scheduler, m.web)
	c.up = false
	c.epoch++
	for _, n := range c.nodes {
		c.scheduler.SetActive(&n.Node, false)
	}
	for _, app := range c.live {
		for _, a := range app.containers {
			c.vacate(a)
		}
		app.news = news{}
		at := app.current()
		c.cancel(at.expiry)
		waiting := at.demand
		at.session = session{}
		if at.awaitsMaster() {
			at.demand = waiting
		} else if !app.ended() {
			app.diagnostics = "Attempt recovered after RM restart"
		}
	}
}

func (c *Cluster) startManager(rejoin time.Duration) {
	m := c.managers[c.active]
	m.client.up, m.scheduler.up, m.web.up, c.up = true, true, true, true
	c.started, c.lastApp = max(time.Now().UnixMilli(), c.started+1), 0
	c.keys.restart()
	for _, app := range c.live {
		if at := app.current(); !at.awaitsMaster() {
			c.heardFrom(at)
		}
	}
	for i, n := range c.nodes {
		delay := rejoin / time.Duration(len(c.nodes)) * time.Duration(i+1)
		c.nowOrAfter(delay, c.inThisEpoch(func() { c.resync(n) }))
	}
}

// updateMaximum caps the configured maximum, type by type, at the largest node.
func (c *Cluster) updateMaximum() {
	largest, found := make(scheduler.Amounts, len(c.types)), false
	for _, n := range c.nodes {
		for i := range largest {
			if !n.lost {
				largest[i], found = max(largest[i], n.Capacity[i]), true
			}
		}
	}
	for i, limit := range c.types.amounts(c.config.MaxResource) {
		if limit > 0 {
			largest[i] = min(largest[i], limit)
		}
	}
	if found {
		c.maximum = largest
	}
}
