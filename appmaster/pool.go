package appmaster

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/yarnkit/yarnkit/internal/workerlink"
	"github.com/yarnkit/yarnkit/yarn"
)

// ErrPoolClosed is the answer to adding work to a pool whose Run has ended.
var ErrPoolClosed = errors.New("the pool has finished")

// PoolOptions describe a pool. The zero value is up to 10 workers of 1024 MB that run this program
// with the argument -worker.
type PoolOptions struct {
	// Name tells the application's pools and gangs apart, and must be the same in every attempt.
	// The default is "pool".
	Name string
	// Launch starts a process that calls worker.Serve; see [Master.Self]. If its Files are nil, it
	// gets those that were submitted.
	Launch yarn.Launch
	// Resource and Partition are those of each worker, as in amrmclient.RequestSpec.
	Resource  yarn.Resource
	Partition yarn.Partition
	// MaxWorkers is the most containers that the pool holds at once: 10 if zero.
	MaxWorkers int

	// Tries is how often a task may fail before that is its result: 4 if zero. An error, a panic, a
	// timeout and a worker that crashes or freezes each count. Preemption and a node that is lost or
	// cut off do not. With 2 or more, the last try runs on another host than those that the task has
	// just failed on, if the cluster has one to give.
	Tries int
	// TaskTimeout ends the context of a try that has run this long. If the task has not returned
	// 10 seconds later, its worker is replaced. So is a worker that has frozen and cannot keep the
	// limit itself. Zero is no limit.
	TaskTimeout time.Duration
	// StartTimeout is how long a container may take to fetch its files and report in before it is
	// replaced: 10 minutes if zero.
	StartTimeout time.Duration
	// IdleTimeout is how long a worker is kept without work: 30 seconds if zero.
	IdleTimeout time.Duration
	// Backlog is the number of tasks, added but not yet handled, at which [Pool.Feed] waits. Zero
	// means 10,000, or 50 for each of MaxWorkers if that is more.
	Backlog int
	// LocalityWait is how long an idle worker waits for a task that prefers its host, before it
	// takes one that prefers others: 3 seconds if zero. If it is negative, [Located] is ignored.
	LocalityWait time.Duration
	// StopGrace is further time that a task has, to save its work, when its context is ended. If it
	// is set, a warning that a worker will be preempted ends its task's context, and spends no try.
	StopGrace time.Duration
}

func (o *PoolOptions) complete() error {
	if o.MaxWorkers < 0 || o.Tries < 0 || o.Backlog < 0 || o.TaskTimeout < 0 || o.StartTimeout < 0 || o.IdleTimeout < 0 || o.StopGrace < 0 {
		return errors.New("a count or a timeout in PoolOptions is negative")
	}
	o.Name = cmp.Or(o.Name, "pool")
	o.MaxWorkers = cmp.Or(o.MaxWorkers, 10)
	o.Tries = cmp.Or(o.Tries, defaultTries)
	o.StartTimeout = cmp.Or(o.StartTimeout, defaultStartTimeout)
	o.IdleTimeout = cmp.Or(o.IdleTimeout, 30*time.Second)
	o.LocalityWait = cmp.Or(o.LocalityWait, defaultLocalityWait)
	o.Backlog = cmp.Or(o.Backlog, max(10_000, 50*min(o.MaxWorkers, 20_000)))
	return nil
}

// A TaskID counts a pool's tasks from 1, in the order in which this attempt added them.
type TaskID uint64

// A Result is how a task ended.
type Result[In, Out any] struct {
	ID    TaskID
	Input In
	// Output is what the worker's function returned, if Err is nil.
	Output Out
	// Err is a [*FailedError] for a task that is out of tries, and matches [context.Canceled] for one
	// that was cancelled.
	Err error
	// Replayed says that an earlier attempt ran the task, and may have handled its result too.
	Replayed bool
}

// A Pool runs tasks on long-lived workers, each of which calls worker.Serve with a function from
// In to Out. It is safe for concurrent use.
//
// Inputs and outputs travel as encoding/json writes them, so only exported fields arrive, and
// strings must be UTF-8. Each may have up to 16 MiB in that form.
//
// A task runs at least once, and each attempt of the application sees one result for each task
// that it adds. A new attempt recognises a finished task by its input, so a pool's tasks with
// equal inputs must be interchangeable.
type Pool[In, Out any] struct{ core *pool }

// NewPool returns an empty pool, having read what earlier attempts recorded under its name. It
// waits while the file system is away; see [Options.StoragePatience]. The context bounds only that
// reading, and after an error the name is still free. No container is asked for before [Pool.Run].
func NewPool[In, Out any](ctx context.Context, m *Master, options PoolOptions) (*Pool[In, Out], error) {
	if m == nil {
		return nil, errors.New("the Master is nil: use the one that appmaster.Run passes to its job")
	}
	core, err := newPool(ctx, m, options)
	if err != nil {
		return nil, err
	}
	return &Pool[In, Out]{core}, nil
}

// Add adds a task. It never waits, and so may be called while handling a result. It fails if the
// input cannot be encoded or is too large, and with [ErrPoolClosed].
func (p *Pool[In, Out]) Add(input In) (TaskID, error) {
	data, err := workerlink.Encode(input)
	if err != nil {
		return 0, fmt.Errorf("the task's input cannot be sent: %w", err)
	}
	var hosts []string
	if located, ok := any(input).(Located); ok && string(data) != "null" { // A nil pointer has none.
		hosts = located.PreferredHosts()
	}
	return p.core.add(data, hosts)
}

// Feed calls produce on a goroutine of its own, for tasks that are too many to hold at once or
// that arrive over time. Its add is [Pool.Add], but first waits while the pool holds
// [PoolOptions.Backlog] tasks or 64 MiB of inputs; so a handler must not call it.
//
// The pool does not finish before produce has returned, and fails if that returns an error. It must
// return once its context has ended.
func (p *Pool[In, Out]) Feed(produce func(ctx context.Context, add func(In) (TaskID, error)) error) error {
	if produce == nil {
		return errors.New("appmaster: Pool.Feed needs a function")
	}
	return p.core.feed(func(ctx context.Context) error {
		return produce(ctx, func(input In) (TaskID, error) {
			if err := p.core.awaitRoom(); err != nil {
				return 0, err
			}
			return p.Add(input)
		})
	})
}

// Cancel gives a task a result that matches [context.Canceled], and ends its context if it is
// running. A task that already has a result keeps it.
func (p *Pool[In, Out]) Cancel(id TaskID) { p.core.cancel(id) }

// Run runs the tasks, and calls handle with each result as it comes, on the caller's goroutine.
// While handle or the journal is far behind, large results wait on their workers and no more tasks
// are started. Handle may call any method but Run.
//
// Run returns nil once every task has been handled and every feed has ended. It returns sooner,
// and cancels what still runs, with the error of handle, of a feed or of ctx, or if no worker can
// be had. A failed task is no error unless handle returns it.
//
// Before it returns, Run gives the workers back, unless the attempt is ending and the next may
// adopt them. It waits for the feeds, and until the last results are recorded: through an outage of
// the file system, or after an error for 10 seconds at most. Run may be called once.
func (p *Pool[In, Out]) Run(ctx context.Context, handle func(Result[In, Out]) error) error {
	if handle == nil {
		return errors.New("appmaster: Pool.Run needs a function")
	}
	return p.core.run(ctx, newDecoder(handle))
}
