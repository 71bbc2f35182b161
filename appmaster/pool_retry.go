package appmaster

import (
	"maps"
	"slices"
	"time"
)

// A task that has failed should run on another host next, which shows whether the task or the host
// is bad. Its last try must, if the cluster has another host to give.

const (
	// otherHostWait is how long a retry waits for a busy worker on another host.
	otherHostWait = 10 * time.Second
	// searchTime is how long the ResourceManager has to grant a container on another host. If it
	// does not, the pool makes do with its hosts for searchPause.
	searchTime, searchPause = 30 * time.Second, 10 * time.Minute
	// maxRetriesInLine is how many retries are considered at a time. No new task starts while more wait.
	maxRetriesInLine = 256
)

// A setback is what has gone wrong with a task so far.
type setback struct {
	trail
	// tries counts the failures. Of its workers, silences fell silent for good, and breaks lost
	// their connection and came back.
	tries, silences, breaks int
	// ready is when it last joined the line of retries.
	ready time.Time
}

// A search is a request for one container away from some hosts.
type search struct {
	started time.Time
	// avoided are the hosts that were banned for it.
	avoided []string
}

func (s search) running(now time.Time) bool { return now.Sub(s.started) < searchTime }
func (s search) failed(now time.Time) bool {
	return !s.running(now) && now.Sub(s.started) < searchPause
}

// charge spends one of a task's tries, or with hopeless all of them.
func (p *pool) charge(t *task, f FailedError, hopeless bool) {
	s := t.setbacks()
	s.tries++
	f.What, f.Tries = t.String(), s.tries
	p.m.noteFailure(f)
	switch host := f.Container.Node.Host; {
	case hopeless:
	case p.options.Tries == 1:
		p.m.hosts.onlyTryFailed(host)
	default:
		p.m.hosts.taskFailed(host, &s.trail)
	}
	if hopeless || s.tries >= p.options.Tries {
		p.finish(t, nil, &f)
		return
	}
	time.AfterFunc(retryPause(s.tries), func() {
		p.m.locked(func() {
			p.requeue(t)
			p.balance()
		})
	})
}

// retryPause doubles from a quarter of a second to half a minute.
func retryPause(tries int) time.Duration { return time.Second / 4 << min(tries-1, 7) }

// requeue puts a task ahead of those that have never run.
func (p *pool) requeue(t *task) {
	switch {
	case t.done || p.phase != poolRunning:
	case t.setback != nil && t.setback.tries > 0:
		t.setback.ready = time.Now()
		p.retries = append(p.retries, t)
	default:
		p.returned = append(p.returned, t)
	}
}

func (p *pool) dispatchRetries(now time.Time) {
	for i := 0; i < min(len(p.retries), maxRetriesInLine) && len(p.idle) > 0; {
		if t := p.retries[i]; !t.done {
			w := p.workerForRetry(t.setback, now)
			if w == nil {
				i++
				continue
			}
			p.assign(w, []*task{t}, now)
		}
		copy(p.retries[1:], p.retries[:i])
		pop(&p.retries)
	}
}

// workerForRetry returns the best idle worker for a task that has failed, or nil if it should wait.
func (p *pool) workerForRetry(s *setback, now time.Time) *poolWorker {
	doubted := func(host string) bool { return p.m.hosts.doubted(host, &s.trail) }
	var recovered, doubtful *poolWorker
	for _, w := range slices.Backward(p.idle) {
		switch host := w.host(); {
		case p.m.hosts.excluded(host):
		case doubted(host):
			if doubtful == nil || !s.visited(host) {
				doubtful = w
			}
		case s.visited(host):
			recovered = w
		default:
			return w
		}
	}
	if recovered != nil || doubtful == nil {
		return recovered
	}

	busyElsewhere := p.hasWorkerOutside(doubted)
	if busyElsewhere && now.Sub(s.ready) < otherHostWait {
		return nil
	}
	if s.tries+1 < p.options.Tries {
		return doubtful
	}
	if searching := p.searchElsewhere(doubtful, doubted, now); searching || busyElsewhere {
		return nil
	}
	return doubtful
}

// searchElsewhere asks for a container away from the doubted hosts, and reports whether one may
// still come. If the pool is full, the idle worker spare makes room for it.
func (p *pool) searchElsewhere(spare *poolWorker, doubted func(host string) bool, now time.Time) bool {
	// The time runs only once the request has gone out. Until then other containers, such as
	// survivors that have yet to connect, fill the pool.
	if p.search.running(now) && len(p.requests) == 0 && now.Sub(p.search.started) >= tickInterval {
		p.endSearch()
	}
	if p.search.running(now) || p.search.failed(now) {
		return p.search.running(now)
	}
	avoid := slices.DeleteFunc(slices.Collect(maps.Keys(p.m.hosts.streaks)), func(host string) bool { return !doubted(host) })
	if !p.m.hosts.canSpare(avoid...) {
		return false
	}
	p.search = search{started: now}
	for _, host := range avoid {
		if p.m.hosts.impose(host, ban{until: now.Add(searchTime)}) {
			p.search.avoided = append(p.search.avoided, host)
		}
	}
	if p.usable >= p.options.MaxWorkers {
		spare.dismiss()
	}
	return true
}

// endSearch lifts the bans of a search, but for those that were made longer since.
func (p *pool) endSearch() {
	for _, host := range p.search.avoided {
		if p.m.hosts.bans[host] == (ban{until: p.search.started.Add(searchTime)}) {
			p.m.hosts.lift(host)
		}
	}
	p.search = search{}
}
