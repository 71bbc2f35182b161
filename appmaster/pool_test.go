package appmaster_test

import (
	"context"
	"errors"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/yarnkit/yarnkit/appmaster"
	"github.com/yarnkit/yarnkit/yarn"
	"github.com/yarnkit/yarnkit/yarntest"
)

func TestFiveThousandTasksShareTwoHundredContainers(t *testing.T) {
	inBubble(t, []yarntest.Node{{Count: 30}}, squares(time.Second), func(t *testing.T, w *world) {
		got := results{}
		require.NoError(t, w.run(numbers(5000, appmaster.PoolOptions{MaxWorkers: 200}, got)))
		requireSquares(t, 5000, got)
		assert.Len(t, w.processes(), 200)
		assert.Equal(t, []string{"./test", "-worker"}, w.processes()[0].Args)
		status, _ := w.Outcome(w.app)
		assert.Equal(t, yarn.FinalSucceeded, status)
	})
}

func TestAnEmptyPoolAsksForNothing(t *testing.T) {
	inBubble(t, nil, squares(0), func(t *testing.T, w *world) {
		require.NoError(t, w.run(numbers(0, appmaster.PoolOptions{}, nil)))
		assert.Empty(t, w.processes())
	})
}

func TestThePoolGrowsWithItsBacklogAndGivesIdleWorkersBack(t *testing.T) {
	inBubble(t, nil, squares(10*time.Second), func(t *testing.T, w *world) {
		require.NoError(t, w.run(func(ctx context.Context, m *appmaster.Master) error {
			pool, err := appmaster.NewPool[int, int](ctx, m, appmaster.PoolOptions{MaxWorkers: 5})
			require.NoError(t, err)
			require.NoError(t, pool.Feed(func(_ context.Context, add func(int) (appmaster.TaskID, error)) error {
				for _, wave := range []struct{ tasks, workers int }{{2, 2}, {12, 5}} {
					for n := range wave.tasks {
						_, err := add(n)
						assert.NoError(t, err)
					}
					time.Sleep(5 * time.Second)
					assert.Len(t, w.Held(w.app), wave.workers)
					time.Sleep(2 * time.Minute)
					assert.Empty(t, w.Held(w.app))
					assert.Empty(t, w.Pending(w.app))
				}
				return nil
			}))
			return pool.Run(ctx, func(r appmaster.Result[int, int]) error { return r.Err })
		}))
		require.Len(t, w.exits, 7)
		for id, code := range w.exits {
			assert.Zero(t, code, "the exit code of %v", id)
		}
	})
}

func TestRequestsAreWithdrawnAsTheBacklogShrinks(t *testing.T) {
	small := []yarntest.Node{{Resource: yarn.Resource{MemoryMB: 1024}}}
	inBubble(t, small, squares(time.Minute), func(t *testing.T, w *world) {
		wait := w.start(numbers(4, appmaster.PoolOptions{}, results{}))
		time.Sleep(30 * time.Second)
		assert.Equal(t, 3, w.Pending(w.app)[0].Count)
		time.Sleep(3 * time.Minute)
		assert.Empty(t, w.Pending(w.app))
		require.NoError(t, wait())
	})
}

func TestAFeedWaitsButAHandlerThatAddsDoesNot(t *testing.T) {
	const backlog, fed, children = 5, 40, 20
	inBubble(t, nil, squares(time.Millisecond), func(t *testing.T, w *world) {
		var handled atomic.Int32
		require.NoError(t, w.run(func(ctx context.Context, m *appmaster.Master) error {
			pool, err := appmaster.NewPool[int, int](ctx, m, appmaster.PoolOptions{Backlog: backlog})
			require.NoError(t, err)
			require.NoError(t, pool.Feed(func(_ context.Context, add func(int) (appmaster.TaskID, error)) error {
				for range fed {
					id, err := add(1)
					if err != nil {
						return err
					}
					// The handler may add its own between the wait and the add.
					assert.LessOrEqual(t, int(id)-int(handled.Load()), backlog+backlog*children)
				}
				return nil
			}))
			assert.ErrorContains(t, pool.Feed(nil), "needs a function")
			time.Sleep(time.Minute)
			id, err := pool.Add(0)
			require.NoError(t, err)
			assert.EqualValues(t, backlog+1, id, "the feed has stopped at the backlog")

			err = pool.Run(ctx, func(r appmaster.Result[int, int]) error {
				for range r.Input * children {
					if _, err := pool.Add(0); err != nil {
						return err
					}
				}
				handled.Add(1)
				return r.Err
			})
			_, late := pool.Add(0)
			assert.ErrorIs(t, late, appmaster.ErrPoolClosed)
			assert.ErrorIs(t, pool.Feed(func(context.Context, func(int) (appmaster.TaskID, error)) error { return nil }), appmaster.ErrPoolClosed)
			return err
		}))
		assert.EqualValues(t, 1+fed*(1+children), handled.Load())
	})
}

