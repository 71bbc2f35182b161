package simulation

import (
	"context"
	"fmt"
	"hash/fnv"
	"log/slog"
	"math/rand/v2"
	"strings"
	"sync"
	"time"
)

// A journal is what happened under one seed, in virtual time.
type journal struct {
	start time.Time

	mu         sync.Mutex
	events     []string
	violations []string
	reached    map[string]int
}

func (j *journal) note(format string, args ...any) string {
	j.mu.Lock()
	defer j.mu.Unlock()
	event := fmt.Sprintf("%11.6f %s", time.Since(j.start).Seconds(), fmt.Sprintf(format, args...))
	j.events = append(j.events, event)
	return event
}

// check records a violation unless ok holds, and returns ok.
func (j *journal) check(ok bool, format string, args ...any) bool {
	if !ok {
		event := j.note("VIOLATION: "+format, args...)
		j.mu.Lock()
		defer j.mu.Unlock()
		j.violations = append(j.violations, event)
	}
	return ok
}

func (j *journal) reach(situation string) {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.reached[situation]++
}

// Write takes the lines of the clients' logger.
func (j *journal) Write(line []byte) (int, error) {
	j.note("  log %s", strings.TrimSpace(string(line)))
	return len(line), nil
}

func (j *journal) logger() *slog.Logger {
	return slog.New(slog.NewTextHandler(j, &slog.HandlerOptions{Level: slog.LevelDebug, ReplaceAttr: func(_ []string, a slog.Attr) slog.Attr {
		if a.Key == slog.TimeKey || a.Key == slog.LevelKey || a.Key == "attempt" {
			return slog.Attr{}
		}
		return a
	}}))
}

// dice are random numbers that depend on the seed and on what they are for, and
// not on the order in which goroutines happen to draw them. That lets a seed replay.
type dice struct{ *rand.Rand }

func roll(seed uint64, purpose string) dice {
	hash := fnv.New64a()
	hash.Write([]byte(purpose))
	return dice{rand.New(rand.NewPCG(seed, hash.Sum64()))}
}

func (d dice) chance(percent int) bool { return d.IntN(100) < percent }

// upTo favours short times, so that events often crowd together.
func (d dice) upTo(limit time.Duration) time.Duration {
	f := d.Float64()
	return time.Duration(f*f*f*float64(limit)) + time.Duration(1+d.IntN(1000))
}

func pick[T any](d dice, choices ...T) T { return choices[d.IntN(len(choices))] }

// pause sleeps, and reports whether ctx outlasted it.
func pause(ctx context.Context, d time.Duration) bool {
	select {
	case <-time.After(d):
		return true
	case <-ctx.Done():
		return false
	}
}
