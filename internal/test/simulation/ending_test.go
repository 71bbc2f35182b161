package simulation

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/yarnkit/yarnkit/amrmclient"
	"github.com/yarnkit/yarnkit/yarn"
)

// tick brings the application to its end once the faults have healed. It
// finishes when nothing has been outstanding for a few heartbeats.
func (m *master) tick(ctx context.Context) {
	const quietEnough = 3
	if m.calm.Load() && !m.superseded() {
		m.windDown()
		outstanding := m.outstanding()
		if m.quietChecks++; len(outstanding) > 0 {
			m.quietChecks = 0
		}
		if m.quietChecks == quietEnough || time.Since(m.world.start) > deadline {
			m.check(len(outstanding) == 0, "at the deadline: %s", strings.Join(outstanding, "; "))
			m.finish(ctx)
			return
		}
	}
	m.later(time.Second, m.tick)
}

// windDown gives up what would never end, and lifts the blacklist once the
// ResourceManager is seen to have it right.
func (m *master) windDown() {
	for _, o := range m.orders {
		if o.open() && m.hopeless(o) && o.spec.Partition != "forbidden" {
			m.withdraw(o)
		}
	}
	for _, s := range m.unfinished() {
		if s.started && !s.released && m.endless(s.ID) {
			m.giveBack(s)
		}
	}
	if hosts := slices.Sorted(maps.Keys(m.blacklisted)); slices.Equal(hosts, m.cluster.Blacklisted(m.app)) {
		for _, host := range hosts {
			m.setBlacklisted(host, false)
		}
	}
}

func (m *master) outstanding() (items []string) {
	add := func(format string, args ...any) { items = append(items, fmt.Sprintf(format, args...)) }
	for _, o := range m.orders {
		if o.open() || o.request.Pending() != 0 {
			add("request %d has %d of %d, and says that %d are pending", o.number, o.delivered, o.spec.Count, o.request.Pending())
		}
	}
	for _, s := range m.unfinished() {
		add("%v has had no completion", s.ID)
	}
	for _, c := range m.cluster.Held(m.app) {
		add("%v is still held", c.ID)
	}
	for _, id := range m.running() {
		add("%v still runs", id)
	}
	for _, ask := range m.cluster.Pending(m.app) {
		add("still asked for: %+v", ask)
	}
	if theirs := m.cluster.Blacklisted(m.app); len(theirs)+len(m.blacklisted) > 0 {
		add("the blacklist is %v, and should be %v", theirs, m.blacklisted)
	}
	if m.unanswered > 0 {
		add("%d stops or status queries have had no answer", m.unanswered)
	}
	return items
}

// finish unregisters through a last few faults.
func (m *master) finish(ctx context.Context) {
	d := roll(m.seed, "finish")
	if d.chance(40) {
		m.spoil(d, "finishApplicationMaster")
	}
	if d.chance(30) {
		time.AfterFunc(d.upTo(100*time.Millisecond), func() { m.restartManager(d) })
	}
	err := m.rm.Unregister(ctx, amrmclient.Result{Status: yarn.FinalSucceeded})
	m.finished = m.check(err == nil, "Unregister: %v", err)
}
