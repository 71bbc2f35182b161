package simulation

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/yarnkit/yarnkit/appmaster"
)

const (
	heavyTasks, heavyResult = 32, 1 << 20
	// mostInFlight is what a pool may have read and not handled: its limit, one result beyond
	// that, and what the connections buffer.
	mostInFlight = 24<<20 + 2*heavyResult
)

// A task is its own input. Equal ones are interchangeable.
type task struct {
	N, Size int
	Takes   time.Duration
	// Vice is how a bad one fails: it "errs", "crashes" or "freezes".
	Vice string
}

func (t task) result() string { return fmt.Sprint(t.N, strings.Repeat(".", t.Size)) }

func (p *plan) planPool(d dice) {
	p.workers, p.taskTimeout = pick(d, 1, 2, 3), pick(d, 0, 6*time.Second)
	if p.heavy {
		p.workers = 3
		for n := range heavyTasks {
			p.tasks = append(p.tasks, task{N: n, Size: heavyResult})
		}
		return
	}
	for n := range pick(d, 2, 4, 7) * p.workers {
		t := task{N: n, Size: pick(d, 0, 0, 0, 30, 30, 17<<10), Takes: pick(d, 0, d.upTo(4*time.Second), d.upTo(4*time.Second))}
		if p.tasks = append(p.tasks, t); d.chance(10) {
			p.tasks = append(p.tasks, t)
		}
	}
	if d.chance(30) {
		vice := pick(d, "errs", "errs", "crashes", "freezes")
		first := pick(d, 0, len(p.tasks)/2)
		for i := first; i < min(first+pick(d, 1, 4), len(p.tasks)) && (i == first || vice == "errs"); i++ {
			p.tasks[i].Vice = vice
		}
	}
}

func (s *stage) runTask(ctx context.Context, p *process, t task) (string, error) {
	vice := t.Vice
	if p.Node.Host == s.badHost {
		vice = pick(roll(s.seed, "bad host"), "errs", "errs", "crashes")
	}
	if vice != "" {
		s.reach("task " + vice)
	}
	switch vice {
	case "errs":
		return "", errors.New("bad luck")
	case "crashes":
		p.die()
		<-ctx.Done()
	case "freezes":
		p.silence()
		<-p.killed.Done()
	default:
		if t.Takes == 0 || pause(ctx, t.Takes) {
			return t.result(), nil
		}
	}
	return "", errors.New("interrupted")
}

// poolTruth is which results the journal must hold by now. stage.truth guards it.
type poolTruth struct {
	// seen has the successes of the current attempt, and recorded counts those that must be replayed.
	seen     []sighting
	recorded map[task]int
}

type sighting struct {
	task task
	at   time.Time
}

// settle notes that a result which came a while ago is recorded, if the file system has been up.
func (p *poolTruth) settle(s *stage) {
	if time.Since(s.storageUp) > 15*time.Second {
		p.recordUpTo(time.Now().Add(-5 * time.Second))
	}
}

func (p *poolTruth) recordUpTo(limit time.Time) {
	counts := map[task]int{}
	if p.recorded == nil {
		p.recorded = map[task]int{}
	}
	for _, seen := range p.seen {
		if !seen.at.After(limit) {
			counts[seen.task]++
			p.recorded[seen.task] = max(p.recorded[seen.task], counts[seen.task])
		}
	}
}

// runPool runs the tasks in an order of this attempt's own, and checks each result.
func (s *stage) runPool(ctx context.Context, m *appmaster.Master, meters *attemptMeters) error {
	owed, missing := map[task]int{}, map[task]int{}
	s.locked(func() {
		for t, n := range s.pool.recorded {
			owed[t] = n
			s.reach("replay demanded")
		}
	})
	pool, err := appmaster.NewPool[task, string](ctx, m, appmaster.PoolOptions{MaxWorkers: s.workers, Tries: s.tries, TaskTimeout: s.taskTimeout})
	if err != nil {
		return err
	}
	shift := int(m.Attempt().Seq-1) * 3
	for i := range s.tasks {
		t := s.tasks[(i+shift)%len(s.tasks)]
		missing[t]++
		if _, err := pool.Add(t); err != nil {
			return err
		}
	}

	var handledBytes int64
	err = pool.Run(ctx, func(r appmaster.Result[task, string]) error {
		missing[r.Input]--
		s.check(missing[r.Input] >= 0, "%+v has a result too many", r.Input)
		s.checkResult(r)
		if r.Replayed {
			owed[r.Input]--
		} else if s.heavy {
			s.checkInFlight(ctx, meters, handledBytes)
			handledBytes += heavyResult
		}
		return nil
	})
	if err != nil {
		return err
	}
	for _, t := range s.tasks {
		s.check(missing[t] == 0, "%+v has no result", t)
		s.check(owed[t] <= 0, "%+v ran again, though its result must have been recorded", t)
	}
	s.locked(func() { s.pool.recordUpTo(time.Now()) })
	return nil
}

func (s *stage) checkResult(r appmaster.Result[task, string]) {
	s.note("result of %+v: replayed %v, error %v", r.Input, r.Replayed, r.Err)
	if r.Replayed {
		s.reach("replayed")
	}
	if r.Input.Vice != "" {
		f, failed := errors.AsType[*appmaster.FailedError](r.Err)
		s.check(failed && f.Tries == s.tries, "the bad task %+v did not use up its tries: %v", r.Input, r.Err)
	} else if s.check(r.Err == nil, "the good task %+v failed: %v", r.Input, r.Err) {
		s.check(r.Output == r.Input.result(), "%+v has the result %.20q", r.Input, r.Output)
		s.locked(func() { s.pool.seen = append(s.pool.seen, sighting{r.Input, time.Now()}) })
	}
}

// checkInFlight is a handler that is slow at first. It checks how much the pool reads meanwhile.
func (s *stage) checkInFlight(ctx context.Context, meters *attemptMeters, handledBytes int64) {
	if handledBytes == 0 {
		pause(ctx, 20*time.Second)
	}
	// A stream that ends may take a part of a result with it.
	inFlight := meters.received.Load() - handledBytes - meters.streamsEnded.Load()*heavyResult
	if s.check(inFlight <= mostInFlight, "%d bytes of results are in flight", inFlight) && inFlight > mostInFlight*3/4 {
		s.reach("handler far behind")
	}
}
