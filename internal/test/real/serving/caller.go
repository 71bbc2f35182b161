//go:build hadoop

package serving

import (
	"context"
	"fmt"
	"sync"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/yarnkit/yarnkit/service"
)

const (
	readInterval = 500 * time.Millisecond
	callInterval = 25 * time.Millisecond
)

// A Caller is a client that reads the endpoints twice a second, keeps calling all of them, and never tries again.
type Caller struct {
	least int

	mu        sync.Mutex
	endpoints []string
	readAt    time.Time
	stalest   time.Duration
	calls     int
	failures  []string
	seen      map[Answer]bool
}

// Call starts a Caller, which fails the test if a call fails, or if there are ever fewer endpoints than least.
// It ends with the test, or when stop is called.
func (s *Service) Call(least int) (c *Caller, stop func()) {
	s.t.Helper()
	ctx, cancel := context.WithCancel(s.t.Context())
	attached, err := service.Attach(ctx, s.RM, s.Name, service.Options{})
	c = &Caller{least: least, seen: map[Answer]bool{}}
	var running sync.WaitGroup
	stop = sync.OnceFunc(func() {
		cancel()
		running.Wait()
		s.t.Logf("%d calls and %d failures; the list of endpoints was at most %v old", c.calls, len(c.failures), c.stalest.Round(time.Millisecond))
		assert.Positive(s.t, c.calls)
		assert.Empty(s.t, c.failures[:min(len(c.failures), 10)])
	})
	s.t.Cleanup(stop)
	require.NoError(s.t, err)

	c.read(ctx, attached)
	running.Go(func() { repeat(ctx, readInterval, func() { c.read(ctx, attached) }) })
	running.Go(func() { repeat(ctx, callInterval, c.callAll) })
	return c, stop
}

func repeat(ctx context.Context, interval time.Duration, do func()) {
	for ticks := time.Tick(interval); ctx.Err() == nil; <-ticks {
		do()
	}
}

func (c *Caller) read(ctx context.Context, s *service.Service) {
	start := time.Now()
	endpoints, err := s.Endpoints(ctx, "web")
	c.mu.Lock()
	defer c.mu.Unlock()
	switch {
	case ctx.Err() != nil:
	case err != nil:
		c.fail("reading the endpoints: %v", err)
	case len(endpoints) < c.least:
		c.fail("the only endpoints are %q", endpoints)
	default:
		c.endpoints, c.readAt = endpoints, start
	}
}

func (c *Caller) callAll() {
	c.mu.Lock()
	endpoints, age := c.endpoints, time.Since(c.readAt)
	c.stalest = max(c.stalest, age)
	c.mu.Unlock()

	var calls sync.WaitGroup
	for _, endpoint := range endpoints {
		calls.Go(func() {
			answer, err := call(endpoint)
			c.mu.Lock()
			defer c.mu.Unlock()
			if c.calls++; err != nil {
				c.fail("with a list that was %v old: %v", age, err)
				return
			}
			c.seen[answer] = true
		})
	}
	calls.Wait()
}

func (c *Caller) fail(format string, args ...any) {
	c.failures = append(c.failures, time.Now().Format("15:04:05.000 ")+fmt.Sprintf(format, args...))
}

// Seen returns one answer from each process of a release that has ever answered.
func (c *Caller) Seen(release string) (answers []Answer) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for answer := range c.seen {
		if answer.Release == release {
			answers = append(answers, answer)
		}
	}
	return answers
}
