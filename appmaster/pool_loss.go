package appmaster

import (
	"errors"
	"fmt"
	"time"

	"github.com/yarnkit/yarnkit/yarn"
)

// This file decides who is to blame when a worker ends or goes quiet: its task, its host or nobody.

const (
	// firstProbe is how long after a stream broke the node is asked. A crash is reported sooner, as a rule.
	firstProbe = 2 * time.Second
	// probeInterval spaces the questions about one worker.
	probeInterval = 5 * time.Second
	// lostTimeout is how long a worker whose stream broke has to come back or be reported dead.
	lostTimeout = 15 * time.Second
	// slowStart is how long a worker may take to report in before its node is asked.
	slowStart = 15 * time.Second
	// timeoutMargin is added to TaskTimeout. The worker keeps that too, and waits 10 s for its task to stop.
	timeoutMargin = 20 * time.Second

	// A task's first silent worker may be the node's fault, and its first broken connections the network's.
	freeSilences, freeBreaks = 1, 10
)

func (w *poolWorker) tick(now time.Time) {
	switch p, waited := w.pool, now.Sub(w.since); {
	case w.phase == workerStarting && waited >= p.options.StartTimeout:
		w.dismiss()
		p.m.hosts.strike(w.host())
		p.falseStart(FailedError{Container: w.container, Err: timeoutError(fmt.Sprintf("it did not report in within %v; does it call worker.Serve?", p.options.StartTimeout))})
	case w.phase == workerDismissed && waited-exitTimeout >= p.options.StopGrace:
		w.release()
	case w.quiet(now) && !w.probing && now.Sub(w.probed) >= probeInterval:
		w.probing = p.m.spawn(w.probe)
	}
}

// quiet reports whether the worker should have been heard from by now.
func (w *poolWorker) quiet(now time.Time) bool {
	switch w.phase {
	case workerStarting:
		return now.Sub(w.since) >= slowStart
	case workerConnected:
		return w.overdue(now)
	case workerLost:
		return now.Sub(w.since) >= firstProbe
	default:
		return false
	}
}

// overdue reports whether the worker has failed to keep the TaskTimeout itself.
func (w *poolWorker) overdue(now time.Time) bool {
	limit := w.pool.options.TaskTimeout
	return limit > 0 && len(w.tasks) > 0 && !w.timedFrom.IsZero() && now.Sub(w.timedFrom)-timeoutMargin-w.pool.options.StopGrace >= limit
}

// probe asks the node about a quiet worker, and acts on the answer if the worker is still quiet.
func (w *poolWorker) probe() {
	p := w.pool
	status, answered := p.m.probe(w.container)
	p.m.mu.Lock()
	defer p.m.mu.Unlock()
	now := time.Now()
	if w.probing, w.probed = false, now; !w.quiet(now) || p.m.leaving() {
		return
	}
	f := FailedError{What: "a worker", Container: w.container}
	switch running := status.State == yarn.ContainerRunning; {
	case !answered:
		p.m.hosts.avoidUnreachable(w.host())
		w.releaseStartingNeighbours()
		if f.Err = errSilentNode; w.phase == workerStarting {
			p.falseStart(f)
		} else {
			p.m.noteFailure(f)
		}
	case w.phase == workerStarting:
		return
	case status.State == yarn.ContainerComplete:
		w.blameExit(status)
	case running && w.overdue(now):
		f.Err = timeoutError(fmt.Sprintf("timed out after %v, and its worker has stopped responding", p.options.TaskTimeout))
		w.blameTask(f)
	case w.phase == workerLost && now.Sub(w.since) < lostTimeout:
		return
	case running:
		w.blameSilence()
	default:
		f.Err = errors.New("its node does not know it")
		p.m.noteFailure(f)
	}
	w.release()
	w.requeueAll()
	p.balance()
}

// releaseStartingNeighbours gives back the other containers of a silent node that have not started.
// They may be the very ones that were granted to replace the worker.
func (w *poolWorker) releaseStartingNeighbours() {
	for _, t := range w.pool.m.tenants {
		if other, ok := t.(*poolWorker); ok && other != w && other.phase == workerStarting && other.container.Node == w.container.Node {
			other.release()
		}
	}
}

// blameExit handles a container that ended unasked.
func (w *poolWorker) blameExit(status yarn.ContainerStatus) {
	p, f := w.pool, exitFailure(w.container, status)
	switch f.What = "a worker"; {
	case clusterAtFault(status):
		p.m.noteFailure(f)
	case len(w.tasks) > 0:
		w.blameTask(f)
	case status.Cause == yarn.ExitDownloadFailed:
		p.downloadFailed(f)
	default:
		p.m.hosts.strike(w.host())
		p.falseStart(f)
	}
}

// blameTask spends a try of the worker's task. If it held several, none spends one. Each then runs
// again alone, to find the one that is to blame.
func (w *poolWorker) blameTask(f FailedError) {
	if len(w.tasks) == 1 && !w.tasks[0].done {
		w.pool.charge(w.take(uint64(w.tasks[0].id)), f, false)
		return
	}
	for _, t := range w.tasks {
		t.alone = true
	}
	w.pool.m.noteFailure(f)
}

// blameSilence handles a worker that has stopped responding, on a node that has not.
func (w *poolWorker) blameSilence() {
	f := FailedError{What: "a worker", Container: w.container, Err: errors.New("the worker stopped responding, though its process still ran")}
	for _, t := range w.tasks {
		t.alone = true
		t.setbacks().silences++
	}
	if len(w.tasks) == 1 && w.tasks[0].setback.silences > freeSilences {
		w.blameTask(f)
	} else {
		w.pool.m.noteFailure(f)
	}
}

// blameBreak handles a worker that has come back without its tasks. A task that keeps breaking its
// worker's connection must not run for ever.
func (w *poolWorker) blameBreak() {
	if len(w.tasks) != 1 {
		for _, t := range w.tasks {
			t.alone = true
		}
		return
	}
	s := w.tasks[0].setbacks()
	if s.breaks++; s.breaks > freeBreaks {
		w.blameTask(FailedError{What: "a worker", Container: w.container, Err: fmt.Errorf("its worker's connection broke %d times", s.breaks)})
	}
}

// clusterAtFault leaves out a start that failed: if that were free, it could go on for ever.
func clusterAtFault(status yarn.ContainerStatus) bool {
	return status.Cause.Blame() == yarn.BlameCluster && status.Cause != yarn.ExitStartFailed
}

// downloadFailed handles a worker whose node could not fetch its files. No more are asked for
// until the file system answers, and if that was away, the failure does not count.
func (p *pool) downloadFailed(f FailedError) {
	check := func() {
		outage := p.m.awaitStorage(p.life)
		p.m.mu.Lock()
		defer p.m.mu.Unlock()
		if p.storageChecks--; outage {
			p.m.noteFailure(f)
		} else {
			p.m.hosts.strike(f.Container.Node.Host)
			p.falseStart(f)
		}
		p.balance()
	}
	if p.m.spawn(check) {
		p.storageChecks++
	}
}

// falseStart notes a worker that failed outside any task. The pool gives up when there have been
// more of them in a row than a bad host or two would explain.
func (p *pool) falseStart(f FailedError) {
	f.What = "a worker"
	p.m.noteFailure(f)
	if len(p.unfinished) == 0 {
		return
	}
	if p.falseStarts++; p.connected == 0 && p.falseStarts >= maxStrikes+2*min(len(p.unfinished), p.options.MaxWorkers) {
		f.What, f.Tries = "starting a worker", p.falseStarts
		p.fail(&f)
	}
}
