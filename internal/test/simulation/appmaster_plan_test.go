package simulation

import (
	"context"
	"io"
	"slices"
	"sync"
	"time"

	"github.com/yarnkit/yarnkit/yarn"
	"github.com/yarnkit/yarnkit/yarntest"
)

// A plan is the job and the faults that a seed stands for.
type plan struct {
	keep bool
	// deaf workers never hear that their containers are killed, as if the NodeManagers were dead.
	deaf    bool
	tries   int
	faults  []fault
	badHost string
	// downloads says that containers fail to start during an outage of the file system.
	downloads bool

	tasks       []task
	workers     int
	taskTimeout time.Duration
	// heavy has results that are far more than an ApplicationMaster may hold.
	heavy bool

	gangSize int
	// joins says that the members call worker.Join, and failsFirst that RunGang must be called twice.
	joins, failsFirst bool
}

type fault struct {
	Kind         string
	After, Lasts time.Duration
}

// Only the costly faults may cost a task or a gang a try.
var (
	freeFaults   = []string{"crash the master", "stop storage", "freeze storage", "lose an answer of storage", "preempt", "lose a node", "cut a node off", "restart the manager"}
	costlyFaults = []string{"kill a container", "freeze a connection", "break a connection"}
)

func newPlan(seed uint64) plan {
	d := roll(seed, "plan")
	p := plan{keep: d.chance(70), deaf: d.chance(10), tries: pick(d, 1, 2, 3), heavy: seed%200 == 50}
	hasPool := p.heavy || d.chance(70)
	if hasPool {
		p.planPool(d)
	}
	if !hasPool || d.chance(10) {
		p.gangSize, p.joins, p.failsFirst = pick(d, 1, 2, 3), d.chance(50), d.chance(15)
	} else if p.tries > 1 && d.chance(20) {
		p.badHost = "node1"
	}

	// No good task may fail, so there are fewer costly faults than tries. A bad host may use up
	// all but the last try by itself.
	costly, nodesLeft := p.tries-1, 2
	if p.badHost != "" {
		costly, nodesLeft = 0, 1
	}
	for range pick(d, 1, 2, 3, 4, 5) {
		f := fault{Kind: pick(d, freeFaults...), After: d.upTo(5 * time.Second), Lasts: d.upTo(pick(d, 5*time.Second, 15*time.Second, 45*time.Second))}
		switch {
		case costly > 0 && d.chance(30):
			f.Kind, costly = pick(d, costlyFaults...), costly-1
		case d.chance(20):
			f.Kind = "crash the master"
		case f.Kind == "lose a node" || f.Kind == "cut a node off":
			if nodesLeft--; nodesLeft < 0 {
				continue
			}
		}
		p.faults = append(p.faults, f)
	}
	// An outage that is over before the ApplicationMaster can look cannot be told from a bad node.
	p.downloads = !slices.ContainsFunc(p.faults, func(f fault) bool { return f.Kind == "restart the manager" || f.Kind == "cut a node off" })
	return p
}

// strike makes the planned faults happen.
func (s *stage) strike(ctx context.Context, checks *sync.WaitGroup) {
	d := roll(s.seed, "victims")
	for _, f := range s.faults {
		if !pause(ctx, f.After) {
			return
		}
		victim := s.pickProcess(d)
		s.note("FAULT: %s, for %v; the victim would be %v", f.Kind, f.Lasts, victim)
		switch f.Kind {
		case "crash the master":
			s.crashMaster()
		case "stop storage":
			s.storageAwayFor(f.Lasts, s.files.Stop)
		case "freeze storage":
			s.storageAwayFor(f.Lasts, s.files.Freeze)
		case "lose an answer of storage":
			s.must(s.files.Inject(yarntest.FileFault{Method: pick(d, "Create", "Read"), After: true, Err: io.ErrUnexpectedEOF}))
		case "restart the manager":
			down := min(f.Lasts, 8*time.Second)
			s.locked(func() { s.masterBack = later(s.masterBack, time.Now().Add(down+3*time.Second)) })
			s.cluster.Restart(yarntest.Outage{Down: down})
		}
		if victim == nil {
			continue
		}
		switch f.Kind {
		case "preempt":
			_ = s.cluster.Preempt(victim.ID) // It may just have ended.
		case "lose a node":
			_ = s.cluster.LoseNode(victim.Node) // It may be lost already.
		case "cut a node off":
			s.cutOff(victim.Node)
			checks.Go(func() { s.checkGivenUp(ctx, victim) })
		case "kill a container":
			victim.die()
		case "freeze a connection":
			if s.joins || generationOf(victim) == 0 { // Other members have none.
				victim.silence()
			}
		case "break a connection":
			victim.network.Cut()
		}
	}
}

func (s *stage) must(err error) { s.check(err == nil, "a fault could not be made: %v", err) }

func (s *stage) crashMaster() {
	s.locked(func() {
		if s.crash != nil {
			s.pool.settle(s)
			s.crash()
		}
	})
}

func (s *stage) storageAwayFor(d time.Duration, begin func(time.Duration)) {
	s.locked(func() {
		s.pool.settle(s)
		s.storageUp = later(s.storageUp, time.Now().Add(d))
		begin(time.Until(s.storageUp))
	})
}

// cutOff silences a node for good. The ResourceManager never notices, and goes on granting there.
func (s *stage) cutOff(node yarn.NodeID) {
	s.network.BlackHole(node.String())
	s.locked(func() {
		s.cut[node] = true
		for _, p := range s.processes {
			if p.Node == node {
				p.silence()
			}
		}
	})
}

// checkGivenUp checks that a container on a node that was just cut off is given back in time for
// its work to run elsewhere within a minute.
func (s *stage) checkGivenUp(ctx context.Context, p *process) {
	start := time.Now()
	for slices.ContainsFunc(s.cluster.Held(s.app), func(c yarn.Container) bool { return c.ID == p.ID }) {
		if !pause(ctx, time.Second) {
			return
		}
	}
	s.locked(func() {
		if s.masterBack.Before(start) && s.storageUp.Before(start) {
			s.reach("node given up")
			s.check(time.Since(start) <= 55*time.Second, "%v was held for %v after the cut", p, time.Since(start))
		}
	})
}
