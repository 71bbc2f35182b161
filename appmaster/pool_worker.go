package appmaster

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/yarnkit/yarnkit/appmaster/internal/statuspage"
	"github.com/yarnkit/yarnkit/internal/workerlink/pb"
	"github.com/yarnkit/yarnkit/yarn"
)

const (
	// lostTimeout is how long a worker whose stream broke has to come back or be reported dead.
	// The ResourceManager may take ten minutes to miss a node.
	lostTimeout = 30 * time.Second
	// exitTimeout is how long a dismissed worker has to exit by itself.
	exitTimeout = 5 * time.Second
)

type workerPhase int

const (
	workerStarting workerPhase = iota
	workerConnected
	// workerLost keeps its tasks, since only its completion tells whether one was to blame.
	workerLost
	workerDismissed
	workerReleased
)

// A poolWorker is one container of a pool.
type poolWorker struct {
	pool      *pool
	container yarn.Container
	link      *link
	phase     workerPhase
	// since is when it entered its phase, became idle or was given tasks.
	since time.Time

	// tasks are those that it has yet to account for, of the assigned ones in its last batch.
	tasks           []*task
	assigned, batch int
	completed       int
}

func (p *pool) newWorker(c yarn.Container) *poolWorker {
	p.held++
	p.usable++
	return &poolWorker{pool: p, container: c, since: time.Now(), batch: 1}
}

// enter changes the phase, and keeps the pool's counts true.
func (w *poolWorker) enter(phase workerPhase) {
	p := w.pool
	count := func(n int) {
		if w.phase <= workerConnected {
			p.usable += n
		}
		if w.phase == workerConnected {
			p.connected += n
		}
	}
	if w.phase == workerConnected && len(w.tasks) == 0 {
		if i := slices.Index(p.idle, w); i >= 0 {
			p.idle = slices.Delete(p.idle, i, i+1)
		}
	}
	count(-1)
	w.phase, w.since, w.link = phase, time.Now(), nil
	count(+1)
}

func (w *poolWorker) attached(l *link, hello *pb.Hello) error {
	switch {
	case hello.Address != "":
		return refusal("it called worker.Join, but belongs to a pool, whose workers call worker.Serve")
	case w.phase >= workerDismissed:
		return errDismissed
	}
	w.link.close(errReplaced)
	w.enter(workerConnected)
	w.requeueAll() // A worker drops its tasks with its stream.
	w.link = l
	w.pool.idle = append(w.pool.idle, w)
	w.pool.balance()
	return nil
}

func (w *poolWorker) detached(l *link) {
	if w.link == l {
		w.enter(workerLost)
		w.pool.balance()
	}
}

func (w *poolWorker) reported(l *link, report *pb.Report) {
	p := w.pool
	if w.link != l || len(w.tasks) == 0 || p.phase != poolRunning {
		return
	}
	stuck := false
	for _, outcome := range report.Outcomes {
		stuck = stuck || outcome.Verdict == pb.Verdict_VERDICT_STUCK
		if t := w.take(outcome.Task); t != nil && !t.done {
			w.conclude(t, outcome)
		}
	}
	for _, id := range report.Returned {
		if t := w.take(id); t != nil {
			p.requeue(t)
		}
		w.batch, w.assigned = 1, 0
	}
	switch {
	case stuck || len(w.tasks) == 0 && p.m.hosts.excluded(w.container.Node.Host):
		w.dismiss()
	case len(w.tasks) == 0:
		if report.Quick {
			w.batch = min(max(w.batch, 2*w.assigned), maxBatch)
		}
		w.since = time.Now()
		p.idle = append(p.idle, w)
	}
	p.balance()
}

// take removes a task from the worker's, or returns nil if it has no such one.
func (w *poolWorker) take(id uint64) *task {
	i := slices.IndexFunc(w.tasks, func(t *task) bool { return t.id == TaskID(id) })
	if i < 0 {
		return nil
	}
	// As a rule it is the first, so close the gap from that side.
	t := w.tasks[i]
	copy(w.tasks[1:], w.tasks[:i])
	pop(&w.tasks)
	t.worker = nil
	return t
}

func (w *poolWorker) conclude(t *task, outcome *pb.Outcome) {
	p := w.pool
	p.falseStarts = 0
	if outcome.Verdict != pb.Verdict_VERDICT_SUCCEEDED {
		p.charge(t, reportedFailure(w.container, outcome), outcome.Verdict == pb.Verdict_VERDICT_HOPELESS)
		return
	}
	w.completed++
	p.m.history.completed++
	p.m.hosts.succeeded(w.container.Node.Host)
	p.journal.Record(t.input, outcome.Data)
	p.finish(t, outcome.Data, nil)
}

func (w *poolWorker) requeueAll() {
	for _, t := range w.tasks {
		t.worker = nil
		w.pool.requeue(t)
	}
	w.tasks = nil
}

// dismiss has a connected worker exit by itself, so that it ends with 0, and releases any other.
func (w *poolWorker) dismiss() {
	if w.phase == workerConnected {
		w.link.close(errDismissed)
		w.enter(workerDismissed)
	} else if w.phase < workerDismissed {
		w.release()
	}
	w.requeueAll()
}

func (w *poolWorker) release() {
	w.enter(workerReleased)
	w.pool.m.rm.Release(w.container.ID)
}

func (w *poolWorker) tick(now time.Time) {
	switch p, waited := w.pool, now.Sub(w.since); {
	case w.phase == workerStarting && waited >= p.options.StartTimeout:
		w.dismiss()
		p.falseStart(FailedError{Container: w.container, Err: timeoutError(fmt.Sprintf("it did not report in within %v; does it call worker.Serve?", p.options.StartTimeout))})
	case w.phase == workerLost && waited >= lostTimeout:
		w.dismiss()
		p.m.noteFailure(FailedError{What: "a worker", Container: w.container, Err: errors.New("its connection broke, and it did not come back")})
	case w.phase == workerDismissed && waited >= exitTimeout:
		w.release()
	}
}

func (w *poolWorker) ended(status yarn.ContainerStatus) {
	p, expected := w.pool, w.phase >= workerDismissed
	w.link.close(errDismissed) // The process may outlive a node that was only thought lost.
	w.enter(workerReleased)
	p.held--
	if !expected && p.phase == poolRunning {
		w.blame(status)
	}
	w.requeueAll()
	p.balance()
}

// blame finds who pays for a container that ended unasked.
func (w *poolWorker) blame(status yarn.ContainerStatus) {
	p, f := w.pool, exitFailure(w.container, status)
	switch {
	case clusterAtFault(status):
	case len(w.tasks) == 0:
		p.falseStart(f)
		return
	case len(w.tasks) == 1 && !w.tasks[0].done:
		p.charge(w.take(uint64(w.tasks[0].id)), f, false)
		return
	default:
		for _, t := range w.tasks {
			t.alone = true
		}
	}
	f.What = "a worker"
	p.m.noteFailure(f)
}

// clusterAtFault leaves out a start that failed: free tries at that could go on for ever.
func clusterAtFault(status yarn.ContainerStatus) bool {
	return status.Cause.Blame() == yarn.BlameCluster && status.Cause != yarn.ExitStartFailed
}

func (w *poolWorker) describe() (yarn.Container, statuspage.Worker) {
	row := statuspage.Worker{Group: w.pool.options.Name, Completed: w.completed, Since: w.since}
	row.State = [...]string{"starting", "idle", "out of reach", "leaving", "leaving"}[w.phase]
	if w.phase == workerConnected && len(w.tasks) > 0 {
		row.State, row.Work = "busy", w.tasks[0].String()
	}
	return w.container, row
}
