package appmaster_test

import (
	"context"
	"crypto/tls"
	"maps"
	"net"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/status"

	"github.com/yarnkit/yarnkit/appmaster"
	"github.com/yarnkit/yarnkit/auth"
	"github.com/yarnkit/yarnkit/internal/workerlink"
	"github.com/yarnkit/yarnkit/internal/workerlink/pb"
	"github.com/yarnkit/yarnkit/worker"
	"github.com/yarnkit/yarnkit/yarntest"
)

// withVacancy runs a pool of one task whose only container never reports in, and lets the test call
// in that container's name. The test must run the task in the end.
func withVacancy(t *testing.T, test func(*testing.T, *world, *yarntest.Process)) {
	inBubble(t, nil, func(ctx context.Context, _ *world, _ *yarntest.Process) int {
		<-ctx.Done()
		return 143
	}, func(t *testing.T, w *world) {
		got := results{}
		wait := w.start(numbers(1, appmaster.PoolOptions{}, got))
		time.Sleep(5 * time.Second)
		p := w.processes()[0]
		test(t, w, p)

		// With the secret, the same caller is served.
		require.Zero(t, squares(0)(t.Context(), w, p))
		require.NoError(t, wait())
		requireSquares(t, 1, got)
	})
}

func TestAWorkerWithoutTheApplicationsSecretGetsNothing(t *testing.T) {
	withVacancy(t, func(t *testing.T, w *world, p *yarntest.Process) {
		var calls atomic.Int32
		for want, creds := range map[string]*auth.Credentials{
			"no application secret": auth.New("test"),
			"handshake failed":      w.NewAttempt(t, yarntest.Application{}).Credentials,
		} {
			options := w.workerOptions(p)
			options.Credentials, options.Patience = creds, 10*time.Second
			err := worker.Serve(t.Context(), options, func(context.Context, int) (int, error) { return int(calls.Add(1)), nil })
			assert.ErrorContains(t, err, want)
		}
		assert.Zero(t, calls.Load())
	})
}

// The worker above hangs up first, as it does not trust the ApplicationMaster either.
func TestTheChannelItselfRefusesACallerWithoutACertificate(t *testing.T) {
	withVacancy(t, func(t *testing.T, w *world, p *yarntest.Process) {
		for name, transport := range map[string]credentials.TransportCredentials{
			"plain text":     insecure.NewCredentials(),
			"no certificate": credentials.NewTLS(&tls.Config{InsecureSkipVerify: true}),
		} {
			conn, err := grpc.NewClient("passthrough:///"+p.Env[workerlink.EnvAddress], grpc.WithTransportCredentials(transport),
				grpc.WithContextDialer(func(ctx context.Context, address string) (net.Conn, error) { return w.Dial(ctx, "tcp", address) }))
			require.NoError(t, err)
			order, err := sayHello(t, conn, &pb.Hello{Version: workerlink.Version, Container: p.ID.String(), Group: "pool"})
			assert.Nil(t, order, name)
			assert.Equal(t, codes.Unavailable, status.Code(err), name)
		}
	})
}

func TestAWorkerOfAnotherVersionIsToldSo(t *testing.T) {
	withVacancy(t, func(t *testing.T, w *world, p *yarntest.Process) {
		dialer, err := workerlink.NewDialer(p.Credentials, w.Dial)
		require.NoError(t, err)
		conn, err := dialer.Dial(p.Env[workerlink.EnvAddress])
		require.NoError(t, err)
		_, err = sayHello(t, conn, &pb.Hello{Version: workerlink.Version + 1, Container: p.ID.String()})
		assert.ErrorContains(t, err, "build both with one release")
	})
}

func TestAContainerThatTheApplicationDoesNotHoldGetsNothing(t *testing.T) {
	withVacancy(t, func(t *testing.T, w *world, p *yarntest.Process) {
		other := p.ID
		other.Seq++
		options := w.workerOptions(p)
		options.Env, options.Patience = maps.Clone(p.Env), 10*time.Second
		options.Env["CONTAINER_ID"] = other.String()
		err := worker.Serve(t.Context(), options, func(context.Context, int) (int, error) { return -1, nil })
		assert.NoError(t, err, "it is dismissed")
	})
}

func sayHello(t *testing.T, conn *grpc.ClientConn, hello *pb.Hello) (*pb.Order, error) {
	defer conn.Close()
	stream, err := pb.NewChannelClient(conn).Attach(t.Context())
	if err != nil {
		return nil, err
	}
	_ = stream.Send(&pb.Report{Hello: hello}) // Recv has the reason.
	return stream.Recv()
}

func TestAWorkerWhoseConnectionIsCutComesBackAndSpendsNoTry(t *testing.T) {
	var dials atomic.Int32
	inBubble(t, nil, func(ctx context.Context, w *world, p *yarntest.Process) int {
		p.Dial = func(ctx context.Context, network, address string) (net.Conn, error) {
			conn, err := w.Dial(ctx, network, address)
			if err == nil && dials.Add(1) < 4 {
				time.AfterFunc(15*time.Second, func() { conn.Close() })
			}
			return conn, err
		}
		return squares(10*time.Second)(ctx, w, p)
	}, func(t *testing.T, w *world) {
		got := results{}
		require.NoError(t, w.run(numbers(8, appmaster.PoolOptions{MaxWorkers: 1, Tries: 1}, got)))
		requireSquares(t, 8, got)
		assert.Len(t, w.processes(), 1)
		assert.EqualValues(t, 4, dials.Load())
	})
}
