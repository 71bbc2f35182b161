package appmaster_test

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/yarnkit/yarnkit/appmaster"
	"github.com/yarnkit/yarnkit/yarn"
	"github.com/yarnkit/yarnkit/yarntest"
)

func requireFailure(t *testing.T, err error) *appmaster.FailedError {
	t.Helper()
	f, ok := errors.AsType[*appmaster.FailedError](err)
	require.True(t, ok, "got %v", err)
	return f
}

func TestAFailingTaskIsTriedAgainAndFailsAlone(t *testing.T) {
	var tries tally[int]
	inBubble(t, []yarntest.Node{{}}, serving(func(_ context.Context, _ call, n int) (int, error) {
		switch try := tries.add(n, 1); {
		case n == 1 && try < 4, n == 2:
			return 0, errors.New("no luck\x1b[2J")
		case n == 3:
			panic("out of range")
		case n == 4:
			runtime.Goexit()
		}
		return n * n, nil
	}), func(t *testing.T, w *world) {
		got := results{}
		require.NoError(t, w.run(numbers(6, appmaster.PoolOptions{MaxWorkers: 1}, got)))
		assert.Equal(t, map[int]int{0: 1, 1: 4, 2: 4, 3: 4, 4: 4, 5: 1}, tries.counts)
		assert.NoError(t, got[1].Err)
		assert.Equal(t, 25, got[5].Output)
		require.Len(t, w.processes(), 1, "the worker lives through it all")
		assert.EqualError(t, got[2].Err, fmt.Sprintf(`task 3 (2) failed 4 times, last on node1 in %v: no luck\x1b[2J`, w.processes()[0].ID))
		assert.Regexp(t, `(?s)panic: out of range.*pool_faults_test.go`, got[3].Err.Error())
		assert.ErrorContains(t, got[4].Err, "Goexit")
	})
}

func TestATaskThatKillsItsWorkerIsFoundInItsBatch(t *testing.T) {
	const count, killer = 1000, 600
	inBubble(t, nil, serving(func(ctx context.Context, c call, n int) (int, error) {
		if n == killer {
			fmt.Fprintln(c.process.Stderr, "last words")
			c.die()
			<-ctx.Done()
		}
		return n * n, nil
	}), func(t *testing.T, w *world) {
		got := results{}
		require.NoError(t, w.run(numbers(count, appmaster.PoolOptions{MaxWorkers: 1, Tries: 1}, got)))
		f := requireFailure(t, got[killer].Err)
		assert.ErrorContains(t, f, "exit code 1")
		assert.Contains(t, f.Stderr, "last words")
		assert.Len(t, w.processes(), 3, "one dies with a batch, one with the task alone, and one finishes")
		delete(got, killer)
		requireSquares(t, count-1, got)
	})
}

func TestTimeouts(t *testing.T) {
	inBubble(t, []yarntest.Node{{}}, serving(func(ctx context.Context, _ call, n int) (int, error) {
		switch n {
		case 0:
			return 0, sleep(ctx, time.Hour)
		case 1:
			time.Sleep(5 * time.Minute)
		}
		return n * n, sleep(ctx, 59*time.Second)
	}), func(t *testing.T, w *world) {
		got := results{}
		require.NoError(t, w.run(numbers(3, appmaster.PoolOptions{MaxWorkers: 1, Tries: 1, TaskTimeout: time.Minute}, got)))
		assert.ErrorIs(t, got[0].Err, context.DeadlineExceeded)
		assert.ErrorContains(t, got[0].Err, "timed out after 1m0s")
		assert.ErrorIs(t, got[1].Err, context.DeadlineExceeded)
		assert.ErrorContains(t, got[1].Err, "did not return")
		assert.NoError(t, got[2].Err)
		assert.Len(t, w.processes(), 2, "only the worker with the stuck task is replaced")
		time.Sleep(5 * time.Minute)
	})
}

