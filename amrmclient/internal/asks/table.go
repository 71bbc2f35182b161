// Package asks is the request table: it turns what an ApplicationMaster wants into the absolute
// counts that a ResourceManager keeps, and matches grants back to who wanted them. It does no I/O,
// reads no clock, and is not safe for concurrent use.
//
// A ResourceManager holds one count for each (priority, allocation id, place), and overwrites it
// with each ask. Size, partition and execution type are not in its key, so the table gives each
// shape an id of its own. Like requests share the id, as a scheduler serves one id at a time.
package asks

import (
	"slices"
	"strings"

	"github.com/yarnkit/yarnkit/protocol"
	"github.com/yarnkit/yarnkit/yarn"
)

// anywhere is the place whose count is the true total.
const anywhere = "*"

// Shape is what requests must have in common to share an id.
type Shape struct {
	Priority         int32
	Resource         yarn.Resource
	Partition        yarn.Partition
	Execution        yarn.ExecutionType
	EnforceExecution bool
	Strict           bool
}

// Spec describes wanted containers.
type Spec struct {
	Shape
	// Hosts and Racks are the places that were asked for, and HostRacks the racks of those hosts.
	Hosts, Racks, HostRacks []string
	// RackHosts are the hosts in Racks. The Capacity Scheduler never serves a strict ask for a rack
	// alone: passing over it takes back the very count that its locality delay waits on.
	RackHosts []string
	// Tags or a Constraint make this a scheduling request, which has no places.
	Tags       []string
	Constraint *protocol.PlacementConstraint
}

func (s *Spec) scheduling() bool { return len(s.Tags) > 0 || s.Constraint != nil }

// Entry is a number of containers that one owner still wants.
type Entry[Owner any] struct {
	Owner  Owner
	wanted int
	group  *group[Owner]
	seats  []seat[Owner]
}

// Wanted returns how many of the entry's containers have not been granted or removed.
func (e *Entry[Owner]) Wanted() int { return e.wanted }

// seat is an entry's position in the line for one place. With container/list, each would be an
// allocation of its own, and they are most of a large table.
type seat[Owner any] struct {
	entry         *Entry[Owner]
	place         *place[Owner]
	ahead, behind *seat[Owner]
}

// place is one count on the ResourceManager, and the entries behind it, oldest first.
type place[Owner any] struct {
	name        string
	relax       bool
	wanted      int
	front, back *seat[Owner]
	changed     bool
}

type groupKey struct {
	Shape
	// Requests without places are kept apart, or they would sit out the others' locality delay.
	placed bool
	// Strict racks get a group for each set, so that a grant matches without knowing its rack.
	strictPlaces string
}

// group is everything under one allocation id.
type group[Owner any] struct {
	id     int64
	key    groupKey
	spec   Spec
	total  *place[Owner]
	places map[string]*place[Owner]

	changed       bool
	changedPlaces []*place[Owner]
	// known is set once the ResourceManager has accepted a count for the group.
	known bool
	// overwritten is the number of the last batch that replaced a known count.
	overwritten int
	// refused groups have no entries left, and only wait to have their count cleared.
	refused bool
}

// Table holds all that is still wanted. The zero value is empty and ready.
type Table[Owner any] struct {
	lastID int64
	byID   map[int64]*group[Owner]
	byKey  map[groupKey]*group[Owner]

	changed []*group[Owner]
	// inFlight is the batch that awaits Accept, Refuse or Restore, and batches numbers it.
	inFlight []sentGroup[Owner]
	batches  int
	// batchLimit, if not zero, caps the groups in a batch while a refused one is searched for.
	batchLimit int
}

// Add records that owner wants count more containers.
func (t *Table[Owner]) Add(spec Spec, count int, owner Owner) *Entry[Owner] {
	g := t.groupFor(spec)
	e := &Entry[Owner]{Owner: owner, group: g}
	// The lines point into seats, so it must never grow.
	e.seats = make([]seat[Owner], 0, 1+len(spec.Hosts)+len(spec.Racks)+len(spec.HostRacks)+len(spec.RackHosts))
	e.join(g.total)
	// relax_locality belongs to the level that is fallen back to. Named racks go first, and so win.
	for _, names := range [][]string{spec.Hosts, spec.RackHosts, spec.Racks} {
		for _, name := range names {
			e.join(g.place(name, true))
		}
	}
	for _, name := range spec.HostRacks {
		e.join(g.place(name, !spec.Strict))
	}
	e.adjust(count)
	t.markChanged(g)
	return e
}

// Remove stops wanting the rest of e.
func (t *Table[Owner]) Remove(e *Entry[Owner]) {
	if e.wanted > 0 {
		e.adjust(-e.wanted)
		t.markChanged(e.group)
	}
}

