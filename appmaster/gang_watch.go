package appmaster

import (
	"fmt"
	"slices"
	"time"

	"github.com/yarnkit/yarnkit/yarn"
)

// watchInterval spaces the questions to each of a generation's nodes.
const watchInterval = 5 * time.Second

// A nodeWatch is what a generation knows of one of its nodes. Master.mu guards it.
type nodeWatch struct {
	probing bool
	probed  time.Time
	// misses counts the questions in a row that got no answer, and missed is when the last one failed.
	misses int
	missed time.Time
}

// cutOff reports whether the node has now been silent for long enough to be given up.
func (n *nodeWatch) cutOff() bool { return n.misses >= 2 }

// lately reports whether the node was silent so recently that it explains a failure.
func (n *nodeWatch) lately(now time.Time) bool { return now.Sub(n.missed) < time.Minute }

func (g *gang) tick(now time.Time) {
	gen := g.current
	if gen == nil || gen.number == 0 || gen.first != nil || gen.stopping {
		return
	}
	gen.watchNodes(now)

	// The gang keeps the StartTimeout. Its members cannot: one that has exited with 0 gets no more ticks.
	limit := g.options.StartTimeout
	if gen.joined == 0 || now.Sub(gen.launched) < limit {
		return
	}
	if i := slices.IndexFunc(gen.members, func(m *member) bool { return m.address == "" }); i >= 0 {
		late := gen.members[i]
		late.failure = &FailedError{Container: late.container, Err: timeoutError(fmt.Sprintf("it did not join within %v", limit))}
		late.fail()
	}
}

// watchNodes asks each node about one of its members. Nothing else would notice that a node has
// been cut off, where the members are programs that do not call worker.Join.
func (gen *generation) watchNodes(now time.Time) {
	master := gen.gang.m
	for _, m := range gen.members {
		n := gen.nodes[m.container.Node]
		if m.status != nil || n.probing || now.Sub(n.probed) < watchInterval {
			continue
		}
		n.probing = master.spawn(func() {
			silent := master.isCutOff(m.container)
			master.locked(func() { gen.heardOf(m.container.Node, silent) })
		})
	}
}

func (gen *generation) heardOf(node yarn.NodeID, silent bool) {
	n := gen.nodes[node]
	if n.probing, n.probed = false, time.Now(); !silent || gen.gang.m.leaving() {
		n.misses = 0
		return
	}
	n.misses, n.missed = n.misses+1, n.probed
	for _, m := range gen.members {
		// A member whose stream is open is alive, whatever has become of its NodeManager.
		if n.cutOff() && m.container.Node == node && m.status == nil && (m.link == nil || m.concluded) {
			m.fail()
		}
	}
}

// blameSilentNodes makes a member on a node that fell silent the cause of the generation's end, and
// reports whether there was one. Its peers may well have noticed first, and failed.
func (gen *generation) blameSilentNodes(now time.Time) (found bool) {
	for _, m := range gen.members {
		if n := gen.nodes[m.container.Node]; n != nil && n.lately(now) && !m.succeeded {
			gen.gang.m.hosts.avoidUnreachable(m.container.Node.Host)
			if !found && !gen.unlucky {
				gen.first, m.failure = m, &FailedError{Container: m.container, Err: errSilentNode}
			}
			found = true
		}
	}
	return found
}
