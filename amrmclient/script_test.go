package amrmclient_test

import (
	"context"
	"math"
	"net"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/yarnkit/yarnkit/amrmclient"
	"github.com/yarnkit/yarnkit/internal/rpc"
	"github.com/yarnkit/yarnkit/internal/test/master"
	"github.com/yarnkit/yarnkit/protocol"
	"github.com/yarnkit/yarnkit/yarn"
)

// script is a ResourceManager that gives set replies, for what the embedded cluster never says.
type script struct {
	protocol.UnimplementedApplicationMasterProtocolServer

	mu      sync.Mutex
	answers []func(*protocol.AllocateRequest) (*protocol.AllocateResponse, error)
	calls   []*protocol.AllocateRequest
}

func (*script) RegisterApplicationMaster(context.Context, *protocol.RegisterApplicationMasterRequest) (*protocol.RegisterApplicationMasterResponse, error) {
	return &protocol.RegisterApplicationMasterResponse{}, nil
}

func (s *script) Allocate(_ context.Context, call *protocol.AllocateRequest) (*protocol.AllocateResponse, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.calls = append(s.calls, call)
	if len(s.answers) == 0 {
		return &protocol.AllocateResponse{}, nil
	}
	answer := s.answers[0]
	s.answers = s.answers[1:]
	return answer(call)
}

// reply queues replies to the next heartbeats.
func (s *script) reply(replies ...*protocol.AllocateResponse) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, reply := range replies {
		s.answers = append(s.answers, func(*protocol.AllocateRequest) (*protocol.AllocateResponse, error) { return reply, nil })
	}
}

func (s *script) received() []*protocol.AllocateRequest {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.calls
}

func scripted(t *testing.T, body func(*testing.T, *master.Master, *script)) {
	t.Helper()
	s := &script{}
	var server *rpc.Server
	redirect := func(o *amrmclient.Options) {
		token, _ := o.Credentials.Token(yarn.TokenAMRM)
		server = rpc.NewServer(rpc.ServerOptions{Password: func([]byte) ([]byte, error) { return token.Password.Reveal(), nil }})
		protocol.RegisterApplicationMasterProtocolServer(server, s)
		o.Dial = func(context.Context, string, string) (net.Conn, error) {
			near, far := net.Pipe()
			server.ServeConn(far)
			return near, nil
		}
	}
	master.Test(t, setup{Options: redirect}, func(t *testing.T, m *master.Master) {
		defer server.Close()
		body(t, m, s)
		require.NoError(t, m.RM.Close())
	})
}

func containerID(m *master.Master, seq int64) *protocol.ContainerID {
	return protocol.FromContainerID(yarn.ContainerID{Attempt: m.Attempt.ID, Seq: seq})
}

// firstID is the allocation id of a client's first request.
const firstID = 1

func grant(m *master.Master, seq int64) []*protocol.Container {
	return []*protocol.Container{{Id: containerID(m, seq), AllocationRequestId: new(int64(firstID))}}
}

func TestTheResponseIDIsEchoedAcrossItsWrap(t *testing.T) {
	scripted(t, func(t *testing.T, m *master.Master, s *script) {
		for _, id := range []int32{math.MaxInt32, 0, 1} {
			s.reply(&protocol.AllocateResponse{ResponseId: &id})
		}
		m.Settle()
		for i, want := range []int32{0, math.MaxInt32, 0, 1} {
			assert.Equal(t, want, s.received()[i].GetResponseId())
		}
	})
}

func TestAResourceManagerTooOldForAllocationIDsIsRefusedPlainly(t *testing.T) {
	scripted(t, func(t *testing.T, m *master.Master, s *script) {
		s.reply(&protocol.AllocateResponse{AllocatedContainers: []*protocol.Container{{Id: containerID(m, 2)}}})
		m.Request(spec{})
		err := m.RM.Run(t.Context())
		assert.ErrorIs(t, err, yarn.ErrNotSupported)
		assert.ErrorContains(t, err, "Hadoop 2.9 or later")
	})
}

func TestAClusterTooOldForResourceTypesRefusesThem(t *testing.T) {
	scripted(t, func(t *testing.T, m *master.Master, _ *script) {
		_, err := m.RM.Request(spec{Resource: yarn.Resource{}.With(yarn.ResourceGPU, 1)})
		assert.ErrorIs(t, err, yarn.ErrUnknownResource)
		assert.ErrorContains(t, err, "Hadoop 3")
	})
}

