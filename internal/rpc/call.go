package rpc

import (
	"cmp"
	"context"
	"encoding"
	"errors"
	"fmt"
	"io"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"

	"github.com/yarnkit/yarnkit/internal/rpc/pb"
	"github.com/yarnkit/yarnkit/yarn"
)

// ErrNoStreams is the answer to a request for a gRPC stream.
var ErrNoStreams = errors.New("streams do not exist in Hadoop RPC")

// A pendingCall stays until its reply comes, even if its caller has left, so that
// callers with short deadlines cannot hide a silent server from the watchdog.
type pendingCall struct {
	outcome chan<- outcome
	sent    time.Time
}

type outcome struct {
	err    error
	body   []byte
	buffer *[]byte // holds body
}

var _ grpc.ClientConnInterface = (*Conn)(nil)

// Invoke makes one call for a generated stub.
func (c *Conn) Invoke(ctx context.Context, fullMethod string, request, reply any, _ ...grpc.CallOption) error {
	body, err := Encode(request)
	if err != nil {
		return err
	}
	_, method := SplitMethod(fullMethod)
	_, err = c.Call(ctx, method, body, reply)
	return err
}

// NewStream returns [ErrNoStreams].
func (c *Conn) NewStream(context.Context, *grpc.StreamDesc, string, ...grpc.CallOption) (grpc.ClientStream, error) {
	return nil, ErrNoStreams
}

// Encode returns the body of a request, which must be a protocol buffer.
func Encode(request any) ([]byte, error) {
	const envelopeRoom = 1 << 10
	body, err := proto.Marshal(request.(proto.Message))
	if len(body) > MaxRequest-envelopeRoom {
		return nil, fmt.Errorf("%w: the request takes %d bytes and the limit is %d", ErrFrameTooLarge, len(body), MaxRequest-envelopeRoom)
	}
	return body, err
}

// Call sends an encoded request and decodes its reply. If sent is false the server
// cannot have seen the request. The server's refusal is a [*yarn.RemoteError], and
// a broken or silent connection a [*NetworkError].
//
// The reply is a protocol buffer, or an [encoding.BinaryUnmarshaler] of one.
func (c *Conn) Call(ctx context.Context, method string, body []byte, reply any) (sent bool, err error) {
	return c.CallAs(ctx, c.ids.Next(), method, body, reply)
}

// CallAs is [Conn.Call] under an id of the caller's. All calls on one connection must
// have their ids from one source, and no two in flight may have the same.
func (c *Conn) CallAs(ctx context.Context, id CallID, method string, body []byte, reply any) (sent bool, err error) {
	if err := ctx.Err(); err != nil {
		return false, err
	}
	done := make(chan outcome, 1)
	if err := c.enqueue(id, method, body, done); err != nil {
		return false, WithMethod(err, method)
	}
	select {
	case <-ctx.Done():
		return true, ctx.Err()
	case o := <-done:
		if o.err != nil {
			return true, WithMethod(o.err, method)
		}
		defer recycle(o.buffer)
		return true, decodeReply(o.body, reply)
	}
}

func decodeReply(body []byte, reply any) error {
	custom, ok := reply.(encoding.BinaryUnmarshaler)
	if !ok {
		_, err := cutMessage(body, reply.(proto.Message))
		return err
	}
	encoded, n := protowire.ConsumeBytes(body)
	if err := cmp.Or(protowire.ParseError(n), custom.UnmarshalBinary(encoded)); err != nil {
		return fmt.Errorf("malformed reply: %w", err)
	}
	return nil
}

// WithMethod returns err, or if that is a [*yarn.RemoteError] a copy that names the method.
// One refusal of a connection can fail many calls.
func WithMethod(err error, method string) error {
	remote, ok := errors.AsType[*yarn.RemoteError](err)
	if !ok {
		return err
	}
	named := *remote
	named.Method = method
	return &named
}

func (c *Conn) enqueue(id CallID, method string, body []byte, done chan<- outcome) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.err != nil {
		return c.err
	}
	if c.draining {
		return ErrClosed
	}
	c.header.ClientId, *c.header.CallId, *c.header.RetryCount = id.client, id.number, id.Retries
	*c.request.MethodName = method
	c.send(appendFrameWithBody(c.out, body, c.header, c.request))
	c.pending[id.number] = pendingCall{outcome: done, sent: c.lastUsed}
	return nil
}

// readReplies hands each reply to its caller, and returns why it could not go on.
func (c *Conn) readReplies(r io.Reader) (err error) {
	var header pb.RPCResponseHeader
	for {
		o := outcome{buffer: buffers.Get().(*[]byte)}
		if *o.buffer, err = readFrame(r, *o.buffer, MaxReply); err != nil {
			return err
		}
		if o.body, err = cutMessage(*o.buffer, &header); err != nil {
			return err
		}
		switch header.GetStatus() {
		case pb.RPCResponseHeader_SUCCESS:
		case pb.RPCResponseHeader_ERROR:
			o.err = remoteError(&header)
		default:
			return c.hangUp(int32(header.GetCallId()), remoteError(&header))
		}
		if err := c.deliver(int32(header.GetCallId()), o); err != nil {
			return err
		}
	}
}

// hangUp returns the reason for the calls in flight when the server ends the connection.
// A refusal of the login applies to them all. A refusal of one call says nothing of the
// others, which may have run.
func (c *Conn) hangUp(id int32, refusal *yarn.RemoteError) error {
	if id < 0 || c.deliver(id, outcome{err: refusal}) != nil {
		return refusal
	}
	return &NetworkError{fmt.Errorf("the server hung up over another call (%s)", refusal.Error())}
}

func (c *Conn) deliver(id int32, o outcome) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	call, ok := c.pending[id]
	if !ok {
		return fmt.Errorf("the server answered call %d, which is not in flight", id)
	}
	delete(c.pending, id)
	call.outcome <- o
	c.lastUsed = time.Now()
	if c.draining && len(c.pending) == 0 {
		return ErrClosed
	}
	return nil
}
