package instance

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net"
	"sync"
	"sync/atomic"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"

	"github.com/yarnkit/yarnkit/internal/am"
	"github.com/yarnkit/yarnkit/internal/pace"
	"github.com/yarnkit/yarnkit/internal/workerlink"
	"github.com/yarnkit/yarnkit/internal/workerlink/pb"
)

const (
	// dialLimit is short, since the system would repeat an unanswered dial ever more slowly.
	dialLimit = 3 * time.Second
	// acceptLimit is long, since all supervisors call on a new attempt at once.
	acceptLimit = 30 * time.Second
	// The last report is given farewellAway to find an ApplicationMaster, and farewellLimit to be answered.
	farewellAway, farewellLimit = 2 * time.Second, 10 * time.Second
)

var (
	errDismissed = errors.New("the ApplicationMaster has dismissed this supervisor")
	errAway      = errors.New("the ApplicationMaster is away")
)

// A link keeps the ApplicationMaster, of whichever attempt, informed of the supervisor's state.
type link struct {
	cluster workerlink.Cluster
	dialer  *workerlink.Dialer
	obey    func(*pb.InstanceOrder)
	// address is where the latest known attempt listens. Only keep's goroutine uses it.
	address string
	// attached is nil while the ApplicationMaster is away.
	attached atomic.Pointer[session]
	changed  chan struct{}
	over     chan struct{} // closed when keep returns

	mu    sync.Mutex
	state *pb.InstanceReport // replaced, never changed
}

func newLink(cluster workerlink.Cluster, state *pb.InstanceReport, obey func(*pb.InstanceOrder)) (*link, error) {
	dialer, err := workerlink.NewDialer(cluster.Caller.Credentials, func(ctx context.Context, network, address string) (net.Conn, error) {
		ctx, cancel := context.WithTimeout(ctx, dialLimit)
		defer cancel()
		return cluster.Caller.Dial(ctx, network, address)
	})
	if err != nil {
		return nil, err
	}
	return &link{
		cluster: cluster, dialer: dialer, obey: obey, address: cluster.Getenv(workerlink.EnvAddress), state: state,
		changed: make(chan struct{}, 1), over: make(chan struct{}),
	}, nil
}

// update changes the state, and has it sent if it differs. It never waits for the network.
func (l *link) update(change func(*pb.InstanceReport)) {
	l.mu.Lock()
	defer l.mu.Unlock()
	next := proto.CloneOf(l.state)
	change(next)
	if !proto.Equal(next, l.state) {
		l.state = next
		am.Signal(l.changed)
	}
}

func (l *link) current() *pb.InstanceReport {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.state
}

// keep stays attached for as long as an ApplicationMaster may want the instance, and returns why none does.
func (l *link) keep(ctx context.Context) error {
	defer close(l.over)
	log := l.cluster.Caller.Logger
	for first := true; ; first = false {
		s, err := l.find(ctx, first)
		if err != nil {
			return err
		}
		log.Info("attached to the ApplicationMaster", "address", l.address)
		if err = l.serve(s); errors.Is(err, errDismissed) || ctx.Err() != nil {
			return err
		}
		log.Warn("lost the ApplicationMaster", "error", err)
		if err := pace.Sleep(ctx, searchPause(0)); err != nil {
			return err
		}
	}
}

// searchPause is the time between two looks for an ApplicationMaster. A new attempt waits 45 seconds
// for its instances, so no pause comes near that. Chance spreads out a large service's supervisors.
func searchPause(away time.Duration) time.Duration {
	longest := 2 * time.Second
	if away > time.Minute {
		longest = 10 * time.Second
	}
	pause := min(100*time.Millisecond+away/4, longest)
	return pause - rand.N(pause/4)
}

