package rpc

import (
	"bufio"
	"context"
	"errors"
	"io"
	"net"
	"sync"
	"time"

	"github.com/yarnkit/yarnkit/internal/rpc/pb"
)

// Config describes a client connection.
type Config struct {
	// Service is the protocol to speak, as in "ApplicationClientProtocol".
	Service  string
	Login    Login
	Timeouts Timeouts
}

// A Conn is a logged-in connection that carries any number of calls at once.
// Once it fails it stays failed.
type Conn struct {
	net      net.Conn
	timeouts Timeouts
	ids      CallIDs
	wake     chan struct{} // tells the writer that out is not empty
	failed   chan struct{}
	loops    sync.WaitGroup

	mu       sync.Mutex
	err      error
	out      []byte // frames that the writer has yet to take
	pending  map[int32]pendingCall
	header   *pb.RPCRequestHeader // reused for each call, like request
	request  *pb.RequestHeader
	lastUsed time.Time // when a frame was last queued or a reply last came
	draining bool
	watchdog *time.Timer
}

// ErrClosed reports a connection that this side closed: by Close, by Drain, or for being idle.
var ErrClosed = errors.New("the connection was closed on purpose")

// Open logs in over conn, which it owns from then on, whatever the outcome.
// The context bounds the login only.
func Open(ctx context.Context, conn net.Conn, config Config) (*Conn, error) {
	var w io.Writer = networkIO{conn}
	var r io.Reader = bufio.NewReader(networkIO{conn})

	stop := context.AfterFunc(ctx, func() { conn.Close() })
	s, err := (&negotiation{r: r, w: w, Login: config.Login}).run(ctx)
	if !stop() {
		err = &NetworkError{context.Cause(ctx)}
	}
	if err != nil {
		conn.Close()
		return nil, err
	}
	if s.layer != nil {
		r = &unwrapReader{r: r, layer: s.layer, decode: saslFromServer, limit: MaxReply}
		w = &wrapWriter{w: w, layer: s.layer, header: requestHeader(idSASL)}
	}

	c := newConn(conn, config)
	c.mu.Lock()
	defer c.mu.Unlock()
	c.send(appendFrame(s.unsent, requestHeader(idContext), &pb.IPCConnectionContext{UserInfo: s.user, Protocol: c.request.DeclaringClassProtocolName}))
	c.watchdog = time.AfterFunc(c.timeouts.shortest(), c.watch)
	c.loops.Go(func() { c.fail(c.readReplies(r)) })
	c.loops.Go(func() { c.writeFrames(w) })
	return c, nil
}

func newConn(conn net.Conn, config Config) *Conn {
	return &Conn{
		net:      conn,
		timeouts: config.Timeouts,
		wake:     make(chan struct{}, 1),
		failed:   make(chan struct{}),
		pending:  map[int32]pendingCall{},
		header:   requestHeader(idNone),
		request: &pb.RequestHeader{
			MethodName:                 new(string),
			DeclaringClassProtocolName: new(javaProtocol(config.Service)),
			ClientProtocolVersion:      new(uint64(protocolVersion)),
		},
	}
}

// Err returns why the connection ended, or nil while it lives.
func (c *Conn) Err() error {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.err
}

// Drain closes the connection as soon as no call is in flight. It does not wait.
func (c *Conn) Drain() {
	c.mu.Lock()
	c.draining = true
	idle := len(c.pending) == 0
	c.mu.Unlock()
	if idle {
		c.fail(ErrClosed)
	}
}

// Close fails the calls in flight and waits for the connection's goroutines.
func (c *Conn) Close() {
	c.fail(ErrClosed)
	c.loops.Wait()
}

// Abort ends the connection at once. The calls in flight fail with a [*NetworkError] that holds reason.
func (c *Conn) Abort(reason error) { c.fail(&NetworkError{reason}) }

// fail ends the connection, and every call in flight, with the first reason given.
func (c *Conn) fail(reason error) {
	c.mu.Lock()
	first := c.err == nil
	if first {
		c.err = reason
		c.watchdog.Stop()
		close(c.failed)
		for _, call := range c.pending {
			call.outcome <- outcome{err: reason}
		}
		c.pending, c.out = nil, nil
	}
	c.mu.Unlock()
	if first {
		c.net.Close()
	}
}

// send replaces the queue with a longer one and wakes the writer. The caller holds mu.
func (c *Conn) send(out []byte) {
	c.out, c.lastUsed = out, time.Now()
	select {
	case c.wake <- struct{}{}:
	default:
	}
}

// writeFrames sends whatever has gathered since its last write, so a burst of calls costs one system call.
func (c *Conn) writeFrames(w io.Writer) {
	var batch []byte
	for {
		select {
		case <-c.wake:
		case <-c.failed:
			return
		}
		c.mu.Lock()
		batch, c.out = c.out, batch[:0]
		c.mu.Unlock()
		if len(batch) == 0 {
			continue
		}
		if _, err := w.Write(batch); err != nil {
			c.failAfterReader(err)
			return
		}
		if cap(batch) > maxKeptBuffer {
			batch = nil
		}
	}
}

// failAfterReader gives the reader a moment to report first: a server that hangs up has often said why.
func (c *Conn) failAfterReader(err error) {
	if _, broken := errors.AsType[*NetworkError](err); broken {
		select {
		case <-c.failed:
		case <-time.After(time.Second):
		}
	}
	c.fail(err)
}
