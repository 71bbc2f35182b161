package rpc

import (
	"fmt"
	"strings"

	"github.com/yarnkit/yarnkit/internal/rpc/pb"
	"github.com/yarnkit/yarnkit/yarn"
)

const protocolVersion = 1

// The login methods that a server can offer.
const (
	methodSimple   = "SIMPLE"
	methodToken    = "TOKEN"
	methodKerberos = "KERBEROS"
)

// SplitMethod splits gRPC's "/package.Service/method" into the service's own name and the method.
func SplitMethod(fullMethod string) (service, method string) {
	service, method, _ = strings.Cut(strings.TrimPrefix(fullMethod, "/"), "/")
	return service[strings.LastIndexByte(service, '.')+1:], method
}

// javaProtocol returns the name by which Hadoop knows a service: that of its Java interface.
func javaProtocol(service string) string {
	switch service {
	case "ClientNamenodeProtocol":
		return "org.apache.hadoop.hdfs.protocol.ClientProtocol"
	case "ClientDatanodeProtocol":
		return "org.apache.hadoop.hdfs.protocol.ClientDatanodeProtocol"
	}
	return "org.apache.hadoop.yarn.api." + service + "PB"
}

// requestHeader returns the header of a frame that is not a call.
//
// With no client id it is ten bytes long, so its delimiter is a line feed. That
// makes a web server answer the login's first frame instead of waiting for more.
func requestHeader(id int32) *pb.RPCRequestHeader {
	return &pb.RPCRequestHeader{
		RpcKind:    pb.RPCKind_RPC_PROTOCOL_BUFFER.Enum(),
		RpcOp:      pb.RPCRequestHeader_RPC_FINAL_PACKET.Enum(),
		CallId:     &id,
		ClientId:   []byte{},
		RetryCount: new(int32(-1)),
	}
}

func responseHeader(id int32, status pb.RPCResponseHeader_RPCStatus) *pb.RPCResponseHeader {
	return &pb.RPCResponseHeader{CallId: new(uint32(id)), Status: &status, ServerIpcVersionNum: new(uint32(version))}
}

// remoteError reads the exception in a header whose status is not success.
func remoteError(h *pb.RPCResponseHeader) *yarn.RemoteError {
	const frameStart = "\tat "
	message, frames, traced := strings.Cut(h.GetErrorMsg(), "\n"+frameStart)
	e := &yarn.RemoteError{Class: h.GetExceptionClassName(), Message: strings.TrimSpace(message)}
	if traced {
		e.Stack = frameStart + frames
	}
	return e
}

// saslFromServer decodes a frame that must be a SASL message or a refusal.
func saslFromServer(payload []byte) (*pb.RPCSasl, error) {
	var header pb.RPCResponseHeader
	rest, err := cutMessage(payload, &header)
	if err != nil {
		return nil, err
	}
	if header.GetStatus() != pb.RPCResponseHeader_SUCCESS {
		return nil, remoteError(&header)
	}
	return saslBody(int32(header.GetCallId()), rest)
}

// saslFromClient decodes a frame that must be a SASL message.
func saslFromClient(payload []byte) (*pb.RPCSasl, error) {
	var header pb.RPCRequestHeader
	rest, err := cutMessage(payload, &header)
	if err != nil {
		return nil, err
	}
	return saslBody(header.GetCallId(), rest)
}

func saslBody(id int32, body []byte) (*pb.RPCSasl, error) {
	if id != idSASL {
		return nil, fmt.Errorf("got a frame with call id %d in place of a SASL message", id)
	}
	message := new(pb.RPCSasl)
	_, err := cutMessage(body, message)
	return message, err
}
