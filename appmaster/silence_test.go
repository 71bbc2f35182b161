package appmaster_test

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/yarnkit/yarnkit/appmaster"
	"github.com/yarnkit/yarnkit/worker"
	"github.com/yarnkit/yarnkit/yarn"
	"github.com/yarnkit/yarnkit/yarntest"
)

// freezingAt returns a worker that SIGSTOP hits in one task: nothing is heard of it until it is killed.
func freezingAt(bad int, freezes *atomic.Int32) program {
	return func(ctx context.Context, w *world, p *yarntest.Process) int {
		var frozen atomic.Bool
		code := serving(func(_ context.Context, _ call, n int) (int, error) {
			if n == bad {
				freezes.Add(1)
				frozen.Store(true)
				w.silence(p.ID)
				<-ctx.Done()
			}
			return n * n, nil
		})(ctx, w, p)
		if frozen.Load() {
			<-ctx.Done()
		}
		return code
	}
}

func TestATaskThatFreezesItsWorkerUsesUpItsOwnTries(t *testing.T) {
	for name, tc := range map[string]struct {
		options      appmaster.PoolOptions
		bad, freezes int
		want         string
	}{
		"timeout":           {appmaster.PoolOptions{Tries: 1, TaskTimeout: 4 * time.Second}, 0, 1, "timed out after 4s"},
		"timeout, in batch": {appmaster.PoolOptions{Tries: 1, TaskTimeout: 4 * time.Second}, 20, 2, "timed out after 4s"},
		"none":              {appmaster.PoolOptions{Tries: 1}, 0, 2, "stopped responding"},
		"none, in batch":    {appmaster.PoolOptions{Tries: 1}, 20, 2, "stopped responding"},
		"none, three tries": {appmaster.PoolOptions{Tries: 3}, 0, 4, "failed 3 times"},
	} {
		t.Run(name, func(t *testing.T) {
			var freezes atomic.Int32
			inBubble(t, nil, freezingAt(tc.bad, &freezes), func(t *testing.T, w *world) {
				got := results{}
				tc.options.MaxWorkers = 1
				require.NoError(t, w.run(numbers(30, tc.options, got)))
				f := requireFailure(t, got[tc.bad].Err)
				assert.ErrorContains(t, f, tc.want)
				if tc.options.TaskTimeout > 0 {
					assert.ErrorIs(t, f, context.DeadlineExceeded)
				}
				assert.EqualValues(t, tc.freezes, freezes.Load())
				delete(got, tc.bad)
				requireSquares(t, 29, got)
			})
		})
	}
}

func TestATaskThatKeepsBreakingItsConnectionEnds(t *testing.T) {
	inBubble(t, nil, serving(func(ctx context.Context, c call, _ int) (int, error) {
		c.mu.Lock()
		c.networks[c.process.ID].Cut()
		c.mu.Unlock()
		return 0, sleep(ctx, time.Hour)
	}), func(t *testing.T, w *world) {
		got := results{}
		require.NoError(t, w.run(numbers(1, appmaster.PoolOptions{Tries: 1}, got)))
		assert.ErrorContains(t, got[0].Err, "connection broke 11 times")
	})
}

func TestTheTasksOfANodeThatIsCutOffRunElsewhereWithinAMinute(t *testing.T) {
	for name, timeout := range map[string]time.Duration{"no timeout": 0, "a timeout that passes meanwhile": 12 * time.Second} {
		t.Run(name, func(t *testing.T) {
			var running sync.Map // each task's latest node
			inBubble(t, []yarntest.Node{{Count: 2}}, serving(func(ctx context.Context, c call, n int) (int, error) {
				running.Store(n, c.process.Node)
				return n * n, sleep(ctx, 10*time.Second)
			}), func(t *testing.T, w *world) {
				got := results{}
				wait := w.start(numbers(6, appmaster.PoolOptions{Tries: 1, TaskTimeout: timeout, IdleTimeout: time.Second}, got))
				node := w.await(6)[0].Node
				time.Sleep(time.Second)
				w.cutOff(node)
				time.Sleep(50 * time.Second)
				for n, where := range running.Range {
					assert.NotEqual(t, node, where, "task %d", n)
				}
				require.NoError(t, wait())
				requireSquares(t, 6, got)
			})
		})
	}
}

func TestAContainerThatIsGrantedOnASilentNodeIsReplaced(t *testing.T) {
	inBubble(t, nil, squares(time.Minute), func(t *testing.T, w *world) {
		w.cutOff(w.Nodes()[0])
		start, got := time.Now(), results{}
		require.NoError(t, w.run(numbers(4, appmaster.PoolOptions{Tries: 1}, got)))
		requireSquares(t, 4, got)
		assert.Less(t, time.Since(start), 100*time.Second)
	})
}

