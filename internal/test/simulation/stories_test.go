package simulation

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/yarnkit/yarnkit/amrmclient"
	"github.com/yarnkit/yarnkit/nmclient"
	"github.com/yarnkit/yarnkit/yarn"
)

// A story is what the callbacks have said of one container, and what was done to it.
type story struct {
	yarn.Container
	order *order // nil for a survivor

	starting, started, startFailed bool
	released, stopped              bool
	completed                      bool
}

func (m *master) begin(c yarn.Container, o *order) *story {
	m.check(m.stories[c.ID] == nil, "%v was delivered twice", c.ID)
	m.stories[c.ID] = &story{Container: c, order: o}
	return m.stories[c.ID]
}

func (m *master) adopt(kind string, survivors []yarn.Container) {
	for _, c := range survivors {
		m.note("%s %v", kind, c.ID)
		m.reach(kind)
		m.check(m.keep && c.ID.Attempt != m.rm.Attempt(), "%v is no survivor", c.ID)
		m.begin(c, nil).started = true
	}
}

func (m *master) onMissed(_ context.Context, statuses []yarn.ContainerStatus) {
	for _, status := range statuses {
		m.note("missed %v: %v", status.ID, status.Cause)
		m.check(m.stories[status.ID] == nil, "%v was reported as missed, and also in another way", status.ID)
		m.stories[status.ID] = &story{completed: true}
	}
}

func (m *master) OnContainersAllocated(_ context.Context, allocations []amrmclient.Allocation) {
	m.check(len(allocations) > 0, "an empty list of allocations")
	for i, a := range allocations {
		o := a.Value.(*order)
		m.note("allocated %v on %s for request %d", a.Container.ID, a.Container.Node.Host, o.number)
		m.check(a.Request == o.request && o.open(), "request %d got a container that it no longer wanted", o.number)
		o.delivered++
		m.checkPlacement(o.spec, a.Container)

		s, d := m.begin(a.Container, o), roll(m.seed, "grant"+a.Container.ID.String())
		switch {
		case d.chance(8):
			m.giveBack(s)
		case i == 0 && d.chance(70): // one at most, or calls would race
			m.start(s)
		default:
			m.later(d.upTo(pick(d, time.Millisecond, time.Millisecond, 10*time.Second)), func(context.Context) { m.start(s) })
		}
	}
}

func (m *master) checkPlacement(spec amrmclient.RequestSpec, c yarn.Container) {
	index := slices.Index(m.cluster.Nodes(), c.Node)
	rounded := (spec.Resource.MemoryMB + 1023) / 1024 * 1024
	m.check(c.Resource.MemoryMB == rounded, "%v has %v, not %d MB", c.ID, c.Resource, rounded)
	m.check((index == 5) == (spec.Partition == "gpu"), "%v is in the wrong partition", c.ID)
	m.check(!m.blacklisted[c.Node.Host], "%v is on a blacklisted host", c.ID)
	m.check(!spec.StrictLocality || slices.Contains(spec.Hosts, c.Node.Host) || len(spec.Racks) > 0 && index < 3,
		"%v is not where its request insisted", c.ID)
}

func (m *master) start(s *story) {
	err := m.nm.StartAsync(s.Container, yarn.Launch{Args: []string{"./worker"}})
	m.note("start %v: %v", s.ID, err)
	s.starting = err == nil
	m.check((err != nil) == s.completed || m.superseded(), "starting %v, whose completion is %t, gave: %v", s.ID, s.completed, err)
}

func (m *master) OnContainerStarted(_ context.Context, started nmclient.Started) {
	m.note("started %v", started.Container.ID)
	m.resolveStart(started.Container.ID).started = true
}

func (m *master) OnContainerError(_ context.Context, err *nmclient.Error) {
	m.note("error: %v", err)
	if err.Op == nmclient.OpStart {
		m.resolveStart(err.Container.ID).startFailed = true
		// Only a failure to ask for its status excuses giving up on a start whose reply was lost.
		text := err.Error()
		m.check(!strings.Contains(text, "Attempt to relaunch") || strings.Contains(text, "getContainerStatuses") || m.superseded(),
			"%v was started, and is reported as failed: %v", err.Container.ID, err)
		return
	}
	m.answered()
}

func (m *master) resolveStart(id yarn.ContainerID) *story {
	s := m.stories[id]
	m.check(s.starting && !s.completed, "the outcome of starting %v came twice, unasked, or after its completion", id)
	s.starting = false
	return s
}

func (m *master) OnContainerStopped(context.Context, nmclient.Stopped) { m.answered() }
func (m *master) OnContainerStatus(context.Context, nmclient.Status)   { m.answered() }

func (m *master) answered() {
	m.unanswered--
	m.check(m.unanswered >= 0, "a stop or a status query was answered twice")
}

func (m *master) OnContainersCompleted(_ context.Context, completions []amrmclient.Completion) {
	m.check(len(completions) > 0, "an empty list of completions")
	for _, c := range completions {
		id := c.Container.ID
		m.note("completed %v: %v (%d)", id, c.Status.Cause, c.Status.ExitCode)
		s := m.stories[id]
		if !m.check(s != nil && !s.completed, "%v completed twice, or was never delivered", id) {
			continue
		}
		s.completed = true
		m.check(!s.starting, "%v completed before the outcome of its start", id)
		o, _ := c.Value.(*order)
		m.check(o == s.order && c.Status.ID == id, "%v completed under another's name", id)
		m.checkCause(s, c.Status)
	}
}

// checkCause compares a completion with what really happened.
func (m *master) checkCause(s *story, status yarn.ContainerStatus) {
	truth, ran := m.runOf(s.ID)
	situation, possible := "", false
	switch status.Cause {
	case yarn.ExitSucceeded:
		situation, possible = "succeeded", truth.ended && !truth.cut && truth.exit == 0
	case yarn.ExitFailed:
		situation, possible = "failed", truth.ended && !truth.cut && truth.exit == status.ExitCode
	case yarn.ExitReleased: // a survivor may have been released by its own attempt
		situation, possible = "released", s.released || s.order == nil
	case yarn.ExitStopped:
		situation, possible = "stopped", s.stopped || s.order == nil
	case yarn.ExitPreempted:
		situation, possible = "preempted", true
	case yarn.ExitNodeLost:
		situation, possible = "node lost", m.marked(m.disturbed, s.Node.Host)
	case yarn.ExitStartFailed:
		situation, possible = "start failed", s.startFailed
	case yarn.ExitAborted: // forgotten, or killed by a ResourceManager that restarted before it could say why
		situation, possible = "forgotten", !ran || truth.cut || status.ExitCode == -106
	}
	m.reach(situation)
	m.check(possible || m.superseded(), "%v did not end as reported (%v: %s); it really did %+v", s.ID, status.Cause, status.Diagnostics, truth)
}

func (m *master) onRejected(_ context.Context, r amrmclient.Rejection) {
	o := r.Value.(*order)
	m.note("rejected %d of request %d: %v", r.Count, o.number, r.Err)
	m.reach("rejection")
	o.rejected += r.Count
	m.check(m.hopeless(o), "request %d was good, and was rejected: %v", o.number, r.Err)
	m.check(o.delivered+o.rejected <= o.spec.Count, "request %d lost more than it asked for", o.number)
}