func TestWhatTheClusterDoesSpendsNoTry(t *testing.T) {
	for name, harm := range map[string]func(*world, *yarntest.Process) error{
		"preemption": func(w *world, p *yarntest.Process) error { return w.Preempt(p.ID) },
		"node loss":  func(w *world, p *yarntest.Process) error { return w.LoseNode(p.Node) },
		"restart of the ResourceManager": func(w *world, _ *yarntest.Process) error {
			w.Restart(yarntest.Outage{Down: 5 * time.Second, Rejoin: 2 * time.Second})
			return nil
		},
	} {
		t.Run(name, func(t *testing.T) {
			inBubble(t, []yarntest.Node{{Count: 6}}, squares(10*time.Minute), func(t *testing.T, w *world) {
				got := results{}
				wait := w.start(numbers(2, appmaster.PoolOptions{MaxWorkers: 1, Tries: 1}, got))
				for range 5 {
					time.Sleep(time.Minute)
					all := w.processes()
					require.NoError(t, harm(w, all[len(all)-1]))
				}
				require.NoError(t, wait())
				requireSquares(t, 2, got)
			})
		})
	}
}

func TestAWorkerThatFallsSilentIsReplacedBeforeItsNodeIsMissed(t *testing.T) {
	var first atomic.Bool
	inBubble(t, nil, func(ctx context.Context, w *world, p *yarntest.Process) int {
		if first.Swap(true) {
			return squares(time.Minute)(ctx, w, p)
		}
		// It stops serving in the middle of a task, and its container does not end.
		brief, cancel := context.WithTimeout(ctx, 10*time.Second)
		defer cancel()
		squares(time.Minute)(brief, w, p)
		<-ctx.Done()
		return 143
	}, func(t *testing.T, w *world) {
		start, got := time.Now(), results{}
		require.NoError(t, w.run(numbers(1, appmaster.PoolOptions{MaxWorkers: 1, Tries: 1}, got)))
		requireSquares(t, 1, got)
		assert.Less(t, time.Since(start), 2*time.Minute)
	})
}

func TestAWorkerThatNeverReportsInIsReplaced(t *testing.T) {
	var first atomic.Bool
	inBubble(t, nil, func(ctx context.Context, w *world, p *yarntest.Process) int {
		if !first.Swap(true) {
			<-ctx.Done()
			return 143
		}
		return squares(0)(ctx, w, p)
	}, func(t *testing.T, w *world) {
		start, got := time.Now(), results{}
		require.NoError(t, w.run(numbers(1, appmaster.PoolOptions{Tries: 1, StartTimeout: time.Minute}, got)))
		requireSquares(t, 1, got)
		assert.InDelta(t, 62, time.Since(start).Seconds(), 2)
	})
}

func TestAPoolWhoseWorkersCannotStartFailsAndSaysWhy(t *testing.T) {
	for want, run := range map[string]program{
		"exit code 127": func(_ context.Context, _ *world, p *yarntest.Process) int {
			fmt.Fprintln(p.Stderr, "a clue")
			return 127
		},
		"exited with 0": func(_ context.Context, _ *world, p *yarntest.Process) int {
			fmt.Fprintln(p.Stderr, "a clue")
			return 0
		},
		"did not report in": func(ctx context.Context, _ *world, p *yarntest.Process) int {
			fmt.Fprintln(p.Stderr, "a clue")
			<-ctx.Done()
			return 143
		},
	} {
		t.Run(want, func(t *testing.T) {
			inBubble(t, nil, run, func(t *testing.T, w *world) {
				f := requireFailure(t, w.run(numbers(100, appmaster.PoolOptions{MaxWorkers: 2, StartTimeout: time.Minute}, results{})))
				assert.ErrorContains(t, f, want)
				assert.Contains(t, f.Stderr, "a clue")
				assert.Less(t, len(w.processes()), 12)
			})
		})
	}
}

