package simulation

import (
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/yarnkit/yarnkit/amrmclient"
	"github.com/yarnkit/yarnkit/nmclient"
	"github.com/yarnkit/yarnkit/yarn"
)

// A master is one attempt's ApplicationMaster. It has no recovery code, and
// only Run's goroutine touches its books.
type master struct {
	*world
	rm   *amrmclient.Client
	nm   *nmclient.Client
	kill context.CancelFunc

	orders      []*order
	stories     map[yarn.ContainerID]*story
	blacklisted map[string]bool
	unanswered  int // stops and status queries
	quietChecks int
	finished    bool
}

// runAttempt runs the current attempt, and reports whether another follows.
func runAttempt(ctx context.Context, w *world) bool {
	attempt := w.cluster.CurrentAttempt(w.t, w.app)
	m := &master{world: w, stories: map[yarn.ContainerID]*story{}, blacklisted: map[string]bool{}}
	life, kill := context.WithCancel(ctx)
	defer kill()
	m.kill = kill

	var err error
	m.rm, err = amrmclient.New(attempt.Config, m, amrmclient.Options{
		Credentials: attempt.Credentials, Dial: w.cluster.Dial, Logger: w.logger(), Trace: w.trace,
		OnRejected:  m.onRejected,
		OnSurvivors: func(_ context.Context, late []yarn.Container) { m.adopt("late survivor", late) },
		OnMissed:    m.onMissed,
	})
	if !w.check(err == nil, "amrmclient.New: %v", err) {
		return false
	}
	defer m.rm.Close()
	if m.nm, err = nmclient.New(m.rm, m, nmclient.Options{}); !w.check(err == nil, "nmclient.New: %v", err) {
		return false
	}
	defer m.nm.Close()

	err = m.live(life)
	w.note("attempt %d ended: %v", attempt.ID.Seq, err)
	switch {
	case w.crashes.Load() >= attempt.ID.Seq:
		return w.check(err != nil, "Run returned nil, although its attempt had been ended")
	case errors.Is(err, amrmclient.ErrSurvivorsLost):
		w.reach("survivors lost")
		w.crash()
		return w.check(w.keep, "ErrSurvivorsLost, although no containers are kept")
	}
	w.check(err == nil && m.finished, "attempt %d ended with: %v", attempt.ID.Seq, err)
	return false
}

func (m *master) live(ctx context.Context) error {
	registration, err := m.rm.Register(ctx, amrmclient.RegisterOptions{})
	if err != nil {
		return err
	}
	m.note("attempt %d registered", m.rm.Attempt().Seq)
	m.adopt("survivor", registration.Survivors)
	m.master.Store(m)
	m.later(time.Second, m.tick)
	return m.rm.Run(ctx)
}

func (m *master) later(d time.Duration, f func(context.Context)) {
	time.AfterFunc(d, func() { m.rm.Post(f) })
}

// An order is a request, and what has come of it.
type order struct {
	number              int
	spec                amrmclient.RequestSpec
	request             *amrmclient.Request
	delivered, rejected int
	cancelled           bool
}

func (o *order) open() bool { return !o.cancelled && o.delivered+o.rejected < o.spec.Count }

func (m *master) request(d dice) {
	o := &order{number: len(m.orders)}
	o.spec = amrmclient.RequestSpec{
		Count: pick(d, 1, 1, 2, 3, 6), Priority: pick[int32](d, 0, 0, 1), Value: o,
		Resource: yarn.Resource{MemoryMB: pick[int64](d, 1024, 1024, 1500, 3072)},
	}
	unlabelled := m.cluster.Nodes()[:5]
	switch d.IntN(12) {
	case 0:
		o.spec.Partition = "gpu"
	case 1:
		o.spec.Partition = pick[yarn.Partition](d, "gpu", "forbidden")
	case 2, 3:
		o.spec.Hosts, o.spec.StrictLocality = []string{pick(d, unlabelled...).Host, pick(d, unlabelled...).Host}, d.chance(50)
	case 4:
		o.spec.Racks, o.spec.StrictLocality = []string{"/east"}, d.chance(50)
	}
	var err error
	o.request, err = m.rm.Request(o.spec)
	m.note("request %d: %d x %d MB, priority %d, partition %q, on %v%v strict=%t: %v", o.number, o.spec.Count,
		o.spec.Resource.MemoryMB, o.spec.Priority, o.spec.Partition, o.spec.Hosts, o.spec.Racks, o.spec.StrictLocality, err)
	if err == nil {
		m.orders = append(m.orders, o)
		return
	}
	m.check(m.superseded() || m.hopeless(o), "a good request was refused: %v", err)
}

// superseded reports whether the ResourceManager has ended this attempt.
func (m *master) superseded() bool { return m.crashes.Load() >= m.rm.Attempt().Seq }

// hopeless reports whether the cluster can never serve an order.
func (m *master) hopeless(o *order) bool {
	alive := func(host string) bool { return !m.marked(m.lost, host) }
	return o.spec.Partition == "forbidden" ||
		o.spec.StrictLocality && len(o.spec.Hosts) > 0 && !slices.ContainsFunc(o.spec.Hosts, alive)
}

func (m *master) cancel(d dice) {
	if len(m.orders) > 0 {
		m.withdraw(pick(d, m.orders[max(0, len(m.orders)-3):]...))
	}
}

func (m *master) withdraw(o *order) {
	m.note("cancel request %d", o.number)
	if o.open() {
		m.reach("cancel")
	}
	o.request.Cancel()
	o.cancelled = true
}

// unfinished lists the containers that have had no completion, oldest first.
func (m *master) unfinished() (stories []*story) {
	for _, id := range slices.SortedFunc(maps.Keys(m.stories), yarn.ContainerID.Compare) {
		if !m.stories[id].completed {
			stories = append(stories, m.stories[id])
		}
	}
	return stories
}

func (m *master) release(d dice) {
	if stories := m.unfinished(); len(stories) > 0 {
		m.giveBack(pick(d, stories...))
	}
}

func (m *master) giveBack(s *story) {
	m.note("release %v", s.ID)
	s.released = true
	m.rm.Release(s.ID)
}

func (m *master) stop(d dice) {
	if stories := m.unfinished(); len(stories) > 0 {
		s := pick(d, stories...)
		m.note("stop %v", s.ID)
		s.stopped = true
		m.unanswered++
		m.nm.StopAsync(s.Container)
	}
}

func (m *master) askStatus(d dice) {
	if stories := m.unfinished(); len(stories) > 0 {
		m.unanswered++
		m.nm.StatusAsync(pick(d, stories...).Container)
	}
}

func (m *master) toggleBlacklist(d dice) {
	host := pick(d, m.cluster.Nodes()...).Host
	m.setBlacklisted(host, !m.blacklisted[host])
}

func (m *master) setBlacklisted(host string, listed bool) {
	m.note("blacklist %s: %t", host, listed)
	var err error
	if listed {
		m.blacklisted[host], err = true, m.rm.Blacklist(host)
	} else {
		delete(m.blacklisted, host)
		err = m.rm.Unblacklist(host)
	}
	m.check(err == nil || m.superseded(), "changing the blacklist: %v", err)
}

// dawdle is a slow callback, behind which news piles up.
func (m *master) dawdle(d dice) { time.Sleep(d.upTo(10 * time.Second)) }
