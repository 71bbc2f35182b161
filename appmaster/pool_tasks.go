package appmaster

import (
	"context"
	"fmt"

	"github.com/yarnkit/yarnkit/appmaster/internal/journal"
	"github.com/yarnkit/yarnkit/internal/am"
	"github.com/yarnkit/yarnkit/internal/workerlink/pb"
)

type task struct {
	id     TaskID
	input  []byte
	worker *poolWorker
	// setback is nil until something has gone wrong with it.
	setback *setback
	// alone keeps it out of batches, so that if it kills its worker, it is known to be the cause.
	alone bool

	done bool
	// claim is the room that its result takes until it has been handled.
	claim  claim
	output []byte
	err    error
	// recorded is its result from an earlier attempt.
	recorded *journal.Entry
}

func (t *task) setbacks() *setback {
	if t.setback == nil {
		t.setback = new(setback)
	}
	return t.setback
}

func (t *task) String() string {
	const shown = 100
	if len(t.input) > shown {
		return fmt.Sprintf("task %d (%.*s...)", t.id, shown, t.input)
	}
	return fmt.Sprintf("task %d (%s)", t.id, t.input)
}

func (p *pool) add(input []byte, hosts []string) (TaskID, error) {
	recorded, err := p.replay.Take(input)
	if err != nil {
		return 0, p.m.replayFailed(err)
	}
	p.m.mu.Lock()
	defer p.m.mu.Unlock()
	if p.phase == poolClosed {
		return 0, ErrPoolClosed
	}
	p.lastID++
	t := &task{id: p.lastID, input: input, recorded: recorded}
	p.unhandled++
	p.inputBytes += len(input)
	if t.recorded != nil {
		p.replayed++
		p.finish(t, nil, nil)
		return t.id, nil
	}
	p.unfinished[t.id] = t
	if len(hosts) > 0 && p.options.LocalityWait > 0 {
		p.locality.add(t, hosts)
	} else {
		p.queue = append(p.queue, t)
	}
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

// finish gives a task its one result. A line or a worker that still holds the task skips it from now on.
func (p *pool) finish(t *task, output []byte, err error) {
	t.done, t.output, t.err = true, output, err
	delete(p.unfinished, t.id)
	if err == nil {
		p.succeeded++
	} else {
		p.failed++
	}
	if t.setback != nil {
		t.setback.close()
	}
	size := len(output)
	if f, failed := err.(*FailedError); failed { //nolint:errorlint // The pool made it.
		size = len(f.Err.Error()) + len(f.Stderr)
	}
	t.claim.bytes = int32(size)
	p.intake.take(t.claim)
	p.finished = append(p.finished, t)
	am.Signal(p.news)
}
