package appmaster

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/yarnkit/yarnkit/appmaster/internal/journal"
	"github.com/yarnkit/yarnkit/appmaster/internal/statuspage"
	"github.com/yarnkit/yarnkit/internal/am"
	"github.com/yarnkit/yarnkit/internal/pace"
	"github.com/yarnkit/yarnkit/internal/workerlink"
)

// maxInputBytes is the size of unhandled inputs at which feeds wait.
const maxInputBytes = 64 << 20

type poolPhase int

const (
	poolNew poolPhase = iota
	poolRunning
	poolClosed
)

// pool is a [Pool] without its types.
type pool struct {
	m       *Master
	options PoolOptions
	journal *journal.Writer
	replay  *journal.Replay

	// life ends when Run does, and its cause is why the pool cannot go on.
	life  context.Context
	fail  context.CancelCauseFunc
	feeds sync.WaitGroup
	// news wakes Run.
	news chan struct{}

	// Master.mu guards the rest.
	phase   poolPhase
	feeding int
	// room is closed when feeds may go on. It is nil unless one waits.
	room chan struct{}

	// unfinished holds the tasks without a result: in a line, pausing before a retry, or with a worker.
	unfinished map[TaskID]*task
	// The lines hold tasks that have never run, that came back from a worker, and that have failed.
	queue, returned, retries []*task
	// locality holds those that have never run and prefer some hosts.
	locality locality
	// finished holds the results that wait for the handler.
	finished []*task
	lastID   TaskID
	// Tasks count as unhandled from Add until the handler has returned.
	unhandled, inputBytes       int
	intake                      intake
	succeeded, failed, replayed int

	requests []request
	// held counts the pool's containers, usable those that have not been lost or dismissed, and
	// connected those with a stream. The last of idle was busy most recently.
	held, usable, connected int
	usableOn                map[string]int // by host
	idle                    []*poolWorker
	search                  search
	// storageChecks counts the failed downloads for which the file system has yet to answer.
	storageChecks int
	// falseStarts counts the workers that have failed outside a task since any worker last reported on one.
	falseStarts int
	// lastHeld is when the pool last had a usable container, or needed none.
	lastHeld time.Time
}

func newPool(ctx context.Context, m *Master, options PoolOptions) (p *pool, err error) {
	if err := options.complete(); err != nil {
		return nil, err
	}
	if options.Launch, err = m.prepare(options.Name, withStopGrace(options.Launch, options.StopGrace)); err != nil {
		return nil, err
	}
	p = &pool{m: m, options: options, news: make(chan struct{}, 1), unfinished: make(map[TaskID]*task), usableOn: make(map[string]int)}
	if err := p.openJournal(ctx); err != nil {
		return nil, err
	}
	p.life, p.fail = context.WithCancelCause(m.life)
	if err := m.enrol(p); err != nil {
		p.fail(err)
		p.replay.Close()
		return nil, err
	}
	return p, nil
}

func (p *pool) run(ctx context.Context, d decoder) (err error) {
	recording, err := p.start()
	if err != nil {
		return err
	}
	defer func() { err = recording.finish(ctx, err) }()
	defer p.awaitWorkers()
	defer p.close()
	defer context.AfterFunc(ctx, func() { p.fail(pace.ContextError(ctx)) })()

	var handled []*task
	for {
		tasks, over := p.exchange(handled)
		if err := p.deliver(ctx, tasks, d); err != nil {
			return err
		}
		switch handled = tasks; {
		case ctx.Err() != nil:
			return pace.ContextError(ctx)
		case p.life.Err() != nil:
			return p.m.explained(ctx, context.Cause(p.life))
		case over:
			return nil
		case len(tasks) == 0:
			select {
			case <-p.news:
			case <-p.life.Done():
			}
		}
	}
}

