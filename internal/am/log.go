package am

import (
	"context"
	"log/slog"
	"sync"
	"time"

	"github.com/yarnkit/yarnkit/internal/pace"
)

// maxBacklog is how many records may wait for a handler that has stalled.
const maxBacklog = 10_000

// A Log passes records to the user's handler in order, on a goroutine of its own. So a client may
// log while it holds a lock, a handler may call the client, and a slow one delays no heartbeat.
type Log struct {
	// Logger is the one to log to. It never runs the user's code, except in With and WithGroup.
	Logger *slog.Logger

	user slog.Handler

	mu      sync.Mutex
	backlog []logEntry
	dropped int
	drained chan struct{} // closed when the backlog is empty again; nil while nothing is being passed on
}

type logEntry struct {
	ctx     context.Context
	handler slog.Handler
	record  slog.Record
}

// NewLog returns a Log that ends in logger.
func NewLog(logger *slog.Logger) *Log {
	l := &Log{Logger: logger, user: logger.Handler()}
	if l.user != slog.DiscardHandler {
		l.Logger = slog.New(queueingHandler{l, l.user})
	}
	return l
}

// Flush waits until the handler has had every record, or for [pace.Grace], as the handler itself may be the caller.
func (l *Log) Flush() {
	l.mu.Lock()
	drained := l.drained
	l.mu.Unlock()
	if drained != nil {
		select {
		case <-drained:
		case <-time.After(pace.Grace):
		}
	}
}

func (l *Log) add(entry logEntry) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if len(l.backlog) == maxBacklog {
		l.dropped++
		return
	}
	l.backlog = append(l.backlog, entry)
	if l.drained == nil {
		l.drained = make(chan struct{})
		go l.drain()
	}
}

func (l *Log) drain() {
	for entries, dropped := l.take(); len(entries) > 0; entries, dropped = l.take() {
		for _, e := range entries {
			if e.handler.Enabled(e.ctx, e.record.Level) {
				_ = e.handler.Handle(e.ctx, e.record) // As in slog.Logger, there is nobody to tell.
			}
		}
		if dropped > 0 {
			slog.New(l.user).Warn("log records were dropped, as the handler is too slow", "count", dropped)
		}
	}
}

// take empties the backlog. If there is none, the draining goroutine must end.
func (l *Log) take() (entries []logEntry, dropped int) {
	l.mu.Lock()
	defer l.mu.Unlock()
	entries, dropped, l.backlog, l.dropped = l.backlog, l.dropped, nil, 0
	if len(entries) == 0 {
		close(l.drained)
		l.drained = nil
	}
	return entries, dropped
}

type queueingHandler struct {
	log  *Log
	next slog.Handler
}

// Enabled leaves the question until later, as the user's answer is user code too.
func (queueingHandler) Enabled(context.Context, slog.Level) bool { return true }

func (h queueingHandler) Handle(ctx context.Context, record slog.Record) error {
	h.log.add(logEntry{ctx, h.next, record.Clone()})
	return nil
}

func (h queueingHandler) WithAttrs(attrs []slog.Attr) slog.Handler {
	return queueingHandler{h.log, h.next.WithAttrs(attrs)}
}

func (h queueingHandler) WithGroup(name string) slog.Handler {
	return queueingHandler{h.log, h.next.WithGroup(name)}
}