func TestAGrantIsDeliveredBeforeItsCompletionInTheSameReply(t *testing.T) {
	scripted(t, func(t *testing.T, m *master.Master, s *script) {
		s.reply(&protocol.AllocateResponse{
			AllocatedContainers:        grant(m, 2),
			CompletedContainerStatuses: []*protocol.ContainerStatus{{ContainerId: containerID(m, 2), ExitStatus: new(int32(-102))}},
		})
		container := m.Obtain(spec{})[0]
		assert.Equal(t, []string{"allocated", "completed"}, m.Stories[container.ID])
	})
}

func TestACompletionWithNoExitCodeIsAFailedDownload(t *testing.T) {
	scripted(t, func(t *testing.T, m *master.Master, s *script) {
		s.reply(&protocol.AllocateResponse{AllocatedContainers: grant(m, 2)}, &protocol.AllocateResponse{
			CompletedContainerStatuses: []*protocol.ContainerStatus{{ContainerId: containerID(m, 2), Diagnostics: new("changed on src filesystem")}},
		})
		m.Obtain(spec{})
		require.Equal(t, []yarn.ExitCause{yarn.ExitDownloadFailed}, causes(m))
		assert.False(t, m.Completions[0].Status.Succeeded())
		assert.Equal(t, "changed on src filesystem", m.Completions[0].Status.Diagnostics)
	})
}

func TestAPreemptionNoticeIsDeliveredOnceAndAnEmptyOneNever(t *testing.T) {
	scripted(t, func(t *testing.T, m *master.Master, s *script) {
		empty := &protocol.AllocateResponse{Preempt: &protocol.PreemptionMessage{StrictContract: &protocol.StrictPreemptionContract{}}}
		warning := &protocol.AllocateResponse{Preempt: &protocol.PreemptionMessage{Contract: &protocol.PreemptionContract{
			Container: []*protocol.PreemptionContainer{{Id: containerID(m, 2)}},
			Resource: []*protocol.PreemptionResourceRequest{{Resource: &protocol.ResourceRequest{
				Capability: protocol.FromResource(yarn.Resource{MemoryMB: 1024, VCores: 1}), NumContainers: new(int32(4)),
			}}},
		}}}
		s.reply(empty, empty, warning, warning, empty)
		m.Settle()
		require.Len(t, m.Preemptions, 1)
		assert.Equal(t, []yarn.ContainerID{containerID(m, 2).Value()}, m.Preemptions[0].Containers)
		assert.Equal(t, yarn.Resource{MemoryMB: 4096, VCores: 4}, m.Preemptions[0].Resource)
	})
}

func TestAConstrainedRequestIsSentOnceAndLosesWhatCannotBePlaced(t *testing.T) {
	scripted(t, func(t *testing.T, m *master.Master, s *script) {
		s.reply(&protocol.AllocateResponse{}, &protocol.AllocateResponse{AllocatedContainers: grant(m, 2)}, &protocol.AllocateResponse{
			RejectedSchedulingRequests: []*protocol.RejectedSchedulingRequest{{
				Reason: protocol.RejectionReason_RRP_COULD_NOT_PLACE_ON_NODE.Enum(),
				Request: &protocol.SchedulingRequest{
					AllocationRequestId: new(int64(firstID)), ResourceSizing: &protocol.ResourceSizing{NumAllocations: new(int32(2))},
				},
			}},
		})
		m.Obtain(spec{Count: 3, Tags: []string{"zk"}, Constraint: yarn.AntiAffinity{Tags: []string{"zk"}}})

		assert.Len(t, m.Allocations, 1)
		require.Len(t, m.Rejections, 1)
		assert.Equal(t, 2, m.Rejections[0].Count)
		assert.ErrorIs(t, m.Rejections[0].Err, amrmclient.ErrNotPlaced)
		sent := 0
		for _, call := range s.received() {
			sent += len(call.GetSchedulingRequests())
		}
		assert.Equal(t, 1, sent, "the placement processor would add a second count to the first")
	})
}

// The scheduler counts a grant when it makes it. If that dies before a heartbeat fetches it, only
// its completion comes, and the request would wait for ever.
func TestARequestIsSentAgainAfterTheCompletionOfAGrantThatNeverCame(t *testing.T) {
	scripted(t, func(t *testing.T, m *master.Master, s *script) {
		counts := func() (counts []int32) {
			for _, call := range s.received() {
				for _, ask := range call.GetAsk() {
					counts = append(counts, ask.GetNumContainers())
				}
			}
			return counts
		}
		m.Request(spec{Count: 2})
		m.Settle()
		require.Equal(t, []int32{2}, counts())

		s.reply(&protocol.AllocateResponse{
			CompletedContainerStatuses: []*protocol.ContainerStatus{{ContainerId: containerID(m, 2), ExitStatus: new(int32(-100))}},
		})
		m.Settle()
		assert.Equal(t, []int32{2, 2}, counts())
		assert.Empty(t, m.Completions)
	})
}
