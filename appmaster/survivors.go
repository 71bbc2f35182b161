package appmaster

import (
	"context"
	"time"

	"github.com/yarnkit/yarnkit/appmaster/internal/statuspage"
	"github.com/yarnkit/yarnkit/internal/workerlink/pb"
	"github.com/yarnkit/yarnkit/yarn"
)

const (
	// adoptionTimeout is how long a survivor is kept without a pool that takes it.
	adoptionTimeout = time.Minute
	// survivorsKnownAfter is how long after registering the ResourceManager may still be finding survivors.
	survivorsKnownAfter = 40 * time.Second
)

// A survivor is a container of an earlier attempt. YARN does not say what it was for, so until it
// connects, every pool expects it and asks for one container fewer.
type survivor struct {
	m               *Master
	container       yarn.Container
	found, deadline time.Time
	// group is empty until it has said hello.
	group            string
	probed, released bool
}

func (m *Master) onSurvivors(_ context.Context, containers []yarn.Container) {
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, c := range containers {
		m.hosts.saw(c.Node)
		s := &survivor{m: m, container: c, found: time.Now(), deadline: time.Now().Add(adoptionTimeout)}
		m.tenants[c.ID], m.unclaimed[c.ID] = s, s
	}
}

// holdSurvivors keeps survivors from being released until done is called. It is for the time in
// which a pool or gang reads its state, which an outage can make long.
func (m *Master) holdSurvivors() (done func()) {
	m.locked(func() { m.reading++ })
	return func() { m.locked(func() { m.reading-- }) }
}

// expected counts the survivors that may yet join a group.
func (m *Master) expected(name string) (n int) {
	for _, s := range m.unclaimed {
		if s.group == "" || s.group == name {
			n++
		}
	}
	return n
}

func (s *survivor) attached(l *link, hello *pb.Hello) error {
	if s.released {
		return errDismissed
	}
	s.group = hello.Group
	g := s.m.group(s.group)
	if g == nil {
		return errTooEarly
	}
	t, err := g.adopt(s.container)
	if err != nil {
		return err
	}
	if t == nil {
		s.release()
		return errDismissed
	}
	s.m.log.Info("adopted a worker of an earlier attempt", "container", s.container.ID)
	delete(s.m.unclaimed, s.container.ID)
	s.m.tenants[s.container.ID] = t
	return t.attached(l, hello)
}

func (s *survivor) release() {
	s.released = true
	delete(s.m.unclaimed, s.container.ID)
	s.m.rm.Release(s.container.ID)
}

func (s *survivor) tick(now time.Time) {
	if s.m.reading > 0 {
		s.deadline = now.Add(adoptionTimeout)
	}
	switch {
	case s.released:
	case now.After(s.deadline):
		s.release()
	case s.group == "" && !s.probed && now.Sub(s.found) >= slowStart:
		s.probed = s.m.spawn(s.probe)
	}
}

// probe releases a survivor whose node is cut off, so that no pool waits for it any longer.
func (s *survivor) probe() {
	if !s.m.isCutOff(s.container) {
		return
	}
	s.m.locked(func() {
		if s.group == "" && s.m.unclaimed[s.container.ID] == s && !s.m.leaving() {
			s.m.hosts.avoidUnreachable(s.container.Node.Host)
			s.m.noteFailure(FailedError{What: "a container of an earlier attempt", Container: s.container, Err: errSilentNode})
			s.release()
		}
	})
}

func (s *survivor) reported(*link, *pb.Report) {}
func (s *survivor) detached(*link)             {}
func (s *survivor) startingSince() time.Time   { return time.Time{} }
func (s *survivor) ended(yarn.ContainerStatus) { delete(s.m.unclaimed, s.container.ID) }

func (s *survivor) describe() (yarn.Container, statuspage.Worker) {
	return s.container, statuspage.Worker{Group: s.group, State: "of an earlier attempt"}
}
