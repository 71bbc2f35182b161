package appmaster

import (
	"slices"
	"time"

	"github.com/yarnkit/yarnkit/appmaster/internal/statuspage"
	"github.com/yarnkit/yarnkit/internal/workerlink/pb"
	"github.com/yarnkit/yarnkit/yarn"
)

// exitTimeout is how long a dismissed worker has to exit by itself.
const exitTimeout = 5 * time.Second

type workerPhase int

const (
	workerStarting workerPhase = iota
	workerConnected
	// workerLost has lost its stream. It keeps its tasks until it is known whether one was to blame.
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

	// tasks are those that it has not reported on yet, out of the assigned ones of its last batch.
	// batch is the most that it gets next.
	tasks           []*task
	assigned, batch int
	completed       int
	// roaming says that it has waited in vain for a task that prefers its host.
	roaming bool
	// timedFrom is when TaskTimeout began for its current task, and zero while that is not timed.
	timedFrom time.Time
	// announced is the report that it waits to send, or is sending.
	announced claim

	// probing says that its node is being asked about it, and probed is when that last ended.
	probing bool
	probed  time.Time
}

func (p *pool) newWorker(c yarn.Container) *poolWorker {
	w := &poolWorker{pool: p, container: c, since: time.Now(), batch: 1}
	p.held++
	w.count(+1)
	return w
}

func (w *poolWorker) host() string { return w.container.Node.Host }

// count adds the worker to the pool's counts for its phase, or with -1 takes it away.
func (w *poolWorker) count(n int) {
	p := w.pool
	if w.phase <= workerConnected {
		p.usable += n
		if p.usableOn[w.host()] += n; p.usableOn[w.host()] == 0 {
			delete(p.usableOn, w.host())
		}
	}
	if w.phase == workerConnected {
		p.connected += n
	}
}

// enter changes the phase, and forgets the worker's stream.
func (w *poolWorker) enter(phase workerPhase) {
	if w.phase == workerConnected && len(w.tasks) == 0 {
		w.pool.removeIdle(w)
	}
	w.dropAnnouncement()
	w.count(-1)
	w.phase, w.since, w.link = phase, time.Now(), nil
	w.count(+1)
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
	w.blameBreak()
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
	large := w.dropAnnouncement()
	if report.NextSize > 0 {
		w.announce(report.NextSize)
		p.balance()
		return
	}
	stuck := false
	w.timedFrom = time.Now()
	for _, outcome := range report.Outcomes {
		stuck = stuck || outcome.Verdict == pb.Verdict_VERDICT_STUCK
		if t := w.take(outcome.Task); t != nil && !t.done {
			w.conclude(t, outcome, large)
		}
	}
	for _, id := range report.Returned {
		if t := w.take(id); t != nil {
			p.requeue(t)
		}
		w.batch, w.assigned = 1, 0
	}
	switch {
	case stuck || len(w.tasks) == 0 && p.m.hosts.excluded(w.host()):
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

func (w *poolWorker) conclude(t *task, outcome *pb.Outcome, large bool) {
	p := w.pool
	p.falseStarts, t.claim.large = 0, large
	if outcome.Verdict != pb.Verdict_VERDICT_SUCCEEDED {
		p.charge(t, reportedFailure(w.container, outcome), outcome.Verdict == pb.Verdict_VERDICT_HOPELESS)
		return
	}
	w.completed++
	p.m.history.completed++
	p.m.hosts.endStreak(w.host())
	if t.setback != nil {
		p.m.hosts.succeededElsewhere(&t.setback.trail)
	}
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

// dismiss tells a connected worker to exit, so that its container ends with 0. Any other is released.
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
	w.link.close(errDismissed)
	w.enter(workerReleased)
	w.pool.m.rm.Release(w.container.ID)
}

func (w *poolWorker) ended(status yarn.ContainerStatus) {
	p, expected := w.pool, w.phase >= workerDismissed
	w.link.close(errDismissed) // The process may outlive a node that was only thought lost.
	w.enter(workerReleased)
	p.held--
	if !expected && p.phase == poolRunning {
		w.blameExit(status)
	}
	w.requeueAll()
	p.balance()
}

func (w *poolWorker) startingSince() time.Time {
	if w.phase == workerStarting {
		return w.since
	}
	return time.Time{}
}

func (w *poolWorker) describe() (yarn.Container, statuspage.Worker) {
	row := statuspage.Worker{Group: w.pool.options.Name, Completed: w.completed, Since: w.since}
	row.State = [...]string{"starting", "idle", "out of reach", "leaving", "leaving"}[w.phase]
	if w.phase == workerConnected && len(w.tasks) > 0 {
		row.State, row.Work = "busy", w.tasks[0].String()
	}
	if w.announced.bytes > 0 {
		row.State = "sending results"
	}
	return w.container, row
}
