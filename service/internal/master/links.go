package master

import (
	"bytes"
	"context"
	"encoding/json"
	"path"
	"strings"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/yarnkit/yarnkit/hadoopfs"
	"github.com/yarnkit/yarnkit/internal/pace"
	"github.com/yarnkit/yarnkit/internal/workerlink"
	"github.com/yarnkit/yarnkit/internal/workerlink/pb"
	"github.com/yarnkit/yarnkit/service/internal/controller"
	"github.com/yarnkit/yarnkit/yarn"
)

const (
	// addressFile, in the staging folder, tells survivors where the latest attempt listens.
	addressFile = "channel"
	// maxOrders may wait for a supervisor. One that is further behind has to connect again.
	maxOrders = 8
)

var errTryAgain = status.Error(codes.Unavailable, "try again")

type stream = grpc.BidiStreamingServer[pb.InstanceReport, pb.InstanceOrder]

// A link is one supervisor's stream. Its methods never wait, and do nothing on a nil link.
type link struct {
	orders chan *pb.InstanceOrder
	cancel context.CancelCauseFunc
}

func (l *link) send(order *pb.InstanceOrder) {
	if l == nil {
		return
	}
	select {
	case l.orders <- order:
	default:
		l.close(errTryAgain)
	}
}

// close ends the stream. With a nil reason, the supervisor is dismissed.
func (l *link) close(reason error) {
	if l != nil {
		l.cancel(reason)
	}
}

type supervision struct {
	pb.UnimplementedSupervisionServer
	m *master
}

func (m *master) serveSupervisors() error {
	server, err := workerlink.NewServer(m.Caller.Credentials)
	if err != nil {
		return err
	}
	staging, dir, err := hadoopfs.Open(m.Config, m.Container.StagingDir, m.Caller.ForStorage())
	if err != nil {
		return err
	}
	listener, address, err := workerlink.Listen(m.life, m.Listen, m.Container.Host)
	if err != nil {
		_ = staging.Close()
		return err
	}
	name := path.Join(dir, addressFile)
	m.Supervisor.Env = map[string]string{workerlink.EnvAddress: address, workerlink.EnvAddressFile: staging.URL(name)}
	pb.RegisterSupervisionServer(server, supervision{m: m})
	m.background.Go(func() { m.end(server.Serve(listener)) })
	m.background.Go(func() {
		<-m.life.Done()
		server.Stop()
	})
	m.background.Go(func() {
		defer staging.Close()
		_ = m.persist("publishing its address", func(ctx context.Context) error { // It fails only with the attempt.
			return staging.Create(ctx, name, strings.NewReader(address+"\n"), 0o600)
		})
	})
	return nil
}

// Attach implements [pb.SupervisionServer].
func (s supervision) Attach(stream stream) error {
	report, err := stream.Recv()
	if err != nil {
		return err
	}
	id, err := yarn.ParseContainerID(report.GetContainer())
	if err != nil {
		return status.Error(codes.FailedPrecondition, err.Error())
	}
	// Only close ends this context, so that a broken stream is never taken for a dismissal.
	ctx, cancel := context.WithCancelCause(context.Background())
	l := &link{orders: make(chan *pb.InstanceOrder, maxOrders), cancel: cancel}
	s.m.reported(id, l, report, true)
	defer s.m.detached(id, l)
	// Recv ends only with the stream, and so after this function.
	s.m.background.Go(func() {
		for report, err := stream.Recv(); err == nil; report, err = stream.Recv() {
			s.m.reported(id, l, report, false)
		}
		l.close(errTryAgain)
	})
	for {
		select {
		case order := <-l.orders:
			if err := stream.Send(order); err != nil {
				return err
			}
		case <-ctx.Done():
			if reason := context.Cause(ctx); reason != context.Canceled { //nolint:errorlint // It is exactly that after close(nil).
				return reason
			}
			return nil
		}
	}
}

func (m *master) reported(id yarn.ContainerID, l *link, report *pb.InstanceReport, first bool) {
	r, err := reportOf(report)
	if err != nil {
		l.close(status.Error(codes.FailedPrecondition, err.Error()))
		return
	}
	m.tell(func(c *controller.Controller, now time.Time) {
		if first {
			m.links[id].close(errTryAgain)
			m.links[id] = l
		}
		if m.links[id] != l {
			return
		}
		switch answer := c.Reported(now, id, r); {
		case answer.Dismiss:
			l.close(nil)
		case answer.Later:
			l.close(errTryAgain)
		case first:
			order := &pb.InstanceOrder{Tokens: m.freshTokens}
			if answer.Assignment != nil {
				order.Assignment, _ = json.Marshal(answer.Assignment) // Plain data always encodes.
			}
			l.send(order)
		}
	})
}

func (m *master) detached(id yarn.ContainerID, l *link) {
	m.tell(func(c *controller.Controller, now time.Time) {
		if m.links[id] == l {
			delete(m.links, id)
			c.Detached(now, id)
		}
	})
}

func reportOf(report *pb.InstanceReport) (r controller.Report, err error) {
	r = controller.Report{IP: report.GetIp(), Ports: map[string]int{}, Ready: report.GetReady(), Trouble: report.GetTrouble()}
	for name, number := range report.GetPorts() {
		r.Ports[name] = int(number)
	}
	if end := report.GetEnd(); end != nil {
		r.End = &controller.End{Succeeded: end.GetSucceeded(), Reason: end.GetReason(), Stderr: string(end.GetStderr()), ByNode: end.GetByNode()}
	}
	if len(report.GetIdentity()) > 0 {
		err = json.Unmarshal(report.GetIdentity(), &r.Identity)
	}
	return r, err
}

// Lookup implements [pb.SupervisionServer].
func (s supervision) Lookup(_ context.Context, request *pb.LookupRequest) (*pb.LookupReply, error) {
	snapshot := s.m.snapshot()
	endpoints, err := snapshot.Endpoints(request.GetComponent(), request.GetPort())
	if err != nil {
		return nil, status.Error(codes.NotFound, err.Error())
	}
	return &pb.LookupReply{Endpoints: endpoints}, nil
}

// handOutTokens sends running instances the tokens that amrmclient fetches with a keytab. Those that
// the attempt began with are never sent: after days they are older than a survivor's.
func (m *master) handOutTokens(last []byte) {
	for m.Caller.Credentials.Principal() != "" && pace.Sleep(m.life, time.Second) == nil {
		tokens := m.Caller.Credentials.WorkerTokenFile().Marshal()
		if bytes.Equal(tokens, last) {
			continue
		}
		last = tokens
		m.mu.Lock()
		m.freshTokens = tokens
		for _, l := range m.links {
			l.send(&pb.InstanceOrder{Tokens: tokens})
		}
		m.mu.Unlock()
	}
}
