package conformance

import (
	"github.com/stretchr/testify/require"

	"github.com/yarnkit/yarnkit/internal/caller"
	"github.com/yarnkit/yarnkit/internal/rpc/failover"
	"github.com/yarnkit/yarnkit/protocol"
	"github.com/yarnkit/yarnkit/yarn"
)

// node connects to a container's NodeManager with the newest token for it.
func (m *master) node(c *protocol.Container) protocol.ContainerManagementProtocolClient {
	m.Helper()
	tokens := m.nodeTokens[c.GetNodeId().Value()]
	require.NotEmpty(m, tokens, "no token came for the node")
	return m.dialNode(c.GetNodeId().Value(), tokens[len(tokens)-1])
}

func (s *session) dialNode(id yarn.NodeID, token yarn.Token) protocol.ContainerManagementProtocolClient {
	channel := must(failover.NodeManager(s.Config, id, func() yarn.Token { return token }, caller.Options{}))(s)
	s.Cleanup(func() { _ = channel.Close() })
	return protocol.NewContainerManagementProtocolClient(channel)
}

// insideReply is the refusal of one container, in a call that succeeded.
type insideReply struct{ *yarn.RemoteError }

func (e insideReply) Unwrap() error { return e.RemoteError }

func firstFailure(failures []*protocol.ContainerExceptionMap, err error) error {
	for _, failure := range failures {
		return insideReply{&yarn.RemoteError{Class: failure.GetException().GetClassName(), Message: failure.GetException().GetMessage()}}
	}
	return err
}

func (s *session) refusedInReply(err error, exception, phrase string) {
	s.Helper()
	require.ErrorAs(s, err, new(insideReply))
	s.refused(err, exception, phrase)
}

func (s *session) refusedWholly(err error, exception, phrase string) {
	s.Helper()
	require.NotErrorAs(s, err, new(insideReply))
	s.refused(err, exception, phrase)
}

func (m *master) tryStart(c *protocol.Container, spec *protocol.ContainerLaunchContext) error {
	reply, err := m.node(c).StartContainers(m.ctx, &protocol.StartContainersRequest{
		StartContainerRequest: []*protocol.StartContainerRequest{{ContainerToken: c.GetContainerToken(), ContainerLaunchContext: spec}},
	})
	return firstFailure(reply.GetFailedRequests(), err)
}

func (m *master) start(c *protocol.Container, spec *protocol.ContainerLaunchContext) {
	m.Helper()
	require.NoError(m, m.tryStart(c, spec))
}

// run takes a container through to its completion.
func (m *master) run(spec *protocol.ContainerLaunchContext) *protocol.ContainerStatus {
	m.Helper()
	c := m.obtain(1)[0]
	m.start(c, spec)
	return m.completion(c)
}

func (m *master) tryStop(c *protocol.Container) error {
	reply, err := m.node(c).StopContainers(m.ctx, &protocol.StopContainersRequest{ContainerId: []*protocol.ContainerID{c.GetId()}})
	return firstFailure(reply.GetFailedRequests(), err)
}

func (m *master) status(c *protocol.Container) (*protocol.ContainerStatus, error) {
	reply, err := m.node(c).GetContainerStatuses(m.ctx, &protocol.GetContainerStatusesRequest{ContainerId: []*protocol.ContainerID{c.GetId()}})
	if err = firstFailure(reply.GetFailedRequests(), err); err != nil {
		return nil, err
	}
	return reply.GetStatus()[0], nil
}

// awaitGone waits until a container's node says that it has ended.
func (m *master) awaitGone(c *protocol.Container) {
	m.Helper()
	m.until("the node to end "+c.GetId().Value().String(), func() bool {
		status, err := m.status(c)
		if err != nil {
			m.refusedInReply(err, "YarnException", "recently stopped")
		}
		return err != nil || status.GetState() == protocol.ContainerState_C_COMPLETE
	})
}

// startWaiting starts a container that exits with 7 once end is called.
func (m *master) startWaiting(c *protocol.Container) (end func()) {
	m.Helper()
	path := m.scratch("end")
	m.start(c, shell("touch "+path+".up; "+waitFor(path)+"; exit 7"))
	m.awaitFile(path + ".up")
	return func() { m.touch(path) }
}