// find returns a session that an ApplicationMaster has accepted. It reads the address file while it
// dials, so that neither a dead host nor a frozen file system holds up the other.
func (l *link) find(ctx context.Context, first bool) (*session, error) {
	search, leave := context.WithCancelCause(ctx)
	var reading sync.WaitGroup
	defer reading.Wait()
	defer leave(nil)
	defer l.cluster.WatchApplication(search, leave)()
	start, known := time.Now(), l.address
	moved := make(chan string)
	reading.Go(func() { l.followAddress(search, known, moved) })

	trouble := "no answer"
	for {
		limit := acceptLimit
		if first {
			limit = min(limit, workerlink.FirstContact-time.Since(start))
		}
		try, abandon := context.WithTimeout(search, limit)
		var s *session
		var err error
		address, tried := l.address, make(chan struct{})
		go func() {
			defer close(tried)
			if s, err = l.attach(ctx, try, address); err != nil && !errors.Is(err, errDismissed) && try.Err() == nil {
				trouble = status.Convert(err).Message()
				_ = pace.Sleep(try, searchPause(time.Since(start)))
			}
		}()
		select {
		case <-tried:
		case l.address = <-moved:
		}
		abandon()
		<-tried
		switch {
		case err == nil || errors.Is(err, errDismissed):
			return s, err
		case search.Err() != nil:
			return nil, context.Cause(search)
		case first && time.Since(start) >= workerlink.FirstContact:
			return nil, failure{fmt.Errorf("the ApplicationMaster at %s did not accept this container within %v (%s); check that this host "+
				"resolves that name to the right address, and that no firewall blocks the port", address, workerlink.FirstContact, trouble)}
		}
	}
}

// followAddress sends each new address that the address file has, until ctx ends.
func (l *link) followAddress(ctx context.Context, known string, moved chan<- string) {
	start, warned := time.Now(), false
	for pace.Sleep(ctx, searchPause(time.Since(start))) == nil {
		latest, err := l.cluster.LatestAddress(ctx, known)
		if err != nil && ctx.Err() == nil && !warned {
			l.cluster.Caller.Logger.Warn("could not read the ApplicationMaster's address", "error", err)
			warned = true
		}
		if latest != known && latest != "" {
			select {
			case moved <- latest:
				known = latest
			case <-ctx.Done():
			}
		}
	}
}

// A session is one stream.
type session struct {
	conn   *grpc.ClientConn
	stream grpc.BidiStreamingClient[pb.InstanceReport, pb.InstanceOrder]
	cancel context.CancelFunc
	// sent is the last report, and accepting the first order.
	sent      *pb.InstanceReport
	accepting *pb.InstanceOrder
}

// attach opens a session that lasts until ctx ends, unless try ends before it is accepted.
func (l *link) attach(ctx, try context.Context, address string) (*session, error) {
	conn, err := l.dialer.Dial(address)
	if err != nil {
		return nil, err
	}
	s := &session{conn: conn}
	ctx, s.cancel = context.WithCancel(ctx)
	defer context.AfterFunc(try, s.cancel)()
	if s.stream, err = pb.NewSupervisionClient(conn).Attach(ctx); err == nil {
		s.send(l.current())
		s.accepting, err = s.receive()
	}
	if err != nil {
		s.close()
		return nil, err
	}
	return s, nil
}

// serve passes on reports and orders, and returns why the session ended.
func (l *link) serve(s *session) (err error) {
	var sending sync.WaitGroup
	defer sending.Wait()
	defer s.close()
	l.attached.Store(s)
	defer l.attached.Store(nil)
	sending.Go(func() {
		for {
			s.send(l.current())
			select {
			case <-l.changed:
			case <-s.stream.Context().Done():
				return
			}
		}
	})
	for order := s.accepting; err == nil; order, err = s.receive() {
		l.obey(order)
	}
	return err
}

// send returns no error, since gRPC tells the receiving side of the stream why it broke.
func (s *session) send(report *pb.InstanceReport) {
	if report != s.sent {
		s.sent = report
		_ = s.stream.Send(report)
	}
}

func (s *session) receive() (*pb.InstanceOrder, error) {
	order, err := s.stream.Recv()
	if errors.Is(err, io.EOF) {
		err = errDismissed
	}
	return order, err
}

func (s *session) close() {
	s.cancel()
	_ = s.conn.Close()
}

// awaitDismissal gives the last report time to arrive. If it does not, YARN still tells the exit code.
func (l *link) awaitDismissal() {
	for range farewellLimit / farewellAway {
		select {
		case <-l.over:
			return
		case <-time.After(farewellAway):
		}
		if l.attached.Load() == nil {
			return
		}
	}
}

func (l *link) lookup(ctx context.Context, component, port string) ([]string, error) {
	s := l.attached.Load()
	if s == nil {
		return nil, errAway
	}
	reply, err := pb.NewSupervisionClient(s.conn).Lookup(ctx, &pb.LookupRequest{Component: component, Port: port})
	return reply.GetEndpoints(), err
}
