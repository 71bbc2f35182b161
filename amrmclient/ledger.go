package amrmclient

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/yarnkit/yarnkit/yarn"
)

const (
	// abortedCode is YARN's exit code for a container that was taken back rather than run to its end.
	abortedCode = -100
	// dyingTime is ample for a node to hear that it must kill a container.
	dyingTime = time.Minute
)

// ledger keeps track of each container from its grant to its completion.
type ledger struct {
	held map[yarn.ContainerID]*held
	// releasing has each release whose completion has not come, and whether a start may have
	// reached the node. Only those that may have are known to a restarted ResourceManager.
	releasing      map[yarn.ContainerID]bool
	unsentReleases []yarn.ContainerID
	unsentUpdates  map[yarn.ContainerID]struct{}
	// dying has the started containers that the ResourceManager has lately reported as taken back,
	// oldest first. If it restarts before their nodes hear of that, it finds them running.
	dying []dying
	// inherited has every container of an earlier attempt that was heard of, as both its survival
	// and its end are repeated after a failover.
	inherited map[yarn.ContainerID]bool
	// rejoined has the nodes that the ResourceManager has mentioned since it took over, and is
	// nil unless containers are unconfirmed.
	rejoined map[yarn.NodeID]bool
	// takeovers counts those ResourceManagers.
	takeovers int
}

type dying struct {
	id    yarn.ContainerID
	since time.Time
}

type startState int

const (
	notStarted startState = iota
	starting
	started
	startFailed
)

// held is a container whose completion has not been delivered.
type held struct {
	container yarn.Container
	request   *Request // nil for a survivor
	delivered bool
	released  bool
	// dropped is set once it has left the ledger. A queued callback may still remember it.
	dropped bool

	start      startState
	abortStart context.CancelCauseFunc
	// startUnreported is set until the outcome of a start has been delivered. The completion waits for
	// that.
	startUnreported bool
	end             *yarn.ContainerStatus

	// unconfirmed is set from a failover until the container's node has rejoined and reported it.
	unconfirmed bool
	// unlisted is set once the new ResourceManager has said that it does not know the container.
	unlisted bool
	update   *update
}

func newLedger() ledger {
	return ledger{
		held:          map[yarn.ContainerID]*held{},
		releasing:     map[yarn.ContainerID]bool{},
		unsentUpdates: map[yarn.ContainerID]struct{}{},
		inherited:     map[yarn.ContainerID]bool{},
	}
}

func (l *ledger) adopt(container yarn.Container) *held {
	h := &held{container: container, start: started}
	l.held[container.ID], l.inherited[container.ID] = h, true
	return h
}

func (l *ledger) drop(h *held) {
	h.dropped = true
	delete(l.held, h.container.ID)
}

func (l *ledger) sorted() []*held {
	return slices.SortedFunc(maps.Values(l.held), func(a, b *held) int { return a.container.ID.Compare(b.container.ID) })
}

func (h *held) allocation() Allocation {
	a := Allocation{Container: h.container, Request: h.request}
	if h.request != nil {
		a.Value = h.request.value
	}
	return a
}

// ownCompletion is the completion that the client writes for a container that no ResourceManager
// will report.
func (h *held) ownCompletion(cause yarn.ExitCause, diagnostics string) yarn.ContainerStatus {
	if h.released {
		cause = yarn.ExitReleased
	}
	return yarn.ContainerStatus{
		ID:            h.container.ID,
		State:         yarn.ContainerComplete,
		Cause:         cause,
		ExitCode:      abortedCode,
		Diagnostics:   diagnostics,
		Resource:      h.container.Resource,
		ExecutionType: h.container.ExecutionType,
	}
}

// Release gives containers back, and has them killed if they run. Each still gets its completion.
// Containers that have already ended are ignored.
func (c *Client) Release(ids ...yarn.ContainerID) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, id := range ids {
		if h := c.ledger.held[id]; h != nil && h.delivered && !h.released && h.end == nil {
			h.released = true
			c.sendRelease(id, h.start != notStarted)
		}
	}
}

func (c *Client) sendRelease(id yarn.ContainerID, mayRun bool) {
	c.ledger.releasing[id] = mayRun
	c.ledger.unsentReleases = append(c.ledger.unsentReleases, id)
	c.resetBackoff()
}

// takeBack releases a container that the user has not heard of, and never will.
func (c *Client) takeBack(h *held) {
	c.ledger.drop(h)
	if h.end == nil {
		c.sendRelease(h.container.ID, h.start != notStarted)
	}
}

// handOver marks h as the user's, and lists it so that its logs can be found after it ends.
func (c *Client) handOver(h *held) {
	h.delivered = true
	c.list.Granted(h.container)
}

func (c *Client) flushList() {
	if err := c.list.Flush(); err != nil && c.life.Err() == nil {
		c.log.Warn("could not write the container list; the logs of finished containers will be harder to find", "error", err)
	}
}