// start sets the pool and its journal going.
func (p *pool) start() (*recording, error) {
	p.m.mu.Lock()
	defer p.m.mu.Unlock()
	if p.phase != poolNew {
		return nil, errors.New("appmaster: Pool.Run was already called")
	}
	recording := p.startRecording()
	if recording == nil {
		return nil, context.Cause(p.m.life)
	}
	p.m.log.Info("running a pool", "name", p.options.Name, "maxWorkers", p.options.MaxWorkers)
	p.phase, p.lastHeld = poolRunning, time.Now()
	p.balance()
	return recording, nil
}

// exchange frees the room of the tasks that were handled, and returns the next results. It closes
// the pool under the same lock that Add takes, so no task is accepted and then dropped.
func (p *pool) exchange(handled []*task) (tasks []*task, over bool) {
	// Few are returned at a time, since feeds and workers wait until their room is freed.
	const most = 1024
	p.m.mu.Lock()
	defer p.m.mu.Unlock()
	for i, t := range handled {
		p.unhandled--
		p.inputBytes -= len(t.input)
		p.intake.release(t.claim)
		handled[i] = nil
	}
	if p.room != nil && p.hasRoom() {
		close(p.room)
		p.room = nil
	}
	if over = p.unhandled == 0 && p.feeding == 0; over {
		p.phase = poolClosed
	}
	p.balance()
	n := 0
	for size := 0; n < min(len(p.finished), most) && size < workerlink.FullMessage; n++ {
		size += int(p.finished[n].claim.bytes)
	}
	tasks, p.finished = p.finished[:n:n], p.finished[n:]
	return tasks, over
}

// close gives the workers back, unless the next attempt may want them.
func (p *pool) close() {
	p.m.mu.Lock()
	p.phase = poolClosed
	p.fail(ErrPoolClosed)
	p.ask(0)
	p.endSearch()
	for _, t := range p.m.tenants {
		if w, ok := t.(*poolWorker); ok && w.pool == p && !p.m.leaving() {
			w.dismiss()
		}
	}
	for _, t := range p.unfinished {
		if t.setback != nil {
			t.setback.close()
		}
	}
	p.unfinished, p.queue, p.returned, p.retries, p.finished = nil, nil, nil, nil, nil
	p.locality = locality{}
	p.m.log.Info("a pool has ended", "name", p.options.Name, "succeeded", p.succeeded, "failed", p.failed, "replayed", p.replayed)
	p.m.mu.Unlock()
	p.feeds.Wait()
	p.replay.Close()
}

func (p *pool) feed(produce func(context.Context) error) error {
	p.m.mu.Lock()
	defer p.m.mu.Unlock()
	if p.phase == poolClosed {
		return ErrPoolClosed
	}
	started := p.m.spawn(func() {
		if err := produce(p.life); err != nil {
			p.fail(fmt.Errorf("feeding the pool: %w", err))
		}
		p.m.mu.Lock()
		defer p.m.mu.Unlock()
		p.feeding--
		p.feeds.Done()
		am.Signal(p.news)
	})
	if !started {
		return context.Cause(p.m.life)
	}
	p.feeding++
	p.feeds.Add(1)
	return nil
}

func (p *pool) hasRoom() bool { return p.unhandled < p.options.Backlog && p.inputBytes < maxInputBytes }

func (p *pool) awaitRoom() error {
	for p.life.Err() == nil {
		p.m.mu.Lock()
		if p.hasRoom() {
			p.m.mu.Unlock()
			return nil
		}
		if p.room == nil {
			p.room = make(chan struct{})
		}
		room := p.room
		p.m.mu.Unlock()
		select {
		case <-room:
		case <-p.life.Done():
		}
	}
	return context.Cause(p.life)
}

func (p *pool) groupName() string { return p.options.Name }

func (p *pool) summary() statuspage.Group {
	s := statuspage.Group{
		Name: p.options.Name, Unit: "tasks", State: "finished",
		Total: int(p.lastID), Succeeded: p.succeeded, Failed: p.failed, Replayed: p.replayed,
	}
	if p.phase != poolClosed {
		s.State = fmt.Sprintf("%d of at most %d workers, %d more asked for", p.connected, p.options.MaxWorkers, len(p.requests))
	}
	return s
}
