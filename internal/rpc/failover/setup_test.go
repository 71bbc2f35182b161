package failover

import (
	"bytes"
	"context"
	"errors"
	"log/slog"
	"net"
	"slices"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"
	"google.golang.org/grpc"

	"github.com/yarnkit/yarnkit/auth"
	"github.com/yarnkit/yarnkit/internal/caller"
	"github.com/yarnkit/yarnkit/internal/rpc"
	"github.com/yarnkit/yarnkit/internal/test/faultnet"
	"github.com/yarnkit/yarnkit/protocol"
	"github.com/yarnkit/yarnkit/yarn"
	"github.com/yarnkit/yarnkit/yarnconf"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

const rm1, rm2, scheduler1, node = "rm1:8032", "rm2:8032", "rm1:8030", "node:45454"

var (
	single = yarnconf.New(map[string]string{"yarn.resourcemanager.hostname": "rm1"})
	pair   = yarnconf.New(map[string]string{
		"yarn.resourcemanager.ha.enabled": "true", "yarn.resourcemanager.ha.rm-ids": "a,b",
		"yarn.resourcemanager.hostname.a": "rm1", "yarn.resourcemanager.hostname.b": "rm2",
	})
)

// A rig is a network of daemons that answer every call with an empty reply, unless told otherwise.
type rig struct {
	*faultnet.Network
	t *testing.T

	mu      sync.Mutex
	daemons map[string]func(net.Conn)
	calls   []string // "address method token"
	log     bytes.Buffer
	// refuse, if set, may fail a call.
	refuse func(address string) error
}

func newRig(t *testing.T, addresses ...string) *rig {
	r := &rig{t: t, daemons: map[string]func(net.Conn){}}
	r.Network = faultnet.New(func(_ context.Context, _, address string) (net.Conn, error) {
		r.mu.Lock()
		serve := r.daemons[address]
		r.mu.Unlock()
		if serve == nil {
			return nil, errors.New("connection refused")
		}
		near, far := net.Pipe()
		serve(far)
		return near, nil
	})
	for _, address := range addresses {
		r.start(address)
	}
	return r
}

func (r *rig) start(address string) {
	server := rpc.NewServer(rpc.ServerOptions{
		Simple:   true,
		Password: func(identifier []byte) ([]byte, error) { return identifier, nil },
		Intercept: func(ctx context.Context, _ any, info *grpc.UnaryServerInfo, _ grpc.UnaryHandler) (any, error) {
			_, method := rpc.SplitMethod(info.FullMethod)
			r.mu.Lock()
			r.calls = append(r.calls, string(bytes.TrimSpace(append([]byte(address+" "+method+" "), rpc.CallerFrom(ctx).TokenIdentifier...))))
			refuse := r.refuse
			r.mu.Unlock()
			if refuse == nil {
				refuse = func(string) error { return nil }
			}
			return new(protocol.GetClusterMetricsResponse), refuse(address)
		},
	})
	protocol.RegisterApplicationClientProtocolServer(server, protocol.UnimplementedApplicationClientProtocolServer{})
	protocol.RegisterApplicationMasterProtocolServer(server, protocol.UnimplementedApplicationMasterProtocolServer{})
	protocol.RegisterContainerManagementProtocolServer(server, protocol.UnimplementedContainerManagementProtocolServer{})
	r.t.Cleanup(server.Close)
	r.listen(address, server.ServeConn)
}

func (r *rig) listen(address string, serve func(net.Conn)) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.daemons[address] = serve
}

func (r *rig) setRefusal(refuse func(address string) error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.refuse = refuse
}

func (r *rig) received() []string {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Clone(r.calls)
}

func (r *rig) options() caller.Options {
	return caller.Options{Credentials: auth.New("alice"), Dial: r.Dial, Logger: slog.New(slog.NewTextHandler(&r.log, nil))}
}

func (r *rig) keep(c *Channel, err error) *Channel {
	require.NoError(r.t, err)
	r.t.Cleanup(func() { c.Close() })
	return c
}

func (r *rig) client(conf *yarnconf.Config) *Channel { return r.keep(Client(conf, r.options())) }

func (r *rig) nodeManager(token func() yarn.Token) *Channel {
	return r.keep(NodeManager(single, yarn.NodeID{Host: "node", Port: 45454}, token, r.options()))
}

func tokenNamed(name string) yarn.Token {
	return yarn.Token{Identifier: []byte(name), Password: yarn.NewSecret([]byte(name))}
}

func anyToken() yarn.Token { return tokenNamed("t") }

// invoke makes a call whose request and reply are empty.
func invoke(ctx context.Context, c *Channel, method string, options ...grpc.CallOption) error {
	return c.Invoke(ctx, "/yarnkit.protocol."+c.service+"/"+method, new(protocol.GetClusterMetricsRequest), new(protocol.GetClusterMetricsResponse), options...)
}

const read = "getClusterMetrics"
