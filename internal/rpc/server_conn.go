package rpc

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"

	"github.com/yarnkit/yarnkit/internal/rpc/pb"
	"github.com/yarnkit/yarnkit/yarn"
)

// Java classes that a server names on its own account.
const (
	classIO             = "java.io.IOException"
	classUnsupported    = "java.lang.UnsupportedOperationException"
	classSASL           = "javax.security.sasl.SaslException"
	classAccessControl  = "org.apache.hadoop.security.AccessControlException"
	classRPCServer      = "org.apache.hadoop.ipc.RpcServerException"
	classNoSuchMethod   = "org.apache.hadoop.ipc.RpcNoSuchMethodException"
	classNoSuchProtocol = "org.apache.hadoop.ipc.RpcNoSuchProtocolException"
)

var errorCodes = map[string]pb.RPCResponseHeader_RPCErrorCode{
	classNoSuchMethod:   pb.RPCResponseHeader_ERROR_NO_SUCH_METHOD,
	classNoSuchProtocol: pb.RPCResponseHeader_ERROR_NO_SUCH_PROTOCOL,
}

type serverConn struct {
	server *Server
	net    net.Conn
	r      io.Reader
	w      io.Writer
	// writing is a lock on w. Unlike a mutex, waiting for it lets testing/synctest's clock move.
	writing chan struct{}
}

func newServerConn(server *Server, conn net.Conn) *serverConn {
	return &serverConn{server: server, net: conn, r: bufio.NewReader(networkIO{conn}), w: networkIO{conn}, writing: make(chan struct{}, 1)}
}

func (c *serverConn) serve(ctx context.Context) {
	caller, err := c.login()
	if err != nil {
		c.refuse(err, classSASL, pb.RPCResponseHeader_FATAL_UNAUTHORIZED)
		return
	}
	ctx = context.WithValue(ctx, callerKey{}, caller)
	for err == nil {
		err = c.accept(ctx)
	}
	c.refuse(err, classRPCServer, pb.RPCResponseHeader_FATAL_INVALID_RPC_HEADER)
}

// refuse tells the client why its connection is ending, unless that has ended already.
func (c *serverConn) refuse(err error, class string, code pb.RPCResponseHeader_RPCErrorCode) {
	if _, broken := errors.AsType[*NetworkError](err); broken || errors.Is(err, ErrDropConnection) {
		return
	}
	header := responseHeader(idNone, pb.RPCResponseHeader_FATAL)
	describe(header, err, class)
	header.ErrorDetail = &code
	c.write(appendFrame(nil, header))
}

// accept reads one frame and, if it is a call, starts its handler.
func (c *serverConn) accept(ctx context.Context) error {
	payload, err := readFrame(c.r, nil, MaxRequest)
	if err != nil {
		return err
	}
	var header pb.RPCRequestHeader
	if payload, err = cutMessage(payload, &header); err != nil || header.GetCallId() == idPing {
		return err
	}
	if header.GetCallId() < 0 {
		return fmt.Errorf("unexpected frame with call id %d", header.GetCallId())
	}
	var request pb.RequestHeader
	if payload, err = cutMessage(payload, &request); err != nil {
		return err
	}
	c.server.running.Go(func() {
		body, err := c.dispatch(ctx, &request, payload)
		c.reply(&header, body, err)
	})
	return nil
}

func (c *serverConn) dispatch(ctx context.Context, request *pb.RequestHeader, payload []byte) ([]byte, error) {
	service, ok := c.server.services[request.GetDeclaringClassProtocolName()]
	if !ok {
		return nil, &yarn.RemoteError{Class: classNoSuchProtocol, Message: "this port does not serve " + request.GetDeclaringClassProtocolName()}
	}
	handler, ok := service.methods[request.GetMethodName()]
	if !ok {
		return nil, &yarn.RemoteError{Class: classNoSuchMethod, Message: "there is no method " + request.GetMethodName()}
	}
	decode := func(m any) error {
		_, err := cutMessage(payload, m.(proto.Message))
		return err
	}
	reply, err := handler(service.impl, ctx, decode, c.server.options.Intercept)
	if status.Code(err) == codes.Unimplemented {
		return nil, &yarn.RemoteError{Class: classUnsupported, Message: request.GetMethodName() + " is not supported"}
	}
	if err != nil {
		return nil, err
	}
	return proto.Marshal(reply.(proto.Message))
}

func (c *serverConn) reply(request *pb.RPCRequestHeader, body []byte, err error) {
	header := responseHeader(request.GetCallId(), pb.RPCResponseHeader_SUCCESS)
	header.ClientId, header.RetryCount = request.GetClientId(), request.RetryCount
	switch {
	case err == nil:
		c.write(appendFrameWithBody(nil, body, header))
	case errors.Is(err, ErrDropConnection):
		c.net.Close()
	default:
		header.Status = pb.RPCResponseHeader_ERROR.Enum()
		describe(header, err, classIO)
		c.write(appendFrame(nil, header))
	}
}

// describe puts err in a header as a Java exception, of the given class unless err names one.
func describe(header *pb.RPCResponseHeader, err error, class string) {
	remote, ok := errors.AsType[*yarn.RemoteError](err)
	if !ok {
		remote = &yarn.RemoteError{Class: class, Message: err.Error()}
	}
	text := remote.Message
	if remote.Stack != "" {
		text += "\n" + remote.Stack
	}
	header.ExceptionClassName, header.ErrorMsg = &remote.Class, &text
	header.ErrorDetail = cmp.Or(errorCodes[remote.Class], pb.RPCResponseHeader_ERROR_APPLICATION).Enum()
}

// write sends a frame. A failure closes the connection, which the reader then notices.
func (c *serverConn) write(frame []byte) {
	c.writing <- struct{}{}
	defer func() { <-c.writing }()
	if _, err := c.w.Write(frame); err != nil {
		c.net.Close()
	}
}