// Match retires one container for a grant, and returns the entry that it serves best: one that
// names the host, else the rack, else the oldest. It returns nil for a grant that nobody wants.
func (t *Table[Owner]) Match(id int64, host, rack string) *Entry[Owner] {
	g := t.byID[id]
	if g == nil {
		return nil
	}
	e := g.places[host].first()
	if e == nil && (!g.key.Strict || g.key.strictPlaces != "") {
		if e = g.places[rack].first(); e == nil {
			e = g.total.first()
		}
	}
	if e != nil {
		e.adjust(-1)
	}
	switch {
	case g.spec.scheduling():
		t.forgetIfDone(g)
	// The ResourceManager has lowered its total too. Sending ours again would race with its next
	// grants and bring surplus, so that is done only where the two may differ.
	case e == nil || g.key.placed || g.total.wanted == 0 || g.overwritten == t.batches:
		g.markChanged(g.places[host])
		g.markChanged(g.places[rack])
		t.markChanged(g)
	}
	return e
}

// Reject retires up to count containers of a scheduling request that could not be placed. It
// returns the entry and how many it lost.
func (t *Table[Owner]) Reject(id int64, count int) (*Entry[Owner], int) {
	g := t.byID[id]
	if g == nil || g.total.wanted == 0 || count <= 0 {
		return nil, 0
	}
	e := g.total.first()
	count = min(count, e.wanted)
	e.adjust(-count)
	t.forgetIfDone(g)
	return e, count
}

func (t *Table[Owner]) groupFor(spec Spec) *group[Owner] {
	key := groupKey{Shape: spec.Shape, placed: len(spec.Hosts)+len(spec.Racks) > 0}
	if spec.Strict && len(spec.Racks) > 0 {
		key.strictPlaces = strings.Join(slices.Concat(spec.Hosts, spec.Racks), "\x00")
	}
	// The placement processor adds each count that it is sent, where the scheduler overwrites.
	// Sending each scheduling request once, under its own id, means the same to both.
	if g := t.byKey[key]; g != nil && !spec.scheduling() {
		return g
	}
	if t.byID == nil {
		t.byID, t.byKey = map[int64]*group[Owner]{}, map[groupKey]*group[Owner]{}
	}
	t.lastID++
	g := &group[Owner]{id: t.lastID, key: key, spec: spec, total: &place[Owner]{name: anywhere, relax: !spec.Strict}}
	t.byID[g.id] = g
	if !spec.scheduling() {
		t.byKey[key] = g
	}
	return g
}

func (t *Table[Owner]) markChanged(g *group[Owner]) {
	if !g.changed {
		g.changed = true
		t.changed = append(t.changed, g)
	}
}

func (t *Table[Owner]) forgetIfDone(g *group[Owner]) {
	if g.total.wanted == 0 && !g.changed {
		t.unshare(g)
		delete(t.byID, g.id)
	}
}

// unshare keeps later requests out of g.
func (t *Table[Owner]) unshare(g *group[Owner]) {
	if t.byKey[g.key] == g {
		delete(t.byKey, g.key)
	}
}

func (g *group[Owner]) place(name string, relax bool) *place[Owner] {
	p := g.places[name]
	if p == nil {
		if g.places == nil {
			g.places = map[string]*place[Owner]{}
		}
		p = &place[Owner]{name: name, relax: relax}
		g.places[name] = p
	}
	return p
}

func (p *place[Owner]) first() *Entry[Owner] {
	if p == nil || p.front == nil {
		return nil
	}
	return p.front.entry
}

func (g *group[Owner]) markChanged(p *place[Owner]) {
	if p != nil && p != g.total && !p.changed {
		p.changed = true
		g.changedPlaces = append(g.changedPlaces, p)
	}
}

// join puts e at the end of p's line, unless it has just joined it under a repeated name.
func (e *Entry[Owner]) join(p *place[Owner]) {
	if p.back != nil && p.back.entry == e {
		return
	}
	e.seats = append(e.seats, seat[Owner]{entry: e, place: p, ahead: p.back})
	s := &e.seats[len(e.seats)-1]
	if p.back == nil {
		p.front = s
	} else {
		p.back.behind = s
	}
	p.back = s
}

func (s *seat[Owner]) leave() {
	if s.ahead == nil {
		s.place.front = s.behind
	} else {
		s.ahead.behind = s.behind
	}
	if s.behind == nil {
		s.place.back = s.ahead
	} else {
		s.behind.ahead = s.ahead
	}
}

func (e *Entry[Owner]) adjust(by int) {
	e.wanted += by
	for _, s := range e.seats {
		s.place.wanted += by
		e.group.markChanged(s.place)
		if e.wanted == 0 {
			s.leave()
		}
	}
	if e.wanted == 0 {
		e.seats = nil
	}
}
