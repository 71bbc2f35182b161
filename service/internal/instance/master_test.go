package instance

import (
	"context"
	"net"
	"testing"

	"github.com/stretchr/testify/require"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/yarnkit/yarnkit/auth"
	"github.com/yarnkit/yarnkit/internal/format/manifest"
	"github.com/yarnkit/yarnkit/internal/workerlink"
	"github.com/yarnkit/yarnkit/internal/workerlink/pb"
	"github.com/yarnkit/yarnkit/yarn"
)

const containerID = "container_1700000000000_0001_01_000002"

func newCredentials() *auth.Credentials {
	creds := auth.New("alice")
	creds.AddTokenFile(auth.TokenFile{Secrets: map[string]yarn.Secret{manifest.SecretAlias: yarn.NewSecret([]byte("secret"))}})
	return creds
}

// A master is an ApplicationMaster that the test drives. Closing orders dismisses the supervisor.
type master struct {
	pb.UnimplementedSupervisionServer
	reports chan *pb.InstanceReport
	orders  chan *pb.InstanceOrder
	die     func()
}

func startMaster(t *testing.T, listener net.Listener) *master {
	server, err := workerlink.NewServer(newCredentials())
	require.NoError(t, err)
	m := &master{reports: make(chan *pb.InstanceReport, 100), orders: make(chan *pb.InstanceOrder, 10), die: server.Stop}
	pb.RegisterSupervisionServer(server, m)
	go func() { _ = server.Serve(listener) }()
	t.Cleanup(server.Stop)
	return m
}

func (m *master) Attach(stream grpc.BidiStreamingServer[pb.InstanceReport, pb.InstanceOrder]) error {
	first, err := stream.Recv()
	if err != nil {
		return err
	}
	go func() {
		for report, err := first, error(nil); err == nil; report, err = stream.Recv() {
			m.reports <- report
		}
	}()
	for {
		select {
		case <-stream.Context().Done():
			return stream.Context().Err()
		case order, open := <-m.orders:
			if !open {
				return nil
			}
			if err := stream.Send(order); err != nil {
				return err
			}
		}
	}
}

func (m *master) Lookup(_ context.Context, request *pb.LookupRequest) (*pb.LookupReply, error) {
	if request.GetComponent() != "db" {
		return nil, status.Errorf(codes.NotFound, "there is no component %q", request.GetComponent())
	}
	return &pb.LookupReply{Endpoints: []string{"a:1", "b:" + request.GetPort()}}, nil
}