func TestASlowHandlerHoldsTheWorkersBack(t *testing.T) {
	var ran atomic.Int32
	inBubble(t, nil, serving(func(ctx context.Context, _ call, n int) (int, error) {
		ran.Add(1)
		return n, sleep(ctx, time.Second)
	}), func(t *testing.T, w *world) {
		require.NoError(t, w.run(func(ctx context.Context, m *appmaster.Master) error {
			pool, err := appmaster.NewPool[int, int](ctx, m, appmaster.PoolOptions{MaxWorkers: 1, Backlog: 10})
			require.NoError(t, err)
			for n := range 100 {
				_, err := pool.Add(n)
				require.NoError(t, err)
			}
			return pool.Run(ctx, func(r appmaster.Result[int, int]) error {
				if r.Input == 0 {
					time.Sleep(10 * time.Minute)
					assert.EqualValues(t, 11, ran.Load())
				}
				return r.Err
			})
		}))
		assert.EqualValues(t, 100, ran.Load())
	})
}

func TestQuickTasksDoNotWaitBehindASlowOneInTheirBatch(t *testing.T) {
	const count, slow = 3000, 1500
	var finished atomic.Int32
	inBubble(t, nil, serving(func(ctx context.Context, _ call, n int) (int, error) {
		defer finished.Add(1)
		if n == slow {
			return n * n, sleep(ctx, time.Hour)
		}
		return n * n, nil
	}), func(t *testing.T, w *world) {
		got := results{}
		wait := w.start(numbers(count, appmaster.PoolOptions{MaxWorkers: 2}, got))
		time.Sleep(time.Minute)
		assert.EqualValues(t, count-1, finished.Load())
		require.NoError(t, wait())
		requireSquares(t, count, got)
	})
}

func TestCancellingATask(t *testing.T) {
	var ran tally[int]
	inBubble(t, nil, serving(func(ctx context.Context, _ call, n int) (int, error) {
		ran.add(n, 1)
		return n, sleep(ctx, time.Duration(n)*time.Minute)
	}), func(t *testing.T, w *world) {
		start, got := time.Now(), results{}
		require.NoError(t, w.run(func(ctx context.Context, m *appmaster.Master) error {
			pool, err := appmaster.NewPool[int, int](ctx, m, appmaster.PoolOptions{MaxWorkers: 1})
			require.NoError(t, err)
			running, _ := pool.Add(60)
			queued, _ := pool.Add(50)
			_, _ = pool.Add(1)
			time.AfterFunc(time.Minute, func() { pool.Cancel(queued); pool.Cancel(running); pool.Cancel(running) })
			return pool.Run(ctx, func(r appmaster.Result[int, int]) error {
				assert.NotContains(t, got, r.Input)
				got[r.Input] = r
				pool.Cancel(r.ID)
				return nil
			})
		}))
		assert.ErrorIs(t, got[60].Err, context.Canceled)
		assert.ErrorIs(t, got[50].Err, context.Canceled)
		assert.NoError(t, got[1].Err)
		assert.Equal(t, map[int]int{60: 1, 1: 1}, ran.counts)
		assert.Less(t, time.Since(start), 3*time.Minute)
		assert.Len(t, w.processes(), 1)
	})
}

