package appmaster

import (
	"context"
	"errors"
	"time"

	"github.com/yarnkit/yarnkit/appmaster/internal/journal"
	"github.com/yarnkit/yarnkit/internal/pace"
)

// lastWriteTime is how long a pool that has failed waits for its last results to be recorded.
const lastWriteTime = 10 * time.Second

// openJournal prepares to record results, and reads those of earlier attempts.
func (p *pool) openJournal(ctx context.Context) (err error) {
	m := p.m
	if m.state == nil {
		return nil
	}
	folder := journal.Folder{FS: m.state.fsys, Dir: m.state.path("pools", p.options.Name), Retry: m.retryStorage, Warn: m.warn}
	p.journal = journal.NewWriter(folder, m.Attempt().Seq)
	if !m.recovering() {
		return nil
	}
	defer m.holdSurvivors()()
	var scratch string
	if dirs := m.options.Container.LocalDirs; len(dirs) > 0 {
		scratch = dirs[0]
	}
	if p.replay, err = journal.Load(ctx, folder, scratch); err != nil {
		return m.replayFailed(err)
	}
	m.log.Info("read the results of earlier attempts", "name", p.options.Name, "count", p.replay.Len())
	return nil
}

// replayFailed returns err. If the container's own disk is at fault, it first ends the attempt,
// since the next may run on a better node.
func (m *Master) replayFailed(err error) error {
	if errors.Is(err, journal.ErrLocalDisk) {
		m.end(err)
	}
	return err
}

// closeUnusedReplays frees the disk of the pools whose Run was never called.
func (m *Master) closeUnusedReplays() {
	var unused []*journal.Replay
	m.locked(func() {
		for _, g := range m.groups {
			if p, ok := g.(*pool); ok && p.phase == poolNew {
				unused = append(unused, p.replay)
			}
		}
	})
	for _, replay := range unused {
		replay.Close()
	}
}

// A recording is a journal's writer at work.
type recording struct {
	m            *Master
	closed, done chan struct{}
	abandon      context.CancelFunc
}

// startRecording returns nil if the attempt is over. Master.mu is held.
func (p *pool) startRecording() *recording {
	ctx, abandon := context.WithCancel(p.m.life)
	r := &recording{m: p.m, closed: make(chan struct{}), done: make(chan struct{}), abandon: abandon}
	started := p.m.spawn(func() {
		defer close(r.done)
		p.journal.Run(ctx, r.closed, func() { p.m.locked(p.balance) })
	})
	if !started {
		abandon()
		return nil
	}
	return r
}

// finish has the last results written, and returns the outcome of the pool. One that has succeeded
// waits out an outage for that, so that the next attempt need not run its tasks again.
func (r *recording) finish(ctx context.Context, outcome error) error {
	close(r.closed)
	defer func() {
		r.abandon()
		<-r.done
	}()
	if outcome == nil {
		select {
		case <-r.done:
			return context.Cause(r.m.life)
		case <-ctx.Done():
			outcome = pace.ContextError(ctx)
		}
	}
	select {
	case <-r.done:
	case <-time.After(lastWriteTime):
	}
	return outcome
}
