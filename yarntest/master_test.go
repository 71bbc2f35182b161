package yarntest_test

import (
	"context"
	"errors"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/yarnkit/yarnkit/internal/caller"
	"github.com/yarnkit/yarnkit/internal/rpc/failover"
	"github.com/yarnkit/yarnkit/protocol"
	"github.com/yarnkit/yarnkit/yarn"
	"github.com/yarnkit/yarnkit/yarntest"
)

// A rawMaster has no recovery of its own, so it sees each fault as it is.
type rawMaster struct {
	t       *testing.T
	cluster *yarntest.Cluster
	app     yarn.ApplicationID
	token   yarn.Token
	rm      protocol.ApplicationMasterProtocolClient
	next    int32
	nodes   map[yarn.NodeID]yarn.Token
}

// inMemory runs a test in virtual time, with a registered master whose containers run for a minute.
func inMemory(t *testing.T, test func(*testing.T, *yarntest.Cluster, *rawMaster)) {
	synctest.Test(t, func(t *testing.T) {
		cluster := yarntest.Start(t, yarntest.Options{InMemory: true, HA: true, Run: func(ctx context.Context, _ *yarntest.Process) int {
			select {
			case <-ctx.Done():
			case <-time.After(time.Minute):
			}
			return 0
		}})
		test(t, cluster, register(t, cluster, cluster.NewAttempt(t, yarntest.Application{KeepContainers: true})))
	})
}

func register(t *testing.T, cluster *yarntest.Cluster, attempt *yarntest.Attempt) *rawMaster {
	m := &rawMaster{t: t, cluster: cluster, app: attempt.ID.App, nodes: map[yarn.NodeID]yarn.Token{}}
	m.token, _ = attempt.Credentials.Token(yarn.TokenAMRM)
	channel, err := failover.Scheduler(attempt.Config, func() yarn.Token { return m.token }, caller.Options{Dial: cluster.Dial})
	require.NoError(t, err)
	t.Cleanup(func() { channel.Close() })
	m.rm = protocol.NewApplicationMasterProtocolClient(channel)
	_, err = m.rm.RegisterApplicationMaster(t.Context(), &protocol.RegisterApplicationMasterRequest{})
	require.NoError(t, err)
	return m
}

func (m *rawMaster) try(asks ...*protocol.ResourceRequest) (*protocol.AllocateResponse, error) {
	reply, err := m.rm.Allocate(m.t.Context(), &protocol.AllocateRequest{ResponseId: new(m.next), Ask: asks})
	if err == nil {
		m.next = reply.GetResponseId()
	}
	for _, token := range reply.GetNmTokens() {
		m.nodes[token.GetNodeId().Value()] = token.GetToken().Value()
	}
	return reply, err
}

func (m *rawMaster) beat(asks ...*protocol.ResourceRequest) *protocol.AllocateResponse {
	m.t.Helper()
	reply, err := m.try(asks...)
	require.NoError(m.t, err)
	return reply
}

func want(count int32) *protocol.ResourceRequest {
	return &protocol.ResourceRequest{Priority: &protocol.Priority{}, ResourceName: new("*"), Capability: &protocol.Resource{}, NumContainers: &count}
}

func (m *rawMaster) obtain() *protocol.Container {
	m.t.Helper()
	m.beat(want(1))
	grants := m.beat().GetAllocatedContainers()
	require.Len(m.t, grants, 1)
	return grants[0]
}

func (m *rawMaster) start(c *protocol.Container) error {
	node := c.GetNodeId().Value()
	channel, err := failover.NodeManager(m.cluster.Config(), node, func() yarn.Token { return m.nodes[node] }, caller.Options{Dial: m.cluster.Dial})
	require.NoError(m.t, err)
	defer channel.Close()
	reply, err := protocol.NewContainerManagementProtocolClient(channel).StartContainers(m.t.Context(), &protocol.StartContainersRequest{
		StartContainerRequest: []*protocol.StartContainerRequest{{ContainerToken: c.GetContainerToken(), ContainerLaunchContext: &protocol.ContainerLaunchContext{}}},
	})
	for _, failure := range reply.GetFailedRequests() {
		return errors.New(failure.GetException().GetMessage())
	}
	return err
}

func (m *rawMaster) running() *protocol.Container {
	m.t.Helper()
	c := m.obtain()
	require.NoError(m.t, m.start(c))
	return c
}

func causes(reply *protocol.AllocateResponse) (all []yarn.ExitCause) {
	for _, status := range reply.GetCompletedContainerStatuses() {
		all = append(all, yarn.ExitCauseOf(int(status.GetExitStatus()), status.GetDiagnostics()))
	}
	return all
}
