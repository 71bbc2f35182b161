package instance

import (
	"context"
	"net"
	"os"
	"path/filepath"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/grpc/test/bufconn"

	"github.com/yarnkit/yarnkit/internal/caller"
	"github.com/yarnkit/yarnkit/internal/workerlink"
	"github.com/yarnkit/yarnkit/internal/workerlink/pb"
	"github.com/yarnkit/yarnkit/yarnconf"
	"github.com/yarnkit/yarnkit/yarntest"
)

// A world has the attempts first:1 and second:1, each a dead host until it is started.
type world struct {
	t           *testing.T
	addressFile string
	hosts       map[string]*bufconn.Listener
	left        chan error
}

// newWorld starts a link. With no cluster, the ResourceManager is a dead host too.
func newWorld(t *testing.T, cluster *yarntest.Cluster) *world {
	w := &world{t: t, addressFile: filepath.Join(t.TempDir(), "address"), left: make(chan error, 1), hosts: map[string]*bufconn.Listener{
		"first:1": bufconn.Listen(1 << 16), "second:1": bufconn.Listen(1 << 16),
	}}
	dial := func(ctx context.Context, network, address string) (net.Conn, error) {
		if listener := w.hosts[address]; listener != nil {
			if conn, err := listener.DialContext(ctx); err == nil {
				return conn, nil
			}
		} else if cluster != nil {
			return cluster.Dial(ctx, network, address)
		}
		<-ctx.Done()
		return nil, ctx.Err()
	}
	conf := yarnconf.New(map[string]string{"yarn.resourcemanager.hostname": "rm"})
	if cluster != nil {
		conf = cluster.Config()
	}
	env := map[string]string{"CONTAINER_ID": containerID, workerlink.EnvAddress: "first:1", workerlink.EnvAddressFile: "file://" + w.addressFile}
	l, err := newLink(workerlink.Cluster{
		Config: conf, Caller: caller.Options{Credentials: newCredentials(), Dial: dial}.WithoutLogin(),
		Getenv: func(name string) string { return env[name] },
	}, &pb.InstanceReport{Container: containerID}, func(*pb.InstanceOrder) {})
	require.NoError(t, err)
	go func() { w.left <- l.keep(t.Context()) }()
	t.Cleanup(func() { <-l.over })
	return w
}

// attempt returns once the link has attached to a new attempt.
func (w *world) attempt(address string) *master {
	require.NoError(w.t, os.WriteFile(w.addressFile, []byte(address), 0o600))
	m := startMaster(w.t, w.hosts[address])
	m.orders <- new(pb.InstanceOrder)
	select {
	case <-m.reports:
	case err := <-w.left:
		w.t.Fatal(err)
	}
	synctest.Wait()
	return m
}

func TestTheNextAttemptIsFoundSoonHoweverLateItComes(t *testing.T) {
	for away, limit := range map[time.Duration]time.Duration{0: 200 * time.Millisecond, 50 * time.Second: 2 * time.Second, time.Hour: 10 * time.Second} {
		synctest.Test(t, func(t *testing.T) {
			w := newWorld(t, nil)
			w.attempt("first:1").die()
			time.Sleep(away)
			start := time.Now()
			second := w.attempt("second:1")
			assert.LessOrEqual(t, time.Since(start), limit)
			close(second.orders)
			assert.ErrorIs(t, <-w.left, errDismissed)
		})
	}
}

func TestALinkWithNoFirstContactGivesUp(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		start := time.Now()
		err := <-newWorld(t, nil).left
		assert.ErrorContains(t, err, "at first:1 did not accept this container within 1m0s")
		assert.ErrorAs(t, err, new(failure))
		assert.ErrorContains(t, err, "deadline exceeded")
		assert.Equal(t, time.Minute, time.Since(start))
	})
}

func TestTheResourceManagerIsAskedOnlyWhileTheMasterIsAway(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w := newWorld(t, yarntest.Start(t, yarntest.Options{InMemory: true})) // It has no such application.
		m := w.attempt("first:1")
		time.Sleep(time.Minute)
		require.Empty(t, w.left)
		m.die()
		assert.ErrorIs(t, <-w.left, workerlink.ErrApplicationEnded)
	})
}
