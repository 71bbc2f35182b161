package appmaster_test

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/yarnkit/yarnkit/appmaster"
	"github.com/yarnkit/yarnkit/yarntest"
)

type logBuffer struct {
	mu   sync.Mutex
	text strings.Builder
}

func (b *logBuffer) Write(p []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.text.Write(p)
}

// keepLog returns a function that counts a phrase in the ApplicationMaster's log.
func (w *world) keepLog() (count func(phrase string) int) {
	var log logBuffer
	w.options.Logger = slog.New(slog.NewTextHandler(&log, nil))
	return func(phrase string) int {
		log.mu.Lock()
		defer log.mu.Unlock()
		return strings.Count(log.text.String(), phrase)
	}
}

func crash(ctx context.Context, c call) (int, error) {
	c.die()
	<-ctx.Done()
	return 0, ctx.Err()
}

func TestBadInputsGetNoHostExcluded(t *testing.T) {
	for name, bad := range map[string]func(n int) bool{
		"in a row":  func(n int) bool { return n%1000/10 == 50 },
		"the first": func(n int) bool { return n%1000 < 10 },
		"scattered": func(n int) bool { return n%100 == 7 },
	} {
		for _, tries := range []int{1, 4} {
			t.Run(fmt.Sprint(name, " ", tries), func(t *testing.T) {
				inBubble(t, nil, serving(func(ctx context.Context, c call, n int) (int, error) {
					if bad(n) {
						return crash(ctx, c)
					}
					return n * n, nil
				}), func(t *testing.T, w *world) {
					got, logged := results{}, w.keepLog()
					require.NoError(t, w.run(numbers(3000, appmaster.PoolOptions{MaxWorkers: 16, Tries: tries}, got)))
					for n, r := range got {
						if bad(n) {
							assert.Equal(t, tries, requireFailure(t, r.Err).Tries)
							delete(got, n)
						}
					}
					requireSquares(t, 2970, got)
					assert.Equal(t, 30*tries, logged(") failed"))
					assert.Zero(t, logged("is excluded"))
				})
			})
		}
	}
}

func TestABadHostIsExcludedAndFailsNoTask(t *testing.T) {
	for name, fail := range map[string]func(context.Context, call) (int, error){
		"crashes": crash,
		"errors":  func(context.Context, call) (int, error) { return 0, errors.New("bad disk") },
	} {
		for _, tc := range []struct {
			workers, tries int
			taskTime       time.Duration
		}{{1, 2, time.Second}, {1, 4, time.Second}, {4, 2, 2 * time.Minute}, {8, 4, 2 * time.Minute}, {8, 4, time.Second}} {
			t.Run(fmt.Sprint(name, tc), func(t *testing.T) {
				inBubble(t, nil, serving(func(ctx context.Context, c call, n int) (int, error) {
					if c.process.Node.Host == "node1" {
						return fail(ctx, c)
					}
					return n * n, sleep(ctx, tc.taskTime)
				}), func(t *testing.T, w *world) {
					got, logged := results{}, w.keepLog()
					require.NoError(t, w.run(numbers(16, appmaster.PoolOptions{MaxWorkers: tc.workers, Tries: tc.tries}, got)))
					requireSquares(t, 16, got)
					assert.Positive(t, logged("on node1"))
					if tc.workers == 8 {
						assert.Equal(t, 1, logged("host node1 is excluded"))
					}
					assert.Zero(t, logged("host node2 is excluded"))
				})
			})
		}
	}
}

func TestABadHostDoesNotEatAllTasksThatHaveOneTry(t *testing.T) {
	inBubble(t, []yarntest.Node{{Count: 2}}, serving(func(ctx context.Context, c call, n int) (int, error) {
		if c.process.Node.Host == "node1" {
			return 0, errors.Join(errors.New("bad disk"), sleep(ctx, 100*time.Millisecond))
		}
		return n * n, sleep(ctx, time.Second)
	}), func(t *testing.T, w *world) {
		logged := w.keepLog()
		require.NoError(t, w.run(numbers(200, appmaster.PoolOptions{MaxWorkers: 4, Tries: 1}, results{})))
		assert.InDelta(t, 21, logged("bad disk"), 1)
	})
}

func TestAHostOnWhichAGangKeepsFailingIsExcluded(t *testing.T) {
	inBubble(t, nil, func(_ context.Context, _ *world, p *yarntest.Process) int {
		if p.Node.Host == "node1" {
			return 1
		}
		return 0
	}, func(t *testing.T, w *world) {
		require.NoError(t, w.run(gangOf(appmaster.GangOptions{Size: 2})))
		assert.Equal(t, "11223344", w.generations())
	})
}