// failingOn returns a worker whose tasks fail at once on one host.
func failingOn(host string, failures *atomic.Int32) program {
	return serving(func(ctx context.Context, c call, n int) (int, error) {
		if c.process.Node.Host == host {
			failures.Add(1)
			return 0, errors.New("bad disk")
		}
		return n * n, sleep(ctx, time.Second)
	})
}

func TestAHostThatKeepsFailingIsExcluded(t *testing.T) {
	var failures atomic.Int32
	inBubble(t, nil, failingOn("node1", &failures), func(t *testing.T, w *world) {
		got := results{}
		wait := w.start(numbers(500, appmaster.PoolOptions{MaxWorkers: 12}, got))
		time.Sleep(30 * time.Second)
		assert.Equal(t, []string{"node1"}, w.Blacklisted(w.app))
		require.NoError(t, wait())
		requireSquares(t, 500, got)
		assert.Less(t, failures.Load(), int32(20))
	})
}

func TestTheLastHostIsNeverExcluded(t *testing.T) {
	inBubble(t, []yarntest.Node{{Count: 3}}, serving(func(ctx context.Context, c call, _ int) (int, error) {
		assert.Less(t, len(c.Blacklisted(c.app)), 3)
		return 0, errors.Join(errors.New("always"), sleep(ctx, time.Second))
	}), func(t *testing.T, w *world) {
		got := results{}
		require.NoError(t, w.run(numbers(60, appmaster.PoolOptions{MaxWorkers: 20}, got)))
		require.Len(t, got, 60)
		for _, r := range got {
			assert.Equal(t, 4, requireFailure(t, r.Err).Tries)
		}
	})
}

func TestTheOnlyHostOfAPartitionIsReadmitted(t *testing.T) {
	var failures atomic.Int32
	nodes := []yarntest.Node{{Partition: "gpu"}, {Count: 3}}
	inBubble(t, nodes, failingOn("node1", &failures), func(t *testing.T, w *world) {
		start, got := time.Now(), results{}
		require.NoError(t, w.run(numbers(1, appmaster.PoolOptions{Partition: yarn.Partition("gpu")}, got)))
		assert.ErrorContains(t, got[0].Err, "bad disk")
		assert.Less(t, time.Since(start), time.Minute)
	})
}

func TestATaskThatFailsEverywhereLeavesNoHostExcluded(t *testing.T) {
	inBubble(t, nil, serving(func(context.Context, call, int) (int, error) { return 0, errors.New("bad input") }), func(t *testing.T, w *world) {
		require.NoError(t, w.run(func(ctx context.Context, m *appmaster.Master) error {
			err := numbers(1, appmaster.PoolOptions{}, results{})(ctx, m)
			time.Sleep(2 * time.Second)
			require.Len(t, w.processes(), 2)
			assert.NotEqual(t, w.processes()[0].Node, w.processes()[1].Node)
			assert.Empty(t, w.Blacklisted(w.app))
			return err
		}))
	})
}

func TestWorkersThatDieIdleDoNotFailAPoolWithoutWork(t *testing.T) {
	inBubble(t, nil, func(ctx context.Context, w *world, p *yarntest.Process) int {
		ctx, cancel := context.WithTimeout(ctx, 15*time.Second)
		defer cancel()
		return squares(5*time.Second)(ctx, w, p)
	}, func(t *testing.T, w *world) {
		require.NoError(t, w.run(func(ctx context.Context, m *appmaster.Master) error {
			pool, err := appmaster.NewPool[int, int](ctx, m, appmaster.PoolOptions{})
			require.NoError(t, err)
			require.NoError(t, pool.Feed(func(ctx context.Context, add func(int) (appmaster.TaskID, error)) error {
				for n := range 6 {
					_, err := add(n)
					assert.NoError(t, err)
				}
				return sleep(ctx, time.Minute)
			}))
			return pool.Run(ctx, func(r appmaster.Result[int, int]) error { return r.Err })
		}))
		assert.Len(t, w.processes(), 6)
	})
}
