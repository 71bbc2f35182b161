package worker

import (
	"context"
	"errors"
	"log/slog"
	"slices"
	"time"

	"github.com/yarnkit/yarnkit/internal/workerlink"
	"github.com/yarnkit/yarnkit/internal/workerlink/pb"
)

const (
	// batchTime is how long a batch may take. Then its results are reported and its unstarted tasks
	// given back, so that neither waits behind a slow one.
	batchTime = 100 * time.Millisecond
	// stopTime is how long a task has to return once its context has ended, besides its pool's StopGrace.
	stopTime = 10 * time.Second
)

var errStuck = errors.New("a task did not return when its context ended")

// A runner works through the batches of one session.
type runner struct {
	*session
	call   taskFunc
	log    *slog.Logger
	stderr func() []byte
	// grace is how long a task has to return once its context has ended.
	grace time.Duration

	queue   []*pb.Task
	timeout time.Duration
	began   time.Time
	overdue <-chan time.Time

	running *pb.Task
	stop    context.CancelFunc
	done    chan *pb.Outcome
	stuck   <-chan time.Time

	outcomes []*pb.Outcome
	returned []uint64
	size     int
}

// run returns when the session has ended, perhaps with a task still running.
func (r *runner) run() {
	r.done = make(chan *pb.Outcome, 1)
	for r.ctx.Err() == nil {
		r.advance()
		select {
		case order := <-r.orders:
			r.obey(order)
		case outcome := <-r.done:
			r.note(outcome)
			r.stop()
			r.running, r.stuck = nil, nil
		case <-r.overdue:
			r.giveBack(func(*pb.Task) bool { return true })
			r.flush()
		case <-r.stuck:
			r.giveUp()
		case <-r.ctx.Done():
		}
	}
}

// advance starts the next task, and reports once the batch is done or a message is full.
func (r *runner) advance() {
	idle := r.running == nil
	if r.size >= workerlink.FullMessage || idle && len(r.queue) == 0 {
		r.flush()
	}
	if !idle || len(r.queue) == 0 {
		return
	}
	r.running, r.queue[0], r.queue = r.queue[0], nil, r.queue[1:]
	ctx, stop := context.WithCancel(r.ctx)
	r.stop = stop
	if limit := r.timeout + r.grace; r.timeout > 0 && limit > 0 {
		r.stuck = time.After(limit)
	}
	go r.call.try(ctx, r.running.Input, r.timeout, r.done)
}

func (r *runner) obey(order *pb.Order) {
	if len(order.Tasks) > 0 {
		r.queue, r.timeout = order.Tasks, time.Duration(order.TimeoutNanos)
		r.began, r.overdue = time.Now(), nil
	}
	if len(order.Tasks) > 1 {
		r.overdue = time.After(batchTime)
	}
	for _, id := range order.Cancel {
		r.giveBack(func(task *pb.Task) bool { return task.Id == id })
		if r.running != nil && r.running.Id == id {
			r.stop()
			r.stuck = time.After(r.grace)
		}
	}
}

func (r *runner) giveBack(unwanted func(*pb.Task) bool) {
	r.queue = slices.DeleteFunc(r.queue, func(task *pb.Task) bool {
		if !unwanted(task) {
			return false
		}
		r.returned = append(r.returned, task.Id)
		return true
	})
}

// giveUp reports a task that will not stop. Only the end of the process can stop it.
func (r *runner) giveUp() {
	r.note(failure(pb.Verdict_VERDICT_STUCK, "timed out after %v, and did not return in %v more", r.timeout, r.grace))
	r.flush()
	select {
	case <-r.ctx.Done():
	case <-time.After(stopTime):
		r.cancel(errStuck)
	}
}

func (r *runner) note(outcome *pb.Outcome) {
	outcome.Task = r.running.Id
	if outcome.Verdict != pb.Verdict_VERDICT_SUCCEEDED {
		outcome.Stderr = r.stderr()
		r.log.Warn("a task failed", "task", outcome.Task, "error", string(outcome.Data))
	}
	r.outcomes = append(r.outcomes, outcome)
	r.size += len(outcome.Data) + len(outcome.Stderr)
}

func (r *runner) flush() {
	// Once the session has ended, a task may have failed only because its context was cancelled.
	if len(r.outcomes)+len(r.returned) > 0 && r.ctx.Err() == nil {
		if r.size > workerlink.SmallReport {
			r.send(&pb.Report{NextSize: uint64(r.size)})
		}
		r.send(&pb.Report{Outcomes: r.outcomes, Returned: r.returned, Quick: time.Since(r.began) < batchTime/4})
	}
	r.outcomes, r.returned, r.size = nil, nil, 0
}

// awaitStop reports whether the task that the session's end has cancelled returns in time. Once
// ctx has ended, it waits for no longer than r.grace.
func (r *runner) awaitStop(ctx context.Context, limit time.Duration) bool {
	if r.running == nil {
		return true
	}
	for ended, late := ctx.Done(), time.After(limit); ; {
		select {
		case <-r.done:
			return true
		case <-late:
			return false
		case <-ended:
			ended, late = nil, time.After(r.grace)
		}
	}
}
