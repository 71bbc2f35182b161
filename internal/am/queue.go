package am

import (
	"context"
	"sync"
)

// Queue is an unbounded line of callbacks, so that nobody who posts ever waits for user code.
type Queue struct {
	mu        sync.Mutex
	callbacks []func(context.Context)
	posted    chan struct{}
}

// NewQueue returns an empty queue.
func NewQueue() *Queue { return &Queue{posted: make(chan struct{}, 1)} }

// Post adds a callback at the end.
func (q *Queue) Post(callback func(context.Context)) {
	q.mu.Lock()
	q.callbacks = append(q.callbacks, callback)
	q.mu.Unlock()
	Signal(q.posted)
}

// Pop removes and returns the first callback, or nil if there is none.
func (q *Queue) Pop() func(context.Context) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if len(q.callbacks) == 0 {
		return nil
	}
	callback := q.callbacks[0]
	q.callbacks[0] = nil
	q.callbacks = q.callbacks[1:]
	return callback
}

// Posted is ready after a Post that the last receive did not cover.
func (q *Queue) Posted() <-chan struct{} { return q.posted }

// Signal wakes the goroutine that receives from wake, whose buffer of one folds repeated signals.
func Signal(wake chan<- struct{}) {
	select {
	case wake <- struct{}{}:
	default:
	}
}
