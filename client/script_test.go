package client_test

import (
	"context"
	"net"
	"testing"

	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"
	"google.golang.org/grpc"
	"google.golang.org/protobuf/proto"

	"github.com/yarnkit/yarnkit/auth"
	"github.com/yarnkit/yarnkit/client"
	"github.com/yarnkit/yarnkit/internal/rpc"
	"github.com/yarnkit/yarnkit/protocol"
	"github.com/yarnkit/yarnkit/yarn"
	"github.com/yarnkit/yarnkit/yarnconf"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

var (
	scriptedApp     = yarn.ApplicationID{Cluster: 1700000000000, Seq: 42}
	scriptedAttempt = yarn.AttemptID{App: scriptedApp, Seq: 1}
)

// script plays a ResourceManager, over the real wire, for the answers that a working cluster would
// not give on cue. It is keyed by the type of the request.
type script map[string]func(proto.Message) (proto.Message, error)

func on[Request, Reply proto.Message](s script, answer func(Request) (Reply, error)) {
	var request Request
	s[string(proto.MessageName(request))] = func(m proto.Message) (proto.Message, error) { return answer(m.(Request)) }
}

func always[Request proto.Message](s script, reply proto.Message) {
	on(s, func(Request) (proto.Message, error) { return reply, nil })
}

// connect returns a client of the user "ada". A call that is not in the script fails the test.
func (s script) connect(t *testing.T, settings ...string) *client.Client {
	t.Helper()
	server := rpc.NewServer(rpc.ServerOptions{
		Simple: true,
		Intercept: func(_ context.Context, request any, info *grpc.UnaryServerInfo, _ grpc.UnaryHandler) (any, error) {
			answer, found := s[string(proto.MessageName(request.(proto.Message)))]
			if !found {
				t.Errorf("unexpected call of %s", info.FullMethod)
				return nil, exception("IOException", "not in the script")
			}
			return answer(request.(proto.Message))
		},
	})
	protocol.RegisterApplicationClientProtocolServer(server, protocol.UnimplementedApplicationClientProtocolServer{})
	t.Cleanup(func() { server.Close() })

	conf := yarnconf.New(map[string]string{"yarn.resourcemanager.hostname": "127.0.0.1"})
	for i := 0; i < len(settings); i += 2 {
		conf = conf.With(settings[i], settings[i+1])
	}
	rm, err := client.New(conf, client.Options{
		Credentials: auth.New("ada"),
		Dial: func(context.Context, string, string) (net.Conn, error) {
			near, far := net.Pipe()
			server.ServeConn(far)
			return near, nil
		},
	})
	require.NoError(t, err)
	t.Cleanup(func() { rm.Close() })
	return rm
}

func exception(class, message string) error {
	return &yarn.RemoteError{Class: "org.apache.hadoop.yarn.exceptions." + class, Message: message}
}

// reportIn is the report of scriptedApp in a state. As on a real cluster, it has the attempt -1
// until it is accepted.
func reportIn(state yarn.AppState) *protocol.ApplicationReport {
	attempt := scriptedAttempt
	if state < yarn.AppAccepted {
		attempt.Seq = -1
	}
	return &protocol.ApplicationReport{
		ApplicationId:               protocol.FromApplicationID(scriptedApp),
		CurrentApplicationAttemptId: protocol.FromAttemptID(attempt),
		YarnApplicationState:        protocol.YarnApplicationState(state).Enum(),
		User:                        new("ada"),
	}
}

// reports answers each getApplicationReport with the next report, and then stays at the last. A nil
// one is an application that is not found.
func (s script) reports(reports ...*protocol.ApplicationReport) {
	on(s, func(*protocol.GetApplicationReportRequest) (*protocol.GetApplicationReportResponse, error) {
		report := reports[0]
		if len(reports) > 1 {
			reports = reports[1:]
		}
		if report == nil {
			return nil, exception("ApplicationNotFoundException", "doesn't exist in RM")
		}
		return &protocol.GetApplicationReportResponse{ApplicationReport: report}, nil
	})
}

// labelledCluster has the labels fpga and gpu, and the queues all (any label), ml (gpu, which is
// also its default) and plain (none).
func labelledCluster() script {
	queues := map[string]*protocol.QueueInfo{
		"all":   {QueueName: new("all"), AccessibleNodeLabels: []string{"*"}},
		"ml":    {QueueName: new("ml"), AccessibleNodeLabels: []string{"gpu"}, DefaultNodeLabelExpression: new("gpu")},
		"plain": {QueueName: new("plain")},
	}
	queues["root"] = &protocol.QueueInfo{QueueName: new("root"), ChildQueues: []*protocol.QueueInfo{queues["plain"], queues["ml"], queues["all"]}}

	s := script{}
	on(s, func(r *protocol.GetQueueInfoRequest) (*protocol.GetQueueInfoResponse, error) {
		return &protocol.GetQueueInfoResponse{QueueInfo: queues[r.GetQueueName()]}, nil
	})
	always[*protocol.GetClusterNodeLabelsRequest](s, &protocol.GetClusterNodeLabelsResponse{
		NodeLabels: []*protocol.NodeLabel{{Name: new("gpu")}, {Name: new("fpga"), IsExclusive: new(false)}},
	})
	always[*protocol.GetAllResourceTypeInfoRequest](s, &protocol.GetAllResourceTypeInfoResponse{
		ResourceTypeInfo: []*protocol.ResourceTypeInfo{{Name: new(yarn.ResourceGPU)}},
	})
	return s
}
