package embedded

import (
	"maps"
	"slices"
	"time"

	"github.com/yarnkit/yarnkit/protocol"
	"github.com/yarnkit/yarnkit/yarn"
)

// This file stands for the protocol between NodeManager and ResourceManager.

// nodeHeartbeat is how long a container runs that the ResourceManager has already ended.
const nodeHeartbeat = time.Second

// inTouch reports whether what happens on a node reaches the ResourceManager.
func (c *Cluster) inTouch(n *node) bool { return n.Active() && !n.down && !c.closed }

// reportStart tells the ResourceManager that a node has accepted a container.
func (c *Cluster) reportStart(l *launch) {
	if !c.inTouch(l.node) {
		return
	}
	if a := c.allocation(l.ID); a != nil {
		a.running = true
		c.cancel(a.expiry)
		return
	}
	c.after(nodeHeartbeat, c.inThisEpoch(func() { l.kill(exitKilledByManager, killedByManager) }))
}

// reportEnd tells the ResourceManager that a container has ended.
func (c *Cluster) reportEnd(l *launch) {
	if !c.inTouch(l.node) || l.reported {
		return
	}
	l.reported = true
	a := c.allocation(l.ID)
	if a == nil {
		c.forget(l)
		return
	}
	c.vacate(a)
	c.completed(a.app, c.status(l))
}

func (c *Cluster) allocation(id yarn.ContainerID) *allocation {
	if app := c.apps[id.Attempt.App]; app != nil {
		return app.containers[id]
	}
	return nil
}

// acknowledge lets the nodes drop completions that an application has seen.
// Until then they report them again to a ResourceManager that has restarted.
func (c *Cluster) acknowledge(statuses []*protocol.ContainerStatus) {
	for _, status := range statuses {
		if l := c.launches[status.GetContainerId().Value()]; l != nil && l.ended {
			c.forget(l)
		}
	}
}

// resync registers a node, after its own restart or the ResourceManager's.
func (c *Cluster) resync(n *node) {
	if !c.up || n.down || n.lost {
		return
	}
	known := n.Active()
	n.epoch = c.epoch
	if !known {
		n.learnKey(c.keys.node)
	}
	n.learnKey(c.keys.nextNode)
	c.scheduler.SetActive(&n.Node, true)
	c.stale = true
	for _, app := range c.live {
		delete(app.current().tokenSent, n)
		if !known {
			app.nodes = append(app.nodes, n)
		}
	}
	for _, id := range slices.SortedFunc(maps.Keys(n.launches), yarn.ContainerID.Compare) {
		switch l := n.launches[id]; {
		case l == nil: // settled along with one before it
		case !known:
			c.recover(l)
		case l.ended:
			c.reportEnd(l)
		}
	}
}

// recover enters a container that a node reports to a new ResourceManager.
func (c *Cluster) recover(l *launch) {
	app := c.apps[l.ID.Attempt.App]
	earlier := l.ID.Attempt != app.current().id
	master := c.masterOf(l.ID) != nil
	l.reported = l.ended
	switch {
	case app.current().over() || earlier && (master || !app.keepsContainers()):
		l.kill(exitKilledByManager, killedByManager)
		if l.ended {
			c.forget(l)
		}
	case l.ended:
		c.completed(app, completion(l.ID, l.result.Exit, l.result.Diagnostics))
	default:
		a := &allocation{id: l.ID, app: app, node: l.node, key: l.Key, size: l.Size, created: time.Now(), running: true}
		app.containers[a.id] = a
		c.scheduler.Occupy(&a.node.Node, a.size)
		if app.released[a.id] {
			c.abort(a, exitAborted, releasedByApplication)
		} else if earlier {
			app.survivors = append(app.survivors, a)
		}
	}
	delete(app.released, l.ID)
}
