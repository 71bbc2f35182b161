// Package pace spaces out heartbeats and polls: quickly while things happen, slowly while they don't.
package pace

import (
	"context"
	"time"
)

const (
	// Shortest is the least time between two calls.
	Shortest = 20 * time.Millisecond
	// Longest is the most.
	Longest = time.Second

	// News that comes after a quiet spell is heard late by at most this fraction of the spell.
	lateness = 20
)

// Interval returns the pause before the next call, given how long nothing has happened.
func Interval(quiet time.Duration) time.Duration {
	// The square takes over after a few seconds, so that a waiting application soon costs little.
	seconds := min(max(quiet, 0), time.Minute).Seconds()
	waiting := time.Duration(seconds * seconds / 64 * float64(time.Second))
	return min(Longest, max(Shortest, quiet/lateness, waiting))
}

// Poll calls check until it is done or fails, or ctx ends. A check that saw a change makes the
// next ones come quickly again.
func Poll(ctx context.Context, check func() (done, changed bool, err error)) error {
	lastChange := time.Now()
	for {
		done, changed, err := check()
		if done || err != nil {
			return err
		}
		if changed {
			lastChange = time.Now()
		}
		if err := Sleep(ctx, Interval(time.Since(lastChange))); err != nil {
			return err
		}
	}
}

// Sleep waits for d, or returns ctx's error if that ends first.
func Sleep(ctx context.Context, d time.Duration) error {
	timer := time.NewTimer(d)
	defer timer.Stop()
	select {
	case <-timer.C:
		return nil
	case <-ctx.Done():
		return ContextError(ctx)
	}
}