func TestARunThatEndsEarlyGivesEverythingBack(t *testing.T) {
	reason := errors.New("enough")
	for _, ender := range []string{"handler", "feed", "context"} {
		t.Run(ender, func(t *testing.T) {
			inBubble(t, nil, squares(time.Minute), func(t *testing.T, w *world) {
				err := w.run(func(ctx context.Context, m *appmaster.Master) error {
					pool, err := appmaster.NewPool[int, int](ctx, m, appmaster.PoolOptions{MaxWorkers: 30, Backlog: 50})
					require.NoError(t, err)
					ctx, cancel := context.WithCancelCause(ctx)
					defer cancel(nil)
					require.NoError(t, pool.Feed(func(_ context.Context, add func(int) (appmaster.TaskID, error)) error {
						for n := 0; ender != "feed" || n < 60; n++ {
							if _, err := add(n); err != nil {
								return err
							}
						}
						return reason
					}))
					err = pool.Run(ctx, func(appmaster.Result[int, int]) error {
						switch ender {
						case "handler":
							return reason
						case "context":
							cancel(reason)
						}
						return nil
					})
					time.Sleep(10 * time.Second)
					assert.Empty(t, w.Held(w.app))
					assert.Empty(t, w.Pending(w.app))
					return err
				})
				require.ErrorIs(t, err, reason)
				status, diagnostics := w.Outcome(w.app)
				assert.Equal(t, yarn.FinalFailed, status)
				assert.Contains(t, diagnostics, "enough")
			})
		})
	}
}

func TestValuesUpToTheLimitArriveAndOthersAreRefused(t *testing.T) {
	const limit = 16<<20 - len(`""`)
	var calls atomic.Int32
	inBubble(t, nil, serving(func(_ context.Context, _ call, in string) (string, error) {
		calls.Add(1)
		switch in {
		case "large":
			return strings.Repeat("x", limit+1), nil
		case "binary":
			return "\xff", nil
		}
		return in, nil
	}), func(t *testing.T, w *world) {
		require.NoError(t, w.run(func(ctx context.Context, m *appmaster.Master) error {
			pool, err := appmaster.NewPool[string, string](ctx, m, appmaster.PoolOptions{})
			require.NoError(t, err)
			_, err = pool.Add(strings.Repeat("x", limit+1))
			assert.ErrorContains(t, err, "the limit is 16 MiB")
			for _, in := range []string{strings.Repeat("x", limit), "large", "binary"} {
				_, err = pool.Add(in)
				require.NoError(t, err)
			}
			return pool.Run(ctx, func(r appmaster.Result[string, string]) error {
				switch r.Input {
				case "large":
					assert.ErrorContains(t, r.Err, "the limit is 16 MiB")
				case "binary":
					assert.ErrorContains(t, r.Err, "not UTF-8")
				default:
					assert.Equal(t, limit, len(r.Output))
				}
				return nil
			})
		}))
		assert.EqualValues(t, 3, calls.Load(), "a result that cannot be sent is not retried")
	})
}

func TestMistakesInAPoolAreNamed(t *testing.T) {
	for want, options := range map[string]appmaster.PoolOptions{
		"negative":            {MaxWorkers: -1},
		`the name "../up"`:    {Name: "../up"},
		"asking for a worker": {Resource: yarn.Resource{MemoryMB: 1 << 20}},
		"nowhere":             {Partition: "nowhere"},
		"Script":              {Launch: yarn.Launch{Args: []string{"a"}, Script: "b"}},
	} {
		t.Run(want, func(t *testing.T) {
			inBubble(t, nil, squares(0), func(t *testing.T, w *world) {
				assert.ErrorContains(t, w.run(numbers(1, options, results{})), want)
				assert.Empty(t, w.processes())
			})
		})
	}
}

func TestPoolsFollowEachOtherUnderNamesOfTheirOwn(t *testing.T) {
	inBubble(t, nil, squares(0), func(t *testing.T, w *world) {
		require.NoError(t, w.run(func(ctx context.Context, m *appmaster.Master) error {
			first, second := results{}, results{}
			require.NoError(t, numbers(5, appmaster.PoolOptions{}, first)(ctx, m))
			assert.ErrorContains(t, numbers(5, appmaster.PoolOptions{}, second)(ctx, m), `"pool" is taken`)
			require.NoError(t, numbers(7, appmaster.PoolOptions{Name: "second"}, second)(ctx, m))
			requireSquares(t, 5, first)
			requireSquares(t, 7, second)
			return nil
		}))
	})
}
