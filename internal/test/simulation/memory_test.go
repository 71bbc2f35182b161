package simulation

import (
	"context"
	"flag"
	"runtime"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/yarnkit/yarnkit/amrmclient"
	"github.com/yarnkit/yarnkit/nmclient"
	"github.com/yarnkit/yarnkit/yarn"
	"github.com/yarnkit/yarnkit/yarntest"
)

var containers = flag.Int("containers", 30_000, "the `number` of containers for the memory test")

// The heap holds the cluster too, so this bounds both it and the ApplicationMaster.
func TestMemoryDoesNotGrowWithContainers(t *testing.T) {
	const (
		warmUp = 15_000 // until the nodes' history of ended containers is full
		wave   = 5_000
	)
	synctest.Test(t, func(t *testing.T) {
		l := newLoad(t, 50)
		runUpTo := func(total int) uint64 {
			for l.completed < total {
				l.run(wave)
				// The client remembers a container that was taken back until a minute
				// has passed without a restart. Idle connections close meanwhile.
				time.Sleep(2 * time.Minute)
			}
			runtime.GC()
			runtime.GC() // empties the pools
			var stats runtime.MemStats
			runtime.ReadMemStats(&stats)
			t.Logf("live heap after %d containers: %d KiB", l.completed, stats.HeapAlloc>>10)
			return stats.HeapAlloc
		}
		early := runUpTo(max(warmUp, *containers/10))
		late := runUpTo(max(2*warmUp, *containers))
		assert.LessOrEqual(t, late, early+early/10)
		assert.Empty(t, l.cluster.Held(l.rm.Attempt().App))
	})
}

func TestTenThousandNodesAllGetWork(t *testing.T) {
	const nodes = 10_000
	synctest.Test(t, func(t *testing.T) {
		l := newLoad(t, nodes)
		used := map[yarn.NodeID]bool{}
		l.Allocated = func(_ context.Context, allocations []amrmclient.Allocation) {
			for _, a := range allocations {
				used[a.Container.Node] = true
				if len(used)%20 == 0 { // each start costs a login, so sample them
					assert.NoError(t, l.nm.StartAsync(a.Container, yarn.Launch{Args: []string{"./worker"}}))
				} else {
					l.rm.Release(a.Container.ID)
				}
			}
		}
		l.await(nodes, func() {
			_, err := l.rm.Request(amrmclient.RequestSpec{Count: nodes})
			require.NoError(t, err)
		})
		assert.Len(t, used, nodes)
	})
}

// A load is an ApplicationMaster that keeps nothing but a count.
type load struct {
	amrmclient.HandlerFuncs
	t         *testing.T
	cluster   *yarntest.Cluster
	rm        *amrmclient.Client
	nm        *nmclient.Client
	completed int
}

func newLoad(t *testing.T, nodes int) *load {
	l := &load{t: t, cluster: yarntest.Start(t, yarntest.Options{
		InMemory: true, Nodes: []yarntest.Node{{Count: nodes}},
		Run: func(ctx context.Context, _ *yarntest.Process) int {
			pause(ctx, 100*time.Millisecond)
			return 0
		},
	})}
	attempt := l.cluster.NewAttempt(t, yarntest.Application{})
	var err error
	l.rm, err = amrmclient.New(attempt.Config, l, amrmclient.Options{Credentials: attempt.Credentials, Dial: l.cluster.Dial})
	require.NoError(t, err)
	t.Cleanup(func() { l.rm.Close() })
	l.nm, err = nmclient.New(l.rm, nil, nmclient.Options{})
	require.NoError(t, err)
	t.Cleanup(func() { l.nm.Close() })
	_, err = l.rm.Register(t.Context(), amrmclient.RegisterOptions{})
	require.NoError(t, err)
	return l
}

// run takes n containers through every way to end, and a restart. Each has a
// request of its own, in one of many shapes, so that those must be let go too.
func (l *load) run(n int) {
	l.Allocated = func(_ context.Context, allocations []amrmclient.Allocation) {
		for _, a := range allocations {
			switch i := a.Value.(int); {
			case i%50 == 1:
				l.rm.Release(a.Container.ID)
				continue
			case i%50 == 2:
				_ = l.cluster.Preempt(a.Container.ID) // the restart may have come first
			case i == n/2:
				l.cluster.Restart(yarntest.Outage{Down: time.Second, Rejoin: time.Second})
			}
			assert.NoError(l.t, l.nm.StartAsync(a.Container, yarn.Launch{Args: []string{"./worker"}}))
		}
	}
	l.await(n, func() {
		for i := range n {
			_, err := l.rm.Request(amrmclient.RequestSpec{Priority: int32((l.completed + i) / 100), Value: i})
			require.NoError(l.t, err)
		}
	})
}

// await makes requests, and runs until n more containers have completed.
func (l *load) await(n int, request func()) {
	ctx, stop := context.WithTimeout(l.t.Context(), time.Hour)
	defer stop()
	goal := l.completed + n
	l.Completed = func(_ context.Context, completions []amrmclient.Completion) {
		if l.completed += len(completions); l.completed >= goal {
			stop()
		}
	}
	request()
	require.ErrorIs(l.t, l.rm.Run(ctx), context.Canceled)
	require.Equal(l.t, goal, l.completed)
}
