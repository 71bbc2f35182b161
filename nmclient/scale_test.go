//go:build unix

package nmclient_test

import (
	"context"
	"fmt"
	"net"
	"sync"
	"syscall"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/yarnkit/yarnkit/amrmclient"
	"github.com/yarnkit/yarnkit/internal/test/master"
	"github.com/yarnkit/yarnkit/nmclient"
	"github.com/yarnkit/yarnkit/yarn"
	"github.com/yarnkit/yarnkit/yarntest"
)

const (
	containersPerNode = 10
	// mostConnections is the calls at once, the idle connections, and one to the ResourceManager.
	mostConnections = 256 + 128 + 1
)

// meter counts a client's connections and the bytes that cross them.
type meter struct {
	mu                sync.Mutex
	open, most, bytes int
}

func (m *meter) add(open, bytes int) (most, total int) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.open, m.bytes = m.open+open, m.bytes+bytes
	m.most = max(m.most, m.open)
	return m.most, m.bytes
}

type meteredConn struct {
	net.Conn
	meter  *meter
	closed sync.Once
}

func (c *meteredConn) Read(p []byte) (int, error) {
	n, err := c.Conn.Read(p)
	c.meter.add(0, n)
	return n, err
}

func (c *meteredConn) Write(p []byte) (int, error) {
	c.meter.add(0, len(p))
	return c.Conn.Write(p)
}

func (c *meteredConn) Close() error {
	c.closed.Do(func() { c.meter.add(-1, 0) })
	return c.Conn.Close()
}

// crowded fills a cluster but for one slot. Each call of churn then takes one more container from
// its request to its completion.
func crowded(tb testing.TB, nodes int) (traffic *meter, churn func()) {
	cluster := yarntest.Start(tb, yarntest.Options{
		InMemory: true,
		Nodes:    []yarntest.Node{{Count: nodes, Resource: yarn.Resource{MemoryMB: containersPerNode << 10}}, {Resource: yarn.Resource{MemoryMB: 1024}}},
		Run: func(ctx context.Context, p *yarntest.Process) int {
			if p.Args[0] == master.Linger.Args[0] {
				<-ctx.Done()
			}
			return 0
		},
	})
	traffic = &meter{}
	attempt := cluster.NewAttempt(tb, yarntest.Application{})
	var (
		nm      *nmclient.Client
		awaited int
		reached context.CancelFunc
	)
	count := func(n int) {
		if awaited -= n; awaited == 0 {
			reached()
		}
	}
	rm, err := amrmclient.New(attempt.Config, amrmclient.HandlerFuncs{
		Allocated: func(_ context.Context, allocations []amrmclient.Allocation) {
			for _, a := range allocations {
				require.NoError(tb, nm.StartAsync(a.Container, a.Value.(yarn.Launch)))
			}
		},
		Completed: func(_ context.Context, completions []amrmclient.Completion) { count(len(completions)) },
	}, amrmclient.Options{Credentials: attempt.Credentials, Dial: func(ctx context.Context, network, address string) (net.Conn, error) {
		conn, err := cluster.Dial(ctx, network, address)
		if err != nil {
			return nil, err
		}
		traffic.add(1, 0)
		return &meteredConn{Conn: conn, meter: traffic}, nil
	}})
	require.NoError(tb, err)
	nm, err = nmclient.New(rm, nmclient.HandlerFuncs{
		Started: func(context.Context, nmclient.Started) { count(1) },
		Error:   func(_ context.Context, err *nmclient.Error) { tb.Fatal(err) },
	}, nmclient.Options{})
	require.NoError(tb, err)
	tb.Cleanup(func() { _, _ = nm.Close(), rm.Close() })
	_, err = rm.Register(tb.Context(), amrmclient.RegisterOptions{})
	require.NoError(tb, err)

	run := func(spec spec, callbacks int) {
		var ctx context.Context
		ctx, reached = context.WithCancel(tb.Context())
		awaited = callbacks
		_, err := rm.Request(spec)
		require.NoError(tb, err)
		require.ErrorIs(tb, rm.Run(ctx), context.Canceled)
	}
	run(spec{Count: nodes * containersPerNode, Value: master.Linger}, nodes*containersPerNode)
	return traffic, func() { run(spec{Value: master.Succeed}, 2) }
}

func TestConnectionsAndTrafficDoNotGrowWithTheCluster(t *testing.T) {
	var bytes []int
	for _, nodes := range []int{5, 500} {
		synctest.Test(t, func(t *testing.T) {
			traffic, churn := crowded(t, nodes)
			churn()
			_, before := traffic.add(0, 0)
			for range 20 {
				churn()
			}
			most, after := traffic.add(0, 0)
			assert.LessOrEqual(t, most, mostConnections)
			bytes = append(bytes, after-before)
		})
	}
	assert.InEpsilon(t, bytes[0], bytes[1], 0.2)
}

// The time of one operation is that of the heartbeats' pauses. The other metrics cover the whole
// process, so the embedded cluster's work is in them too.
func BenchmarkOneMoreContainerInACrowd(b *testing.B) {
	for _, nodes := range []int{100, 10_000} {
		b.Run(fmt.Sprintf("nodes=%d", nodes), func(b *testing.B) {
			traffic, churn := crowded(b, nodes)
			churn()
			_, bytesBefore := traffic.add(0, 0)
			cpuBefore := cpuTime(b)
			b.ReportAllocs()
			for b.Loop() {
				churn()
			}
			most, bytes := traffic.add(0, 0)
			b.ReportMetric(float64((cpuTime(b)-cpuBefore).Microseconds())/float64(b.N), "cpu-µs/op")
			b.ReportMetric(float64(bytes-bytesBefore)/float64(b.N), "wire-B/op")
			b.ReportMetric(float64(most), "most-connections")
		})
	}
}

func cpuTime(tb testing.TB) time.Duration {
	var usage syscall.Rusage
	require.NoError(tb, syscall.Getrusage(syscall.RUSAGE_SELF, &usage))
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}
