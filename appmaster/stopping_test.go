package appmaster_test

import (
	"context"
	"errors"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/yarnkit/yarnkit/appmaster"
	"github.com/yarnkit/yarnkit/yarntest"
)

// A checkpoint takes longer than any time that a worker has without a StopGrace.
const checkpointTime = 40 * time.Second

func TestAWarnedTaskSavesItsWorkBeforeItRunsAgain(t *testing.T) {
	var saved atomic.Bool
	task := serving(func(ctx context.Context, _ call, _ int) (int, error) {
		if saved.Load() {
			return 1, nil
		}
		<-ctx.Done()
		time.Sleep(checkpointTime)
		saved.Store(true)
		return 0, ctx.Err()
	})
	inBubble(t, nil, task, func(t *testing.T, w *world) {
		got := results{}
		wait := w.start(numbers(1, appmaster.PoolOptions{Tries: 1, StopGrace: time.Minute}, got))
		warned := w.await(1)[0].ID
		time.Sleep(5 * time.Second)
		require.NoError(t, w.AnnouncePreemption(warned))

		require.NoError(t, wait())
		require.NoError(t, got[0].Err)
		require.Equal(t, 1, got[0].Output)
		w.mu.Lock()
		defer w.mu.Unlock()
		require.Zero(t, w.exits[warned], "it left by itself")
	})
}

func TestAPoolThatEndsEarlyWaitsForCheckpoints(t *testing.T) {
	var saved atomic.Bool
	task := serving(func(ctx context.Context, _ call, n int) (int, error) {
		if n == 0 {
			return 0, sleep(ctx, 5*time.Second)
		}
		<-ctx.Done()
		time.Sleep(checkpointTime)
		saved.Store(true)
		return 0, ctx.Err()
	})
	inBubble(t, nil, task, func(t *testing.T, w *world) {
		enough := errors.New("enough")
		require.ErrorIs(t, w.run(func(ctx context.Context, m *appmaster.Master) error {
			pool, err := appmaster.NewPool[int, int](ctx, m, appmaster.PoolOptions{StopGrace: time.Minute})
			require.NoError(t, err)
			for n := range 2 {
				_, err = pool.Add(n)
				require.NoError(t, err)
			}
			err = pool.Run(ctx, func(appmaster.Result[int, int]) error { return enough })
			require.True(t, saved.Load())
			return err
		}), enough)
	})
}

func TestAWarningStopsAGangWithTimeToSaveAndSpendsNoTry(t *testing.T) {
	var saved, resumed atomic.Int32
	member := func(ctx context.Context, _ *world, p *yarntest.Process) int { // a program that is not in Go
		if p.Env["YARNKIT_GENERATION"] != "1" {
			resumed.Add(saved.Load())
			return 0
		}
		<-ctx.Done()
		time.Sleep(checkpointTime)
		saved.Add(1)
		return 0
	}
	inBubble(t, nil, member, func(t *testing.T, w *world) {
		wait := w.start(func(ctx context.Context, m *appmaster.Master) error {
			return m.RunGang(ctx, appmaster.GangOptions{Size: 3, Tries: 1, StopGrace: time.Hour})
		})
		start := time.Now()
		require.NoError(t, w.AnnouncePreemption(w.await(3)[1].ID))
		require.NoError(t, wait())
		require.EqualValues(t, 3*3, resumed.Load(), "each new member finds all three checkpoints")
		require.Less(t, time.Since(start), 2*checkpointTime, "the gang goes on once all have exited")
	})
}