var longMembers = map[string]program{
	"foreign": foreign,
	"joined":  joining(func(ctx context.Context, _ call, _ worker.Member) error { return sleep(ctx, 10*time.Minute) }),
}

func TestANodeThatIsCutOffCostsAGangAMinuteAndNoTry(t *testing.T) {
	for name, run := range longMembers {
		t.Run(name, func(t *testing.T) {
			inBubble(t, []yarntest.Node{{Count: 3}}, run, func(t *testing.T, w *world) {
				wait := w.start(gangOf(appmaster.GangOptions{Size: 6, Tries: 1}))
				node := w.await(6)[0].Node
				time.Sleep(time.Minute)
				w.cutOff(node)
				time.Sleep(59 * time.Second)
				assert.Equal(t, "111111222222", w.generations())
				require.NoError(t, wait())
				assert.Equal(t, "111111222222", w.generations())
			})
		})
	}
}

func TestAGangRunsOnWhileANodeManagerRestarts(t *testing.T) {
	for name, run := range longMembers {
		t.Run(name, func(t *testing.T) {
			inBubble(t, nil, run, func(t *testing.T, w *world) {
				wait := w.start(gangOf(appmaster.GangOptions{Size: 4, Tries: 1}))
				require.NoError(t, w.RestartNode(w.await(4)[0].Node, 3*time.Minute))
				require.NoError(t, wait())
				assert.Equal(t, "1111", w.generations())
			})
		})
	}
}

func TestAnApplicationMasterThatReachesNoNodeGivesUp(t *testing.T) {
	for name, j := range map[string]job{
		"pool": numbers(2, appmaster.PoolOptions{}, results{}),
		"gang": gangOf(appmaster.GangOptions{Size: 1, Tries: 1}),
	} {
		t.Run(name, func(t *testing.T) {
			inBubble(t, nil, nil, func(t *testing.T, w *world) {
				for _, node := range w.Nodes() {
					w.cutOff(node)
				}
				assert.ErrorContains(t, requireFailure(t, w.run(j)), "its node does not answer")
			})
		})
	}
}

func TestAWorkerThatNoNodeManagerKillsLeavesWithinAMinute(t *testing.T) {
	for name, end := range map[string]func(*world, context.CancelFunc){
		"the application ends": func(_ *world, finish context.CancelFunc) { finish() },
		"its container is given up": func(w *world, _ context.CancelFunc) {
			require.NoError(w.t, w.LoseNode(w.processes()[0].Node))
		},
	} {
		t.Run(name, func(t *testing.T) {
			var first, left atomic.Bool
			inBubble(t, nil, func(ctx context.Context, w *world, p *yarntest.Process) int {
				if first.Swap(true) {
					return squares(time.Hour)(ctx, w, p)
				}
				// Neither the worker nor its task hears of the container's end.
				defer left.Store(true)
				return serving(func(context.Context, call, int) (int, error) {
					return 0, sleep(w.t.Context(), time.Hour)
				})(context.WithoutCancel(ctx), w, p)
			}, func(t *testing.T, w *world) {
				over, finish := context.WithCancel(t.Context())
				wait := w.start(func(ctx context.Context, m *appmaster.Master) error {
					pool, err := appmaster.NewPool[int, int](ctx, m, appmaster.PoolOptions{})
					require.NoError(t, err)
					_, err = pool.Add(1)
					require.NoError(t, err)
					go pool.Run(ctx, func(appmaster.Result[int, int]) error { return nil }) //nolint:errcheck // It ends with the job.
					<-over.Done()
					return nil
				})
				time.Sleep(time.Minute)
				end(w, finish)
				time.Sleep(59 * time.Second)
				assert.True(t, left.Load())
				finish()
				require.NoError(t, wait())
				w.requireOutcome(yarn.FinalSucceeded)
			})
		})
	}
}

func TestASurvivorOnASilentNodeNeitherDelaysThePoolNorKeepsItOnABadHost(t *testing.T) {
	inBubble(t, []yarntest.Node{{Count: 3}}, serving(func(ctx context.Context, c call, n int) (int, error) {
		if err := sleep(ctx, 5*time.Second); err != nil || c.process.Node.Host == "node1" {
			return 0, errors.New("bad disk")
		}
		return n * n, nil
	}), func(t *testing.T, w *world) {
		options, got := appmaster.PoolOptions{MaxWorkers: 2, Tries: 2}, results{}
		w.crashAfter(2*time.Second, numbers(2, options, results{}))
		w.cutOff(w.Nodes()[1])
		start := time.Now()
		require.NoError(t, w.run(numbers(2, options, got)))
		requireSquares(t, 2, got)
		assert.Less(t, time.Since(start), 50*time.Second)
	})
}
