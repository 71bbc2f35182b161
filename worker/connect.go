package worker

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/yarnkit/yarnkit/internal/pace"
	"github.com/yarnkit/yarnkit/internal/workerlink"
	"github.com/yarnkit/yarnkit/internal/workerlink/pb"
)

var errDismissed = errors.New("the ApplicationMaster has dismissed this worker")

// A finder finds the ApplicationMaster, of whichever attempt.
type finder struct {
	*Options
	dialer  *workerlink.Dialer
	hello   *pb.Hello
	address string
	// contactLimit is how long it tries until reached, which says that some connection has opened.
	contactLimit time.Duration
	reached      bool
}

func newFinder(o *Options) (*finder, error) {
	contactLimit := cmp.Or(o.Patience, workerlink.FirstContact)
	if err := o.complete(); err != nil {
		return nil, err
	}
	dialer, err := workerlink.NewDialer(o.Credentials, o.Dial)
	if err != nil {
		return nil, err
	}
	hello := &pb.Hello{Version: workerlink.Version, Container: o.getenv("CONTAINER_ID"), Group: o.getenv(workerlink.EnvGroup)}
	return &finder{Options: o, dialer: dialer, hello: hello, address: o.getenv(workerlink.EnvAddress), contactLimit: contactLimit}, nil
}

// find returns a session with an ApplicationMaster that has accepted this worker.
func (f *finder) find(ctx context.Context) (*session, error) {
	patience, cancel := context.WithTimeout(ctx, f.Patience)
	defer cancel()
	start, reason := time.Now(), context.DeadlineExceeded
	for {
		s, err := f.attach(ctx, patience)
		switch {
		case err == nil || errors.Is(err, errDismissed):
			return s, err
		case status.Code(err) == codes.FailedPrecondition:
			return nil, fmt.Errorf("the ApplicationMaster refused this worker: %s", status.Convert(err).Message())
		case patience.Err() == nil && !f.reached && time.Since(start) >= f.contactLimit:
			return nil, fmt.Errorf("could not connect to the ApplicationMaster at %s within %v (%s); check that this host "+
				"resolves that name to the right address, and that no firewall blocks the port", f.address, f.contactLimit, status.Convert(err).Message())
		case patience.Err() == nil:
			var readErr error
			f.address, readErr = f.cluster().LatestAddress(patience, f.address)
			reason = errors.Join(err, readErr)
		}
		// The longer the wait, the less often an application's workers trouble the file system.
		if pace.Sleep(patience, min(100*time.Millisecond+time.Since(start)/4, 10*time.Second)) == nil {
			continue
		}
		if ctx.Err() != nil {
			return nil, pace.ContextError(ctx)
		}
		return nil, fmt.Errorf("no ApplicationMaster accepted this worker within %v; the last try was at %s: %w", f.Patience, f.address, reason)
	}
}

// A session is one accepted stream.
type session struct {
	conn   *grpc.ClientConn
	stream grpc.BidiStreamingClient[pb.Report, pb.Order]
	// ctx ends with the stream. Its cause is errDismissed, or why else that ended.
	ctx    context.Context
	cancel context.CancelCauseFunc
	orders chan *pb.Order
	gone   chan struct{}
}

// attach opens a session that lasts until ctx ends, unless patience ends before it is accepted.
func (f *finder) attach(ctx, patience context.Context) (*session, error) {
	conn, err := f.dialer.Dial(f.address)
	if err != nil {
		return nil, err
	}
	s := &session{conn: conn, orders: make(chan *pb.Order), gone: make(chan struct{})}
	s.ctx, s.cancel = context.WithCancelCause(ctx)
	defer context.AfterFunc(patience, func() { s.cancel(nil) })()

	if s.stream, err = pb.NewChannelClient(conn).Attach(s.ctx); err == nil {
		f.reached = true
		s.send(&pb.Report{Hello: f.hello})
		_, err = s.receive()
	}
	if err != nil {
		s.cancel(err)
		_ = conn.Close()
		return nil, err
	}
	go s.listen()
	return s, nil
}

func (s *session) listen() {
	defer close(s.gone)
	for {
		order, err := s.receive()
		if err != nil {
			s.cancel(err)
			return
		}
		select {
		case s.orders <- order:
		case <-s.ctx.Done():
			return
		}
	}
}

func (s *session) receive() (*pb.Order, error) {
	order, err := s.stream.Recv()
	if errors.Is(err, io.EOF) {
		err = errDismissed
	}
	return order, err
}

// send returns no error, since gRPC tells the receiving side of the stream why it broke.
func (s *session) send(report *pb.Report) { _ = s.stream.Send(report) }

func (s *session) close() {
	s.cancel(nil)
	<-s.gone
	_ = s.conn.Close()
}
