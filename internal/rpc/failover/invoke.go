package failover

import (
	"context"
	"errors"
	"log/slog"
	"time"

	"github.com/cenkalti/backoff/v4"
	"google.golang.org/grpc"

	"github.com/yarnkit/yarnkit/internal/pace"
	"github.com/yarnkit/yarnkit/internal/rpc"
	"github.com/yarnkit/yarnkit/yarn"
)

const (
	// The configured retry intervals, 30 s and 10 s by default, would only add to an outage.
	firstBackoff = 20 * time.Millisecond
	maxBackoff   = time.Second
	// warnEvery spaces a channel's warnings. The retries between them are logged at debug level.
	warnEvery = 10 * time.Second
)

type resentOption struct {
	grpc.EmptyCallOption
	resent *bool
}

// Resent is a call option that sets *resent if the call was tried again after a copy of it
// may have been applied. The outcome, even a refused login, may then be that of a repeat.
func Resent(resent *bool) grpc.CallOption { return resentOption{resent: resent} }

// A call is one Invoke, over all its tries.
type call struct {
	id      rpc.CallID
	method  string
	body    []byte
	reply   any // as for [rpc.Conn.Call]
	options []grpc.CallOption

	tries        int
	address      string // of the latest try
	maybeApplied bool
	lastFailure  error                       // that led to a retry
	backoff      *backoff.ExponentialBackOff // from the first failure on
}

// Invoke makes a call for a generated stub. Every try sends the same bytes under the same id.
func (c *Channel) Invoke(ctx context.Context, fullMethod string, request, reply any, options ...grpc.CallOption) (err error) {
	k := call{id: c.ids.Next(), reply: reply, options: options}
	_, k.method = rpc.SplitMethod(fullMethod)
	if k.body, err = rpc.Encode(request); err != nil {
		return c.failure(&k, err)
	}
	for {
		if err = c.try(ctx, &k); err == nil {
			break
		}
		if err = c.prepareRetry(ctx, &k, err); err != nil {
			return err
		}
	}
	if k.backoff != nil {
		c.logger.InfoContext(ctx, "the "+c.daemon+" answered", "method", k.method, "address", k.address, "tries", k.tries, "after", k.backoff.GetElapsedTime().Round(time.Millisecond))
	}
	return nil
}

func (c *Channel) try(ctx context.Context, k *call) (err error) {
	for _, option := range k.options {
		if o, ok := option.(resentOption); ok {
			*o.resent = k.maybeApplied
		}
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	l, err := c.connect(ctx)
	k.tries++
	k.address = c.addressOf(l, err)
	if c.trace != nil {
		var end func(error)
		ctx, end = c.trace(ctx, yarn.Call{Protocol: c.service, Method: k.method, Address: k.address, Try: k.tries})
		defer func() { end(err) }()
	}
	if err != nil {
		return err
	}
	if c.probe != "" {
		defer c.doubtSilence(l).Stop()
	}
	sent, err := l.CallAs(ctx, k.id, k.method, k.body, k.reply)
	k.id.Retries++
	if err == nil {
		return nil
	}
	if sent && !isRemote(err) || lostBehindRouter(err) {
		k.maybeApplied = true
	}
	if kind := classify(err); ctx.Err() == nil && (kind == broken || kind == standby) {
		c.abandon(l)
	}
	return err
}

// prepareRetry waits until the next try is due, or returns the error with which the call ends.
func (c *Channel) prepareRetry(ctx context.Context, k *call, err error) error {
	switch kind := classify(err); {
	case c.lifetime.Err() != nil && !isRemote(err):
		return c.failure(k, ErrClosed)
	case ctx.Err() != nil && !isRemote(err):
		return c.interrupted(k, pace.ContextError(ctx))
	case errors.Is(err, rpc.ErrClosed): // retired just before the call could use it
		return nil
	case kind == final:
		return c.failure(k, err)
	case k.maybeApplied && !c.mayResend(k.method):
		return c.notResent(k, err)
	case kind == broken && !c.worthWaitingFor():
		return c.neverAnswered(k, err)
	}
	k.lastFailure = err
	if k.backoff == nil {
		// No jitter: clients are out of step already, and a simulation must replay.
		k.backoff = backoff.NewExponentialBackOff(
			backoff.WithInitialInterval(firstBackoff), backoff.WithMultiplier(2), backoff.WithMaxInterval(maxBackoff),
			backoff.WithRandomizationFactor(0), backoff.WithMaxElapsedTime(max(c.budget, 1)))
	}
	wait := k.backoff.NextBackOff()
	if wait == backoff.Stop {
		return c.gaveUp(k, err)
	}
	c.logger.Log(ctx, c.retryLevel(), "the "+c.daemon+" is not available; retrying",
		"method", k.method, "address", k.address, "try", k.tries, "limit", c.budgetText(), "error", describe(err))
	select {
	case <-time.After(wait):
		return nil
	case <-ctx.Done():
		return c.interrupted(k, pace.ContextError(ctx))
	case <-c.lifetime.Done():
		return c.failure(k, ErrClosed)
	}
}

func (c *Channel) worthWaitingFor() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.patient || c.answered
}

func (c *Channel) retryLevel() slog.Level {
	c.mu.Lock()
	defer c.mu.Unlock()
	if time.Since(c.warned) < warnEvery {
		return slog.LevelDebug
	}
	c.warned = time.Now()
	return slog.LevelWarn
}
