package appmaster

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/yarnkit/yarnkit/appmaster/internal/journal"
	"github.com/yarnkit/yarnkit/internal/am"
	"github.com/yarnkit/yarnkit/internal/workerlink"
	"github.com/yarnkit/yarnkit/internal/workerlink/pb"
)

// maxBatch is the most tasks that a worker is given at once.
const maxBatch = 256

type task struct {
	id     TaskID
	input  []byte
	worker *poolWorker
	// culprit is nil until a try has failed.
	culprit *culprit
	tries   int32
	// alone keeps it out of batches, so that if it kills its worker, that is known.
	alone bool

	done     bool
	output   []byte
	err      error
	recorded *journal.Entry
}

func (t *task) String() string {
	const shown = 100
	if len(t.input) > shown {
		return fmt.Sprintf("task %d (%.*s...)", t.id, shown, t.input)
	}
	return fmt.Sprintf("task %d (%s)", t.id, t.input)
}

func (p *pool) add(input []byte) (TaskID, error) {
	p.m.mu.Lock()
	defer p.m.mu.Unlock()
	if p.phase == poolClosed {
		return 0, ErrPoolClosed
	}
	p.lastID++
	t := &task{id: p.lastID, input: input, recorded: p.replay.Take(input)}
	p.unhandled++
	p.inputBytes += len(input)
	if t.recorded != nil {
		p.replayed++
		p.finish(t, nil, nil)
		return t.id, nil
	}
	p.unfinished[t.id] = t
	p.queue = append(p.queue, t)
	p.balance()
	return t.id, nil
}

func (p *pool) cancel(id TaskID) {
	p.m.mu.Lock()
	defer p.m.mu.Unlock()
	t := p.unfinished[id]
	if t == nil {
		return
	}
	if w := t.worker; w != nil && w.link != nil {
		w.link.send(&pb.Order{Cancel: []uint64{uint64(id)}})
	}
	p.finish(t, nil, fmt.Errorf("%v: %w", t, context.Canceled))
}

// finish gives a task its one result. Whatever still holds the task passes over it from now on.
func (p *pool) finish(t *task, output []byte, err error) {
	t.done, t.output, t.err = true, output, err
	delete(p.unfinished, t.id)
	if err == nil {
		p.succeeded++
	} else {
		p.failed++
	}
	p.outputBytes += len(output)
	p.finished = append(p.finished, t)
	am.Signal(p.news)
}

// charge spends one of a task's tries, or with hopeless all of them.
func (p *pool) charge(t *task, f FailedError, hopeless bool) {
	t.tries++
	f.What, f.Tries = t.String(), int(t.tries)
	p.m.noteFailure(f)
	if !hopeless {
		if t.culprit == nil {
			t.culprit = new(culprit)
		}
		p.m.hosts.failed(f.Container.Node, t.culprit, time.Now())
	}
	if hopeless || f.Tries >= p.options.Tries {
		p.finish(t, nil, &f)
		return
	}
	time.AfterFunc(retryPause(f.Tries), func() {
		p.m.mu.Lock()
		defer p.m.mu.Unlock()
		p.requeue(t)
		p.balance()
	})
}

// retryPause doubles from a quarter of a second to half a minute.
func retryPause(tries int) time.Duration { return time.Second / 4 << min(tries-1, 7) }

// requeue puts a task ahead of those that have never run.
func (p *pool) requeue(t *task) {
	if !t.done && p.phase == poolRunning {
		p.retries = append(p.retries, t)
	}
}

// next returns the line whose first task is the next to run, or nil.
func (p *pool) next() *[]*task {
	for _, line := range [...]*[]*task{&p.retries, &p.queue} {
		for len(*line) > 0 && (*line)[0].done {
			pop(line)
		}
		if len(*line) > 0 {
			return line
		}
	}
	return nil
}

func pop(line *[]*task) *task {
	t := (*line)[0]
	(*line)[0], *line = nil, (*line)[1:]
	return t
}

// dispatch gives tasks to idle workers, unless results are piling up.
func (p *pool) dispatch() {
	for len(p.idle) > 0 && p.outputBytes < maxHeld && len(p.finished) < p.options.Backlog {
		line := p.next()
		if line == nil {
			return
		}
		if w := p.takeIdle((*line)[0]); p.m.hosts.excluded(w.container.Node.Host) {
			w.dismiss()
		} else {
			p.assign(w)
		}
	}
}

// takeIdle prefers the worker that was busy last, so that those in excess stay idle and are given
// back, and a host on which t has not failed.
func (p *pool) takeIdle(t *task) *poolWorker {
	chosen := len(p.idle) - 1
	if t.culprit != nil {
		for i, w := range slices.Backward(p.idle) {
			if w.container.Node.Host != t.culprit.host {
				chosen = i
				break
			}
		}
	}
	w := p.idle[chosen]
	p.idle = slices.Delete(p.idle, chosen, chosen+1)
	return w
}

// assign sends a batch: as many tasks as the worker has shown that it runs quickly, and no more
// than its share of those that wait.
func (p *pool) assign(w *poolWorker) {
	share := (len(p.retries) + len(p.queue) + p.usable - 1) / p.usable
	order := &pb.Order{TimeoutNanos: int64(p.options.TaskTimeout)}
	for size := 0; len(w.tasks) < min(w.batch, share) && size < workerlink.FullMessage; {
		line := p.next()
		if line == nil || (*line)[0].alone && len(w.tasks) > 0 {
			break
		}
		t := pop(line)
		t.worker, w.tasks = w, append(w.tasks, t)
		order.Tasks = append(order.Tasks, &pb.Task{Id: uint64(t.id), Input: t.input})
		if size += len(t.input); t.alone {
			break
		}
	}
	w.since, w.assigned = time.Now(), len(w.tasks)
	w.link.send(order)
}
