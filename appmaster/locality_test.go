package appmaster_test

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/yarnkit/yarnkit/appmaster"
	"github.com/yarnkit/yarnkit/hadoopfs"
	"github.com/yarnkit/yarnkit/yarn"
	"github.com/yarnkit/yarnkit/yarntest"
)

// runSplits runs a second's work for each entry of hosts, and counts the tasks that ran on their own host.
func runSplits(t *testing.T, options appmaster.PoolOptions, hosts []string) (local int, took time.Duration) {
	whereAmI := serving(func(ctx context.Context, c call, _ hadoopfs.Split) (string, error) {
		return c.process.Node.Host, sleep(ctx, time.Second)
	})
	inBubble(t, []yarntest.Node{{Count: 6}}, whereAmI, func(t *testing.T, w *world) {
		start, results := time.Now(), 0
		require.NoError(t, w.run(func(ctx context.Context, m *appmaster.Master) error {
			pool, err := appmaster.NewPool[hadoopfs.Split, string](ctx, m, options)
			require.NoError(t, err)
			require.NoError(t, pool.Feed(func(ctx context.Context, add func(hadoopfs.Split) (appmaster.TaskID, error)) error {
				for i, host := range hosts {
					if _, err := add(hadoopfs.Split{Offset: int64(i), Hosts: []string{host}}); err != nil {
						return err
					}
					_ = sleep(ctx, time.Millisecond)
				}
				return nil
			}))
			return pool.Run(ctx, func(r appmaster.Result[hadoopfs.Split, string]) error {
				if results++; r.Output == r.Input.Hosts[0] {
					local++
				}
				return r.Err
			})
		}))
		require.Equal(t, len(hosts), results)
		took = time.Since(start)
	})
	return local, took
}

func TestTasksRunOnTheirOwnHosts(t *testing.T) {
	var hosts []string
	for i := range 60 { // The first tasks all prefer one host.
		hosts = append(hosts, fmt.Sprint("node", 4+i/20))
	}
	local, _ := runSplits(t, appmaster.PoolOptions{MaxWorkers: 3}, hosts)
	require.Equal(t, 60, local)

	local, _ = runSplits(t, appmaster.PoolOptions{MaxWorkers: 3, LocalityWait: -1}, hosts)
	require.Less(t, local, 30)
}

func TestInputThatNoNodeHoldsCostsOneWait(t *testing.T) {
	var hosts []string
	for i := range 60 {
		hosts = append(hosts, fmt.Sprint("storage", i%5))
	}
	_, with := runSplits(t, appmaster.PoolOptions{MaxWorkers: 3}, hosts)
	_, without := runSplits(t, appmaster.PoolOptions{MaxWorkers: 3, LocalityWait: -1}, hosts)
	require.Less(t, with, without+5*time.Second)
}

func TestAHostThatIsBusyForAMomentStillGetsItsWorker(t *testing.T) {
	whereAmI := serving(func(ctx context.Context, c call, _ hadoopfs.Split) (string, error) {
		return c.process.Node.Host, sleep(ctx, time.Second)
	})
	size := yarn.Resource{MemoryMB: 1024, VCores: 1}
	inBubble(t, []yarntest.Node{{}, {Resource: size}}, whereAmI, func(t *testing.T, w *world) {
		require.NoError(t, w.run(func(ctx context.Context, m *appmaster.Master) error {
			runOn := func(name string, hosts []string) {
				pool, err := appmaster.NewPool[hadoopfs.Split, string](ctx, m, appmaster.PoolOptions{Name: name, MaxWorkers: 2, Resource: size})
				if !assert.NoError(t, err) {
					return
				}
				for i, host := range hosts {
					_, err := pool.Add(hadoopfs.Split{Offset: int64(i), Hosts: []string{host}})
					assert.NoError(t, err)
				}
				assert.NoError(t, pool.Run(ctx, func(r appmaster.Result[hadoopfs.Split, string]) error {
					assert.Equal(t, r.Input.Hosts[0], r.Output)
					return r.Err
				}))
			}
			var pools sync.WaitGroup
			pools.Go(func() { runOn("occupant", []string{"node2"}) })
			w.await(1)
			runOn("reader", slices.Repeat([]string{"node1", "node2"}, 5))
			pools.Wait()
			return nil
		}))
	})
}
