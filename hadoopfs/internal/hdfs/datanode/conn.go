package datanode

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"time"

	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"

	"github.com/yarnkit/yarnkit/hadoopfs/internal/hdfs/pb"
	"github.com/yarnkit/yarnkit/internal/rpc"
	"github.com/yarnkit/yarnkit/internal/text"
)

const (
	protocolVersion = 28

	opWriteBlock    = 80
	opReadBlock     = 81
	opTransferBlock = 86

	// maxMessage bounds every message but a packet.
	maxMessage = 1 << 20
	// readAhead is the most that a connection buffers beyond what was asked for.
	readAhead = 256 << 10
)

// A conn is a connection to a data port. One goroutine may read it while another writes.
type conn struct {
	socket *socket
	// r and w are the socket, under whatever protection the login agreed on.
	r io.Reader
	w io.Writer
	// unwatch undoes watch, and reports whether the connection is still open.
	unwatch func() bool

	buffer []byte
	unread []byte // the part of buffer that next has yet to return
}

func newConn(ctx context.Context, raw net.Conn, timeout time.Duration) *conn {
	s := &socket{Conn: raw}
	c := &conn{socket: s, r: s, w: s}
	c.watch(ctx, timeout)
	return c
}

// watch closes the connection when ctx ends, and limits each read and write to timeout.
func (c *conn) watch(ctx context.Context, timeout time.Duration) {
	c.socket.timeout = timeout
	c.unwatch = context.AfterFunc(ctx, func() { c.socket.Close() })
}

func (c *conn) close() {
	c.unwatch()
	c.socket.Close()
}

// next returns the next n bytes, which are valid until the next call. Handing out
// the buffer itself spares a read its only avoidable copy.
func (c *conn) next(n int) ([]byte, error) {
	if len(c.unread) < n {
		if cap(c.unread) < n || len(c.unread) == 0 {
			if len(c.buffer) < n {
				c.buffer = make([]byte, max(4<<10, min(4*n, n+readAhead)))
			}
			c.unread = c.buffer[:copy(c.buffer, c.unread)]
		}
		have := len(c.unread)
		more, err := io.ReadAtLeast(c.r, c.unread[have:cap(c.unread)], n-have)
		if err != nil {
			return nil, err
		}
		c.unread = c.unread[:have+more]
	}
	taken := c.unread[:n:n]
	c.unread = c.unread[n:]
	return taken, nil
}

// ReadByte lets package binary read a length.
func (c *conn) ReadByte() (byte, error) {
	b, err := c.next(1)
	if err != nil {
		return 0, err
	}
	return b[0], nil
}

// receive reads a message that has its length before it.
func (c *conn) receive(m proto.Message) error {
	length, err := binary.ReadUvarint(c)
	if err != nil {
		return err
	}
	if length > maxMessage {
		return fmt.Errorf("it announced a message of %d bytes, and the limit is %d", length, maxMessage)
	}
	encoded, err := c.next(int(length))
	if err != nil {
		return err
	}
	if err := proto.Unmarshal(encoded, m); err != nil {
		return fmt.Errorf("malformed %s: %w", m.ProtoReflect().Descriptor().Name(), err)
	}
	return nil
}

// send writes prefix, and then m with its length before it.
func (c *conn) send(prefix []byte, m proto.Message) error {
	encoded, err := proto.Marshal(m)
	if err != nil {
		return err
	}
	_, err = c.w.Write(protowire.AppendBytes(prefix, encoded))
	return err
}

// request starts an operation. If the node refuses it, there is both a reply and an error.
func (c *conn) request(op byte, m proto.Message) (*pb.BlockOpResponse, error) {
	if err := c.send([]byte{0, protocolVersion, op}, m); err != nil {
		return nil, err
	}
	reply := new(pb.BlockOpResponse)
	if err := c.receive(reply); err != nil {
		return nil, err
	}
	switch status := reply.GetStatus(); {
	case status == pb.Status_SUCCESS:
		return reply, nil
	case reply.GetMessage() == "":
		return reply, fmt.Errorf("it answered %v", status)
	default:
		return reply, fmt.Errorf("it answered %v: %s", status, text.Line(reply.GetMessage()))
	}
}

func (c *Client) header(block *pb.ExtendedBlock, token *pb.Token) *pb.ClientOperationHeader {
	return &pb.ClientOperationHeader{BaseHeader: &pb.BaseHeader{Block: block, Token: token}, ClientName: &c.config.Name}
}

// A socket fails when the peer stays silent, and marks its errors as the network's.
type socket struct {
	net.Conn
	timeout time.Duration
}

func (s *socket) Read(p []byte) (int, error) {
	_ = s.SetReadDeadline(time.Now().Add(s.timeout)) // If the socket is closed, Read says so.
	return s.marked(s.Conn.Read(p))
}

func (s *socket) Write(p []byte) (int, error) {
	_ = s.SetWriteDeadline(time.Now().Add(s.timeout)) // If the socket is closed, Write says so.
	return s.marked(s.Conn.Write(p))
}

var errSilent = errors.New("no answer")

func (s *socket) marked(n int, err error) (int, error) {
	if err == nil {
		return n, nil
	}
	if errors.Is(err, os.ErrDeadlineExceeded) {
		err = fmt.Errorf("%w within %v", errSilent, s.timeout)
	} else if op, ok := errors.AsType[*net.OpError](err); ok {
		err = op.Err
	}
	return n, &rpc.NetworkError{Err: err}
}
