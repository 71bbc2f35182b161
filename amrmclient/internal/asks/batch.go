package asks

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"github.com/yarnkit/yarnkit/internal/wire/convert"
	"github.com/yarnkit/yarnkit/protocol"
	"github.com/yarnkit/yarnkit/yarn"
)

type sentGroup[Owner any] struct {
	*group[Owner]
	sentPlaces []*place[Owner]
}

// Failure is an entry whose shape the ResourceManager refuses, and how much of it was still wanted.
type Failure[Owner any] struct {
	Owner Owner
	Count int
}

// Changed reports whether Take has anything to send.
func (t *Table[Owner]) Changed() bool { return len(t.changed) > 0 }

// Take adds what has changed to call. Exactly one of Accept, Refuse and Restore must follow
// before the next Take.
func (t *Table[Owner]) Take(call *protocol.AllocateRequest) {
	t.batches++
	n := len(t.changed)
	if t.batchLimit > 0 {
		n = min(n, t.batchLimit)
	}
	for _, g := range t.changed[:n] {
		if g.known {
			g.overwritten = t.batches
		}
		t.inFlight = append(t.inFlight, sentGroup[Owner]{g, g.changedPlaces})
		g.write(call)
	}
	t.changed = slices.Delete(t.changed, 0, n)
}

// Accept records that the ResourceManager applied the batch.
func (t *Table[Owner]) Accept() {
	for _, sent := range t.inFlight {
		sent.known = true
		for _, p := range sent.sentPlaces {
			if p.wanted == 0 && !p.changed {
				delete(sent.places, p.name)
			}
		}
		t.forgetIfDone(sent.group)
	}
	t.inFlight = nil
	if !t.Changed() {
		t.batchLimit = 0
	}
}

// Refuse records that the ResourceManager refused the call, which it does as a whole for one bad
// ask. The next batches are halved until one shape stands alone; then its entries fail.
func (t *Table[Owner]) Refuse() []Failure[Owner] {
	batch := t.inFlight
	t.inFlight = nil
	if len(batch) == 1 {
		t.batchLimit = 0
		return t.fail(batch[0].group)
	}
	t.batchLimit = (len(batch) + 1) / 2
	for _, sent := range batch {
		for _, p := range sent.sentPlaces {
			sent.markChanged(p)
		}
		t.markChanged(sent.group)
	}
	return nil
}

func (t *Table[Owner]) fail(g *group[Owner]) []Failure[Owner] {
	var failures []Failure[Owner]
	for e := g.total.first(); e != nil; e = g.total.first() {
		failures = append(failures, Failure[Owner]{Owner: e.Owner, Count: e.wanted})
		e.adjust(-e.wanted)
	}
	t.unshare(g)
	t.changed = slices.DeleteFunc(t.changed, func(other *group[Owner]) bool { return other == g })
	g.changed = false
	// A count accepted before the limits fell must still be cleared, and a zero is validated like
	// any ask. So it goes out once more, in a shape that every queue allows.
	if g.known && !g.refused && !g.spec.scheduling() {
		g.refused = true
		g.spec.Resource, g.spec.Partition = yarn.Resource{}, yarn.DefaultPartition
		t.markChanged(g)
	}
	t.forgetIfDone(g)
	return failures
}

// Restore queues everything that is wanted, for a ResourceManager that has forgotten it all.
func (t *Table[Owner]) Restore() {
	t.inFlight, t.changed, t.batchLimit = nil, nil, 0
	for _, g := range t.groups() {
		g.known, g.changed, g.changedPlaces = false, false, nil
		maps.DeleteFunc(g.places, func(_ string, p *place[Owner]) bool {
			p.changed = false
			return p.wanted == 0
		})
		t.forgetIfDone(g)
		if g.total.wanted > 0 {
			t.resend(g)
		}
	}
}

// Repeat queues every count again, as the ResourceManager may have spent one on a grant that it
// never handed out.
func (t *Table[Owner]) Repeat() {
	for _, g := range t.groups() {
		if !g.spec.scheduling() {
			t.resend(g)
		}
	}
}

func (t *Table[Owner]) resend(g *group[Owner]) {
	for _, name := range slices.Sorted(maps.Keys(g.places)) {
		g.markChanged(g.places[name])
	}
	t.markChanged(g)
}

func (t *Table[Owner]) groups() []*group[Owner] {
	return slices.SortedFunc(maps.Values(t.byID), func(a, b *group[Owner]) int {
		return cmp.Or(cmp.Compare(a.spec.Priority, b.spec.Priority), cmp.Compare(a.id, b.id))
	})
}

func (g *group[Owner]) write(call *protocol.AllocateRequest) {
	changedPlaces := g.changedPlaces
	g.changed, g.changedPlaces = false, nil

	// A ResourceManager dereferences the priority and the execution type without looking.
	priority := &protocol.Priority{Priority: &g.spec.Priority}
	size := protocol.FromResource(g.spec.Resource)
	execution := &protocol.ExecutionTypeRequest{
		ExecutionType:        convert.FromExecutionType(g.spec.Execution),
		EnforceExecutionType: &g.spec.EnforceExecution,
	}
	if g.spec.scheduling() {
		call.SchedulingRequests = append(call.SchedulingRequests, &protocol.SchedulingRequest{
			AllocationRequestId: &g.id,
			Priority:            priority,
			ExecutionType:       execution,
			AllocationTags:      g.spec.Tags,
			ResourceSizing:      &protocol.ResourceSizing{NumAllocations: g.total.count(), Resources: size},
			PlacementConstraint: g.spec.Constraint,
		})
		return
	}
	for _, p := range append([]*place[Owner]{g.total}, changedPlaces...) {
		p.changed = false
		ask := &protocol.ResourceRequest{
			AllocationRequestId:  &g.id,
			Priority:             priority,
			ResourceName:         &p.name,
			Capability:           size,
			NumContainers:        p.count(),
			RelaxLocality:        &p.relax,
			ExecutionTypeRequest: execution,
		}
		// Only the total may carry a label, and an absent one inherits where an empty one does not.
		if p == g.total && g.spec.Partition != "" {
			ask.NodeLabelExpression = new(g.spec.Partition.Label())
		}
		call.Ask = append(call.Ask, ask)
	}
}

func (p *place[Owner]) count() *int32 { return new(int32(min(p.wanted, math.MaxInt32))) }
