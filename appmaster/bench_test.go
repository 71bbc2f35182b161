package appmaster_test

import (
	"context"
	"fmt"
	"runtime"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/yarnkit/yarnkit/appmaster"
	"github.com/yarnkit/yarnkit/worker"
	"github.com/yarnkit/yarnkit/yarn"
	"github.com/yarnkit/yarnkit/yarnconf"
	"github.com/yarnkit/yarnkit/yarntest"
)

// benchmarkPool plays an ApplicationMaster with its journal on local disk. Its workers are
// goroutines, each with its own TLS connection over loopback TCP.
func benchmarkPool(b *testing.B, workers int, task func(context.Context, int) (int, error), run func(context.Context, *appmaster.Pool[int, int]) error) {
	cluster := yarntest.Start(b, yarntest.Options{
		Nodes: []yarntest.Node{{Count: 20, Resource: yarn.Resource{MemoryMB: 100 << 10}}},
		Run: func(ctx context.Context, p *yarntest.Process) int {
			return exitCode(p, worker.Serve(ctx, worker.Options{Env: p.Env, Config: p.Config, Credentials: p.Credentials}, task))
		},
	})
	attempt := cluster.NewAttempt(b, yarntest.Application{})
	options := appmaster.Options{
		Config: attempt.Config, Credentials: attempt.Credentials, StateDir: "file://" + b.TempDir(),
		Container: &yarnconf.Container{Host: "127.0.0.1", Executable: "./bench"},
	}
	require.NoError(b, appmaster.Run(b.Context(), options, func(ctx context.Context, m *appmaster.Master) error {
		pool, err := appmaster.NewPool[int, int](ctx, m, appmaster.PoolOptions{MaxWorkers: workers, IdleTimeout: time.Hour})
		if err != nil {
			return err
		}
		return run(ctx, pool)
	}))
}

func liveHeap() float64 {
	runtime.GC()
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return float64(stats.HeapAlloc)
}

// BenchmarkThroughput times empty tasks from the moment when all 2,000 workers are connected until
// the last result is handled and the journal is written. Run it with -benchtime 1x.
func BenchmarkThroughput(b *testing.B) {
	const workers = 2000
	for _, tasks := range []int{100_000, 1_000_000, 10_000_000} {
		b.Run(fmt.Sprint("tasks=", tasks), func(b *testing.B) {
			// One task each holds the workers until all of them have one.
			var arrived atomic.Int32
			connected := make(chan struct{})
			empty := func(_ context.Context, n int) (int, error) {
				if n < 0 {
					if arrived.Add(1) == workers {
						close(connected)
					}
					<-connected
				}
				return n, nil
			}
			benchmarkPool(b, workers, empty, func(ctx context.Context, pool *appmaster.Pool[int, int]) error {
				total := tasks * b.N
				err := pool.Feed(func(_ context.Context, add func(int) (appmaster.TaskID, error)) (err error) {
					for n := -workers; n < total && err == nil; n++ {
						if n == 0 {
							<-connected
							b.ResetTimer()
						}
						_, err = add(n)
					}
					return err
				})
				require.NoError(b, err)
				sum := 0
				err = pool.Run(ctx, func(r appmaster.Result[int, int]) error {
					sum += max(r.Output, 0)
					return r.Err
				})
				b.StopTimer()
				require.Equal(b, total*(total-1)/2, sum)
				b.ReportMetric(float64(total)/b.Elapsed().Seconds(), "tasks/s")
				return err
			})
		})
	}
}

// BenchmarkMemory reports the live heap for each of a million tasks that wait, and what is left of
// that once they have been handled.
func BenchmarkMemory(b *testing.B) {
	const tasks = 1_000_000
	empty := func(_ context.Context, n int) (int, error) { return n, nil }
	benchmarkPool(b, 1, empty, func(ctx context.Context, pool *appmaster.Pool[int, int]) error {
		before := liveHeap()
		for n := range tasks {
			_, err := pool.Add(n)
			require.NoError(b, err)
		}
		b.ReportMetric((liveHeap()-before)/tasks, "B/waiting-task")
		err := pool.Run(ctx, func(r appmaster.Result[int, int]) error { return r.Err })
		b.ReportMetric((liveHeap()-before)/tasks, "B/handled-task")
		runtime.KeepAlive(pool)
		return err
	})
}
