package appmaster

import (
	"sync"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/yarnkit/yarnkit/internal/am"
	"github.com/yarnkit/yarnkit/internal/workerlink"
	"github.com/yarnkit/yarnkit/internal/workerlink/pb"
	"github.com/yarnkit/yarnkit/yarn"
)

// Ways to end a worker's stream. After errDismissed the worker exits, and after the others it reconnects.
var (
	errDismissed = status.Error(codes.Aborted, "dismissed")
	errTooEarly  = status.Error(codes.Unavailable, "this attempt has no use for the container yet")
	errReplaced  = status.Error(codes.Unavailable, "the container has opened another stream")
)

func refusal(format string, args ...any) error {
	return status.Errorf(codes.FailedPrecondition, format, args...)
}

type stream = grpc.BidiStreamingServer[pb.Report, pb.Order]

// A link is one worker's stream. Sending on it never waits for the worker.
type link struct {
	wake chan struct{}
	// paused is not nil while reports are not read, and is closed to go on. Master.mu guards it.
	paused chan struct{}

	mu     sync.Mutex
	orders []*pb.Order
	reason error
}

func (l *link) send(order *pb.Order) {
	l.mu.Lock()
	l.orders = append(l.orders, order)
	l.mu.Unlock()
	am.Signal(l.wake)
}

// pause leaves the reports after the current one unread, until resume.
func (l *link) pause() { l.paused = make(chan struct{}) }

func (l *link) resume() {
	close(l.paused)
	l.paused = nil
}

// close ends the stream, if there is one. The first reason stands.
func (l *link) close(reason error) {
	if l == nil {
		return
	}
	l.mu.Lock()
	if l.reason == nil {
		l.reason = reason
	}
	l.mu.Unlock()
	am.Signal(l.wake)
}

// drain sends orders until the link is closed, and returns why it was.
func (l *link) drain(s stream) error {
	for {
		<-l.wake
		l.mu.Lock()
		orders, reason := l.orders, l.reason
		l.orders = nil
		l.mu.Unlock()
		if reason != nil {
			return reason
		}
		for _, order := range orders {
			if err := s.Send(order); err != nil {
				return err
			}
		}
	}
}

type channelServer struct {
	pb.UnimplementedChannelServer
	m         *Master
	receivers sync.WaitGroup
}

func (m *Master) serveChannel() error {
	server, err := workerlink.NewServer(m.options.Credentials)
	if err != nil {
		return err
	}
	listener, address, err := workerlink.Listen(m.life, m.options.Listen, m.options.Container.Host)
	if err != nil {
		return err
	}
	m.address = address
	service := &channelServer{m: m}
	pb.RegisterChannelServer(server, service)
	var serving sync.WaitGroup
	serving.Go(func() { m.end(server.Serve(listener)) })
	m.onClose(func() {
		server.Stop()
		serving.Wait()
		service.receivers.Wait()
	})
	return nil
}

// Attach implements [pb.ChannelServer].
func (c *channelServer) Attach(s stream) error {
	first, err := s.Recv()
	if err != nil {
		return err
	}
	l := &link{wake: make(chan struct{}, 1)}
	l.send(new(pb.Order)) // The first order accepts the worker.
	id, err := c.admit(l, first.GetHello())
	if err == nil {
		// Recv ends only with the stream, and so after this function.
		c.receivers.Go(func() { c.receive(id, l, s) })
		err = l.drain(s)
	}
	if err == errDismissed { //nolint:errorlint // A status that merely looks the same is no dismissal.
		return nil
	}
	return err
}

func (c *channelServer) admit(l *link, hello *pb.Hello) (yarn.ContainerID, error) {
	id, err := yarn.ParseContainerID(hello.GetContainer())
	switch {
	case hello.GetVersion() != workerlink.Version:
		return id, refusal("it speaks version %d of the channel, not %d: build both with one release of yarnkit", hello.GetVersion(), workerlink.Version)
	case err != nil:
		return id, refusal("%v", err)
	}
	c.m.mu.Lock()
	defer c.m.mu.Unlock()
	if t := c.m.tenants[id]; t != nil {
		return id, t.attached(l, hello)
	}
	// A survivor may connect before the ResourceManager has mentioned it. Any other container that
	// is unknown has been given up, and its NodeManager was not there to kill it.
	if id.Attempt != c.m.Attempt() && (c.m.registered.IsZero() || time.Since(c.m.registered) < survivorsKnownAfter) {
		return id, errTooEarly
	}
	return id, errDismissed
}

func (c *channelServer) receive(id yarn.ContainerID, l *link, s stream) {
	for open := true; open; {
		report, err := s.Recv()
		open = err == nil
		c.m.mu.Lock()
		switch t := c.m.tenants[id]; {
		case t == nil || c.m.leaving():
		case open:
			t.reported(l, report)
		default:
			t.detached(l)
		}
		paused := l.paused
		c.m.mu.Unlock()
		if paused != nil && open {
			select {
			case <-paused:
			case <-s.Context().Done():
			}
		}
	}
	l.close(status.Error(codes.Unavailable, "the stream broke"))
}
