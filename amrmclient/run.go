package amrmclient

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"

	"github.com/yarnkit/yarnkit/internal/pace"
)

// Run delivers the callbacks of this client and of its nmclient, in order, on the calling
// goroutine. It returns nil once [Client.Unregister] has succeeded, and otherwise the reason:
//
//   - The end of ctx, a callback's panic, or a [Rejection] with no [Options.OnRejected]. Heartbeats
//     go on, so the caller may unregister, or call Run again and lose nothing.
//   - [ErrClosed], or the error that ended the heartbeats. If the application was killed, that
//     matches [yarn.ErrAttemptNotFound] or [yarn.ErrInvalidToken].
func (c *Client) Run(ctx context.Context) error {
	c.mu.Lock()
	early := c.phase != registered && c.life.Err() == nil
	c.mu.Unlock()
	if early {
		return ErrNotRegistered
	}
	if !c.running.CompareAndSwap(false, true) {
		return errors.New("amrmclient: Run is already running")
	}
	defer c.running.Store(false)
	defer c.logs.Flush() // The program may exit as soon as Run returns.

	for c.life.Err() == nil {
		if ctx.Err() != nil {
			return pace.ContextError(ctx)
		}
		if callback := c.queue.Pop(); callback != nil {
			if err := c.deliver(ctx, callback); err != nil {
				return err
			}
			continue
		}
		select {
		case <-c.queue.Posted():
		case <-c.life.Done():
		case <-ctx.Done():
		}
	}
	return c.outcome()
}

// Post has Run call f, after the callbacks that are already queued. It never blocks. Whatever is
// still queued when the client ends is dropped.
func (c *Client) Post(f func(context.Context)) {
	if f != nil && c.life.Err() == nil {
		c.queue.Post(f)
	}
}

func (c *Client) deliver(ctx context.Context, callback func(context.Context)) (err error) {
	defer func() {
		err, c.failure = c.failure, nil
		if value := recover(); value != nil {
			err = fmt.Errorf("a callback panicked: %v\n\n%s", value, debug.Stack())
		}
	}()
	callback(ctx)
	return nil
}

// outcome is why life ended: nil for a confirmed Unregister.
func (c *Client) outcome() error {
	if err := context.Cause(c.life); !errors.Is(err, errUnregistered) {
		return err
	}
	return nil
}

// notify queues a notice for a listener from Options, if there is one.
func notify[Notice any](c *Client, listener func(context.Context, Notice), notice Notice) {
	if listener != nil {
		c.queue.Post(func(ctx context.Context) { listener(ctx, notice) })
	}
}
