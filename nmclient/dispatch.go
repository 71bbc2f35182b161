package nmclient

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"golang.org/x/sync/semaphore"

	"github.com/yarnkit/yarnkit/amrmclient"
	"github.com/yarnkit/yarnkit/internal/pace"
	"github.com/yarnkit/yarnkit/internal/rpc/failover"
	"github.com/yarnkit/yarnkit/yarn"
)

// A dead node blocks only callsPerNode calls, so 64 nodes must be dead before a live one has to
// wait.
const (
	callsPerNode = 4
	callsInAll   = 256
)

// dispatcher runs operations in parallel, within bounds, and in order for each container.
type dispatcher struct {
	life    context.Context
	stop    context.CancelCauseFunc
	slots   *semaphore.Weighted
	workers sync.WaitGroup

	mu    sync.Mutex
	lanes map[yarn.NodeID]*lane
}

// lane is the work for one node. It exists only while there is some.
type lane struct {
	waiting []*operation
	// busy has the containers with an operation under way.
	busy    map[yarn.ContainerID]bool
	workers int
}

type operation struct {
	ctx       context.Context
	container yarn.ContainerID
	call      func(context.Context) error
	done      func(error)
	// unwatch stops the watch for a cancellation while the operation waits.
	unwatch func() bool
}

func newDispatcher(parent context.Context) *dispatcher {
	d := &dispatcher{slots: semaphore.NewWeighted(callsInAll), lanes: map[yarn.NodeID]*lane{}}
	d.life, d.stop = context.WithCancelCause(parent)
	return d
}

func (d *dispatcher) close() {
	d.mu.Lock()
	d.stop(amrmclient.ErrClosed)
	d.mu.Unlock()
	d.workers.Wait()
}

func (d *dispatcher) add(ctx context.Context, container yarn.Container, call func(context.Context) error, done func(error)) {
	d.mu.Lock()
	if err := context.Cause(d.life); err != nil {
		d.mu.Unlock()
		done(err)
		return
	}
	defer d.mu.Unlock()
	l := d.lanes[container.Node]
	if l == nil {
		l = &lane{busy: map[yarn.ContainerID]bool{}}
		d.lanes[container.Node] = l
	}
	op := &operation{ctx: ctx, container: container.ID, call: call, done: done}
	op.unwatch = context.AfterFunc(ctx, func() { d.abandon(l, op) })
	l.waiting = append(l.waiting, op)
	if l.workers < callsPerNode {
		l.workers++
		d.workers.Go(func() { d.work(container.Node, l) })
	}
}

// abandon fails an operation whose context ended, unless a worker has taken it.
func (d *dispatcher) abandon(l *lane, op *operation) {
	d.mu.Lock()
	i := slices.Index(l.waiting, op)
	if i >= 0 {
		l.waiting = slices.Delete(l.waiting, i, i+1)
	}
	d.mu.Unlock()
	if i >= 0 {
		op.done(pace.ContextError(op.ctx))
	}
}

func (d *dispatcher) work(node yarn.NodeID, l *lane) {
	for op := d.next(node, l, nil); op != nil; op = d.next(node, l, op) {
		op.unwatch()
		gaveUp, err := d.run(op)
		// Once a node has used up its retry budget, its queued operations fail too, so that they do not each
		// wait as long again. They are taken out before the failure is reported, so that a call made in
		// response gets its own try.
		var stranded []*operation
		if gaveUp {
			stranded = d.takeWaiting(l)
		}
		op.done(err)
		for _, waiting := range stranded {
			waiting.unwatch()
			waiting.done(err)
		}
	}
}

// next returns the oldest operation whose container is free, or retires the worker. A worker that
// frees a container looks again, so nothing is left behind.
func (d *dispatcher) next(node yarn.NodeID, l *lane, finished *operation) *operation {
	d.mu.Lock()
	defer d.mu.Unlock()
	if finished != nil {
		delete(l.busy, finished.container)
	}
	i := slices.IndexFunc(l.waiting, func(op *operation) bool { return !l.busy[op.container] })
	if i < 0 {
		if l.workers--; l.workers == 0 {
			delete(d.lanes, node)
		}
		return nil
	}
	op := l.waiting[i]
	copy(l.waiting[1:], l.waiting[:i])
	l.waiting[0], l.waiting = nil, l.waiting[1:]
	l.busy[op.container] = true
	return op
}

func (d *dispatcher) run(op *operation) (gaveUp bool, err error) {
	ctx, cancel := context.WithCancelCause(op.ctx)
	defer cancel(nil)
	defer context.AfterFunc(d.life, func() { cancel(context.Cause(d.life)) })()

	if err = d.acquireAndCall(ctx, op); err == nil {
		return false, nil
	}
	if cause := cmp.Or(pace.ContextError(op.ctx), context.Cause(d.life)); cause != nil {
		return false, cause
	}
	return failover.GaveUp(err), err
}

func (d *dispatcher) acquireAndCall(ctx context.Context, op *operation) error {
	if err := cmp.Or(d.life.Err(), ctx.Err()); err != nil {
		return err
	}
	if err := d.slots.Acquire(ctx, 1); err != nil {
		return err
	}
	defer d.slots.Release(1)
	return op.call(ctx)
}

func (d *dispatcher) takeWaiting(l *lane) []*operation {
	d.mu.Lock()
	defer d.mu.Unlock()
	waiting := l.waiting
	l.waiting = nil
	return waiting
}
