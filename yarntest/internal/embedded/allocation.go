package embedded

import (
	"slices"
	"time"

	"github.com/yarnkit/yarnkit/protocol"
	"github.com/yarnkit/yarnkit/yarn"
	"github.com/yarnkit/yarnkit/yarntest/internal/embedded/scheduler"
)

// grantExpiry is how long a fetched grant waits to be started.
const grantExpiry = 10 * time.Minute

// An allocation is the ResourceManager's record of a live container.
type allocation struct {
	id      yarn.ContainerID
	app     *application
	node    *node
	key     scheduler.Key
	size    scheduler.Amounts
	served  []scheduler.Ask // the entries that its grant lowered
	created time.Time
	running bool // its node has reported it
	expiry  *timer
}

func (a *allocation) live() bool { return a.app.containers[a.id] == a }

// masterOf returns the attempt whose ApplicationMaster runs in a container, or nil.
func (c *Cluster) masterOf(id yarn.ContainerID) *attempt {
	if at := c.attempt(id.Attempt); at != nil && at.master == id {
		return at
	}
	return nil
}

// schedule serves the applications in the order of their submission.
func (c *Cluster) schedule() {
	for c.stale && c.up && c.holds == 0 && !c.closed {
		c.stale = false
		for _, app := range slices.Clone(c.live) {
			at := app.current()
			for _, grant := range c.scheduler.Place(&at.demand) {
				at.lastSeq++
				a := &allocation{
					id:  yarn.ContainerID{Attempt: at.id, Epoch: c.epoch, Seq: at.lastSeq},
					app: app, node: c.nodes[grant.Node.Index], key: grant.Key, size: grant.Size, served: grant.Served, created: time.Now(),
				}
				app.containers[a.id] = a
				if at.awaitsMaster() {
					c.launchMaster(at, a)
				} else {
					at.unfetched = append(at.unfetched, a)
				}
			}
		}
	}
}

// vacate forgets a container and frees its room.
func (c *Cluster) vacate(a *allocation) {
	c.cancel(a.expiry)
	delete(a.app.containers, a.id)
	c.scheduler.Vacate(&a.node.Node, a.size)
	c.stale = true
}

// abort ends a container on the ResourceManager's word. Its application hears
// at once, and its node kills it afterwards.
func (c *Cluster) abort(a *allocation, exit int32, diagnostics string) {
	if !a.live() {
		return
	}
	c.vacate(a)
	if l := c.launches[a.id]; l != nil {
		l.kill(exitKilledByManager, killedByManager)
	}
	c.completed(a.app, completion(a.id, exit, diagnostics))
}

// completed passes the end of a container on to whomever it concerns.
func (c *Cluster) completed(app *application, status *protocol.ContainerStatus) {
	at := c.masterOf(status.GetContainerId().Value())
	if at == nil {
		app.completed = append(app.completed, status)
		return
	}
	c.acknowledge([]*protocol.ContainerStatus{status})
	c.masterEnded(at, status.GetExitStatus(), status.GetDiagnostics())
}

func completion(id yarn.ContainerID, exit int32, diagnostics string) *protocol.ContainerStatus {
	return &protocol.ContainerStatus{
		ContainerId: protocol.FromContainerID(id),
		State:       protocol.ContainerState_C_COMPLETE.Enum(),
		ExitStatus:  &exit,
		Diagnostics: &diagnostics,
	}
}

func (c *Cluster) identity(a *allocation) containerIdentity {
	return containerIdentity{
		ID: a.id, Node: a.node.id, User: a.app.user, Key: a.key, Size: a.size,
		Epoch: c.epoch, Expires: time.Now().Add(grantExpiry).UnixMilli(),
	}
}

// handOver gives containers to an attempt. A node's token goes only with the
// first container there.
func (c *Cluster) handOver(at *attempt, allocations []*allocation) (containers []*protocol.Container, tokens []*protocol.NMToken) {
	for _, a := range allocations {
		if !a.live() {
			continue
		}
		nodeID := protocol.FromNodeID(a.node.id)
		containers = append(containers, &protocol.Container{
			Id:                  protocol.FromContainerID(a.id),
			NodeId:              nodeID,
			NodeHttpAddress:     new(a.node.web.address()),
			Resource:            c.types.encode(a.size),
			Priority:            &protocol.Priority{Priority: new(a.key.Priority)},
			AllocationRequestId: new(a.key.ID),
			ExecutionType:       protocol.ExecutionType_GUARANTEED.Enum(),
			ContainerToken:      protocol.FromToken(issue(c, yarn.TokenContainer, a.node.id.String(), c.identity(a))),
		})
		if !a.running && a.expiry == nil {
			a.expiry = c.after(grantExpiry, func() { c.abort(a, exitAborted, expiredUnused) })
		}
		if !at.tokenSent[a.node] {
			if at.tokenSent == nil {
				at.tokenSent = map[*node]bool{}
			}
			at.tokenSent[a.node] = true
			token := issue(c, yarn.TokenNodeManager, a.node.id.String(), nodeIdentity{at.id, a.node.id, c.keys.node})
			tokens = append(tokens, &protocol.NMToken{NodeId: nodeID, Token: protocol.FromToken(token)})
		}
	}
	return containers, tokens
}
