package appmaster_test

import (
	"context"
	"errors"
	"math/rand/v2"
	"slices"
	"strconv"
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

// crashAfter plays an attempt that dies before its job is done.
func (w *world) crashAfter(d time.Duration, j job) {
	wait := w.start(j)
	time.Sleep(d)
	require.NoError(w.t, w.CrashMaster(w.app))
	require.Error(w.t, wait())
}

func TestANewAttemptAdoptsTheWorkersAndRunsOnlyTheRest(t *testing.T) {
	const count = 100
	var finished tally[int]
	inBubble(t, nil, serving(func(ctx context.Context, _ call, n int) (int, error) {
		err := sleep(ctx, 10*time.Second)
		if err == nil {
			finished.add(n, 1)
		}
		return n * n, err
	}), func(t *testing.T, w *world) {
		options, first, second, third := appmaster.PoolOptions{MaxWorkers: 5, Tries: 1}, results{}, results{}, results{}
		w.crashAfter(65*time.Second, numbers(count, options, first))
		require.Len(t, first, 30)
		time.Sleep(10 * time.Minute)
		w.crashAfter(65*time.Second, numbers(count, options, second))
		require.NoError(t, w.run(numbers(count, options, third)))

		requireSquares(t, count, third)
		assert.Len(t, w.processes(), 5)
		for n := range first {
			assert.True(t, third[n].Replayed)
			assert.Equal(t, 1, finished.get(n))
		}
		assert.False(t, third[count-1].Replayed)
	})
}

func TestReplayGoesByInputAndCountsRepeats(t *testing.T) {
	var runs atomic.Int32
	inBubble(t, nil, serving(func(_ context.Context, _ call, in string) (string, error) {
		runs.Add(1)
		return strings.ToUpper(in), nil
	}), func(t *testing.T, w *world) {
		var got []string
		words := func(inputs ...string) job {
			return func(ctx context.Context, m *appmaster.Master) error {
				pool, err := appmaster.NewPool[string, string](ctx, m, appmaster.PoolOptions{})
				require.NoError(t, err)
				for _, in := range inputs {
					_, err := pool.Add(in)
					require.NoError(t, err)
				}
				got = nil
				require.NoError(t, pool.Run(ctx, func(r appmaster.Result[string, string]) error {
					got = append(got, r.Input+r.Output+strconv.FormatBool(r.Replayed))
					return r.Err
				}))
				return sleep(ctx, time.Hour)
			}
		}
		w.crashAfter(time.Minute, words("a", "b", "a", "gone"))
		require.NoError(t, w.run(words("new", "b", "a", "a", "a")))
		assert.ElementsMatch(t, []string{"newNEWfalse", "bBtrue", "aAtrue", "aAtrue", "aAfalse"}, got)
		assert.EqualValues(t, 6, runs.Load())
	})
}

// An event notes when it is decoded, in a way that is safe on one goroutine only.
type event struct{ text string }

var events []string

func (e *event) UnmarshalText(text []byte) error {
	e.text, events = string(text), append(events, "decoded")
	return nil
}

func TestLargeResultsAreReplayedWholeAndInOrder(t *testing.T) {
	const size = 1 << 20
	inputs := []string{"a", "b", "c", "", "d", "e"}
	inBubble(t, nil, serving(func(_ context.Context, _ call, in string) (map[string][]string, error) {
		return map[string][]string{"key": {strings.Repeat(in, size)}}, nil
	}), func(t *testing.T, w *world) {
		var got []string
		plain := func(r appmaster.Result[string, map[string][]string]) error {
			assert.True(t, r.Output["key"][0] == strings.Repeat(r.Input, size), "the result of %q", r.Input)
			if r.Replayed {
				got = append(got, r.Input)
			}
			return r.Err
		}
		w.crashAfter(time.Minute, handling(inputs, plain))
		w.crashAfter(time.Minute, handling(inputs, plain))
		assert.Equal(t, inputs, got)

		events = nil
		w.crashAfter(time.Minute, handling(inputs, func(r appmaster.Result[string, map[string][]*event]) error {
			assert.Len(t, r.Output["key"][0].text, len(r.Input)*size)
			events = append(events, "handled")
			return r.Err
		}))
		assert.Equal(t, slices.Repeat([]string{"decoded", "handled"}, len(inputs)), events, "the user's methods take turns")
	})
}

// handling runs a pool of the inputs, and then waits.
func handling[Out any](inputs []string, handle func(appmaster.Result[string, Out]) error) job {
	return func(ctx context.Context, m *appmaster.Master) error {
		pool, err := appmaster.NewPool[string, Out](ctx, m, appmaster.PoolOptions{})
		for i := 0; i < len(inputs) && err == nil; i++ {
			_, err = pool.Add(inputs[i])
		}
		if err == nil {
			err = pool.Run(ctx, handle)
		}
		if err != nil {
			return err
		}
		return sleep(ctx, time.Hour)
	}
}

func TestACancelledRunLeavesTheApplicationAndItsWorkersForTheNextAttempt(t *testing.T) {
	inBubble(t, nil, squares(time.Hour), func(t *testing.T, w *world) {
		ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
		defer cancel()
		require.ErrorIs(t, w.runAs(ctx, w.app, numbers(3, appmaster.PoolOptions{}, results{})), context.DeadlineExceeded)
		status, _ := w.Outcome(w.app)
		assert.Equal(t, yarn.FinalUndefined, status)

		time.Sleep(14 * time.Minute)
		assert.Len(t, w.Held(w.app), 3)
		time.Sleep(2 * time.Minute)
		assert.Empty(t, w.Held(w.app), "workers exit when no ApplicationMaster comes")
	})
}

// slowParent is a context whose children have yet to hear of its end.
type slowParent struct{ context.Context }

func (slowParent) Value(any) any                { return nil }
func (slowParent) AfterFunc(func()) func() bool { return func() bool { return true } }

func TestAJobThatIsFirstToSeeRunCancelledDoesNotFailTheApplication(t *testing.T) {
	inBubble(t, nil, nil, func(t *testing.T, w *world) {
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		w.options.Credentials = w.CurrentAttempt(t, w.app).Credentials
		err := appmaster.Run(slowParent{ctx}, w.options, func(context.Context, *appmaster.Master) error {
			cancel()
			return errors.New("interrupted")
		})
		assert.Equal(t, context.Canceled, err)
		status, _ := w.Outcome(w.app)
		assert.Equal(t, yarn.FinalUndefined, status)
	})
}

func TestASurvivorThatNeverCallsIsReplaced(t *testing.T) {
	inBubble(t, nil, func(ctx context.Context, w *world, p *yarntest.Process) int {
		if p.ID.Attempt.Seq == 1 {
			<-ctx.Done()
			return 143
		}
		return squares(0)(ctx, w, p)
	}, func(t *testing.T, w *world) {
		got := results{}
		w.crashAfter(time.Minute, numbers(9, appmaster.PoolOptions{MaxWorkers: 2}, got))
		require.NoError(t, w.run(numbers(9, appmaster.PoolOptions{MaxWorkers: 2}, got)))
		requireSquares(t, 9, got)
		assert.Len(t, w.processes(), 4)
	})
}

func TestEachAttemptSeesOneResultForEachTaskWhateverHappens(t *testing.T) {
	const count, workers = 400, 6
	for seed := range uint64(10) {
		t.Run(strconv.FormatUint(seed, 10), func(t *testing.T) {
			inBubble(t, []yarntest.Node{{Count: 4}}, serving(func(ctx context.Context, _ call, n int) (int, error) {
				return n * n, sleep(ctx, time.Duration(n%40/30*(n%7))*2*time.Second)
			}), func(t *testing.T, w *world) {
				random := rand.New(rand.NewPCG(seed, 0))
				options := appmaster.PoolOptions{MaxWorkers: workers, Tries: 1, IdleTimeout: time.Second}
				for range 3 {
					wait := w.start(numbers(count, options, results{}))
					for range 4 {
						time.Sleep(time.Duration(random.IntN(3000)) * time.Millisecond)
						switch held := w.Held(w.app); {
						case random.IntN(5) == 0:
							w.Restart(yarntest.Outage{})
						case len(held) > 0:
							_ = w.Preempt(held[random.IntN(len(held))].ID) // It may just have ended.
						}
					}
					require.NoError(t, w.CrashMaster(w.app))
					err := wait()
					require.Error(t, err)
					require.NotContains(t, err.Error(), "a second result")
				}
				got := results{}
				require.NoError(t, w.run(numbers(count, options, got)))
				requireSquares(t, count, got)
			})
		})
	}
}
