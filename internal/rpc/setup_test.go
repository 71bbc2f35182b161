package rpc

import (
	"context"
	"net"
	"testing"

	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/yarnkit/yarnkit/protocol"
	"github.com/yarnkit/yarnkit/yarn"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

const clientProtocol = "ApplicationClientProtocol"

var (
	token  = yarn.Token{Kind: "test", Identifier: []byte("id"), Password: yarn.NewSecret([]byte("password"))}
	simple = Login{Simple: true, User: "alice"}
)

func knowsPassword([]byte) ([]byte, error) { return token.Password.Reveal(), nil }

// queues answers getQueueInfo with a queue named by a function of the name asked for.
type queues struct {
	protocol.UnimplementedApplicationClientProtocolServer
	answer func(ctx context.Context, name string) (string, error)
}

func echo(_ context.Context, name string) (string, error) { return name, nil }

func (q queues) GetQueueInfo(ctx context.Context, request *protocol.GetQueueInfoRequest) (*protocol.GetQueueInfoResponse, error) {
	name, err := q.answer(ctx, request.GetQueueName())
	return &protocol.GetQueueInfoResponse{QueueInfo: &protocol.QueueInfo{QueueName: &name}}, err
}

func newServer(t testing.TB, options ServerOptions, answer func(context.Context, string) (string, error)) *Server {
	server := NewServer(options)
	protocol.RegisterApplicationClientProtocolServer(server, queues{answer: answer})
	t.Cleanup(server.Close)
	return server
}

func pipeTo(server *Server) net.Conn {
	near, far := net.Pipe()
	server.ServeConn(far)
	return near
}

func open(t testing.TB, conn net.Conn, login Login, timeouts Timeouts) *Conn {
	t.Helper()
	c, err := Open(t.Context(), conn, Config{Service: clientProtocol, Login: login, Timeouts: timeouts})
	require.NoError(t, err)
	t.Cleanup(c.Close)
	return c
}

func ask(ctx context.Context, c *Conn, name string) (string, error) {
	reply, err := protocol.NewApplicationClientProtocolClient(c).GetQueueInfo(ctx, &protocol.GetQueueInfoRequest{QueueName: &name})
	return reply.GetQueueInfo().GetQueueName(), err
}
