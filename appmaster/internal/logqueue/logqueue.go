// Package logqueue passes log records to a handler on a goroutine of its own. Code that holds a
// lock can then log: the handler may be slow, or call back into that code.
package logqueue

import (
	"context"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"
)

// capacity is how many records may wait for the handler. Further ones are counted and dropped.
const capacity = 4096

// An entry is a record, and a function that returns the handler that it is meant for.
type entry struct {
	ctx    context.Context
	record slog.Record
	target func() slog.Handler
}

type queue struct {
	entries chan entry
	dropped atomic.Int64
	// debug is whether the handler wanted debug records when it was last asked.
	debug atomic.Bool
}

// Start returns a logger that passes its records to logger in order, and never waits for it. Stop
// waits until the records so far have been handled. Later ones are lost.
func Start(logger *slog.Logger) (queued *slog.Logger, stop func()) {
	q := &queue{entries: make(chan entry, capacity)}
	q.debug.Store(logger.Enabled(context.Background(), slog.LevelDebug))
	stopping := make(chan struct{})
	var running sync.WaitGroup
	running.Go(func() {
		for {
			select {
			case e := <-q.entries:
				q.deliver(e)
			case <-stopping:
				for range len(q.entries) {
					q.deliver(<-q.entries)
				}
				return
			}
		}
	})
	return slog.New(handler{q, logger.Handler}), func() { close(stopping); running.Wait() }
}

func (q *queue) deliver(e entry) {
	target := e.target()
	handle := func(record slog.Record) {
		if target.Enabled(e.ctx, record.Level) {
			_ = target.Handle(e.ctx, record) // slog.Logger drops this error too.
		}
	}
	handle(e.record)
	if n := q.dropped.Swap(0); n > 0 {
		record := slog.NewRecord(time.Now(), slog.LevelWarn, "the log handler fell behind, and records were dropped", 0)
		record.Add("count", n)
		handle(record)
	}
	q.debug.Store(target.Enabled(e.ctx, slog.LevelDebug))
}

// A handler calls no method of its target, since each of them is the user's code.
type handler struct {
	*queue
	target func() slog.Handler
}

func (h handler) Enabled(_ context.Context, level slog.Level) bool {
	return level >= slog.LevelInfo || h.debug.Load()
}

func (h handler) Handle(ctx context.Context, record slog.Record) error {
	select {
	case h.entries <- entry{context.WithoutCancel(ctx), record.Clone(), h.target}:
	default:
		h.dropped.Add(1)
	}
	return nil
}

func (h handler) WithAttrs(attrs []slog.Attr) slog.Handler {
	return handler{h.queue, sync.OnceValue(func() slog.Handler { return h.target().WithAttrs(attrs) })}
}

func (h handler) WithGroup(name string) slog.Handler {
	return handler{h.queue, sync.OnceValue(func() slog.Handler { return h.target().WithGroup(name) })}
}
