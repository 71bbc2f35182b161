package conformance

import (
	"fmt"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/yarnkit/yarnkit/auth"
	"github.com/yarnkit/yarnkit/internal/caller"
	"github.com/yarnkit/yarnkit/internal/rpc/failover"
	"github.com/yarnkit/yarnkit/protocol"
	"github.com/yarnkit/yarnkit/yarn"
)

// A master is an ApplicationMaster that sends exactly what a case tells it to.
type master struct {
	*session
	id         yarn.AttemptID
	token      yarn.Token
	rm         protocol.ApplicationMasterProtocolClient
	responseID int32

	grants       []*protocol.Container // received, and not yet taken by the case
	survivors    []*protocol.Container
	ended        map[yarn.ContainerID]*protocol.ContainerStatus
	nodeTokens   map[yarn.NodeID][]yarn.Token
	notices      []*protocol.PreemptionMessage
	updatedNodes []*protocol.NodeReport
}

// connect makes a master that has not registered.
func (s *session) connect(id yarn.AttemptID, token yarn.Token) *master {
	channel := must(failover.Scheduler(s.Config, func() yarn.Token { return token }, caller.Options{}))(s)
	s.Cleanup(func() { _ = channel.Close() })
	return &master{
		session: s, id: id, token: token, rm: protocol.NewApplicationMasterProtocolClient(channel),
		ended: map[yarn.ContainerID]*protocol.ContainerStatus{}, nodeTokens: map[yarn.NodeID][]yarn.Token{},
	}
}

// unmanaged submits an unmanaged application, and waits for its token.
func (s *session) unmanaged(spec *protocol.ApplicationSubmissionContext) *master {
	s.Helper()
	app := s.submit(spec)
	var report *protocol.ApplicationReport
	s.until("the ApplicationMaster's token", func() bool {
		report = s.report(app)
		require.Less(s, report.GetYarnApplicationState(), protocol.YarnApplicationState_FINISHED, report.GetDiagnostics())
		return report.AmRmToken != nil
	})
	return s.connect(report.GetCurrentApplicationAttemptId().Value(), report.GetAmRmToken().Value())
}

// newMaster returns the registered master of a new application.
func (s *session) newMaster() *master {
	s.Helper()
	m := s.unmanaged(s.newSubmission())
	m.register()
	return m
}

// A puppet is a managed application whose container only hands out its token
// file and waits, so that a case can play a managed ApplicationMaster.
type puppet struct {
	*session
	app    yarn.ApplicationID
	prefix string
}

func (s *session) newPuppet(keepContainers bool) *puppet {
	prefix := s.scratch("master")
	spec := s.newManaged(fmt.Sprintf(
		`n=%s\$(echo \$CONTAINER_ID | rev | cut -d_ -f2 | rev); cp \$HADOOP_TOKEN_FILE_LOCATION \$n.tmp; mv \$n.tmp \$n; %s; exit 1`,
		prefix, waitFor(`\$n.exit`)))
	spec.KeepContainersAcrossApplicationAttempts = &keepContainers
	return &puppet{session: s, app: s.submit(spec), prefix: prefix}
}

func (p *puppet) attempt(seq int32) *master {
	p.Helper()
	file := must(auth.ParseTokenFile(p.awaitFile(fmt.Sprintf("%s%02d", p.prefix, seq))))(p.session)
	require.Len(p, file.Tokens, 1)
	token := file.Tokens[""]
	require.Equal(p, yarn.TokenAMRM, token.Kind)
	require.Empty(p, token.Service)
	return p.connect(yarn.AttemptID{App: p.app, Seq: seq}, token)
}

func (p *puppet) exit(seq int32) { p.touch(fmt.Sprintf("%s%02d.exit", p.prefix, seq)) }

func (m *master) tryRegister() (*protocol.RegisterApplicationMasterResponse, error) {
	return m.rm.RegisterApplicationMaster(m.ctx, &protocol.RegisterApplicationMasterRequest{})
}

func (m *master) register() *protocol.RegisterApplicationMasterResponse {
	m.Helper()
	reply := must(m.tryRegister())(m.session)
	m.responseID = 0
	m.keepTokens(reply.GetNmTokensFromPreviousAttempts())
	m.survivors = append(m.survivors, reply.GetContainersFromPreviousAttempts()...)
	return reply
}

func (m *master) keepTokens(tokens []*protocol.NMToken) {
	for _, token := range tokens {
		node := token.GetNodeId().Value()
		m.nodeTokens[node] = append(m.nodeTokens[node], token.GetToken().Value())
	}
}

// try sends a heartbeat with the next response id, and files what the reply holds.
func (m *master) try(request *protocol.AllocateRequest) (*protocol.AllocateResponse, error) {
	request.ResponseId = new(m.responseID)
	reply, err := m.rm.Allocate(m.ctx, request)
	if err != nil {
		return nil, err
	}
	m.responseID = reply.GetResponseId()
	m.keepTokens(reply.GetNmTokens())
	m.grants = append(m.grants, reply.GetAllocatedContainers()...)
	m.survivors = append(m.survivors, reply.GetContainersFromPreviousAttempts()...)
	m.updatedNodes = append(m.updatedNodes, reply.GetUpdatedNodes()...)
	if notice := reply.GetPreempt(); notice != nil {
		m.notices = append(m.notices, notice)
	}
	for _, status := range reply.GetCompletedContainerStatuses() {
		m.ended[status.GetContainerId().Value()] = status
	}
	return reply, nil
}

func (m *master) tryAsk(asks ...*protocol.ResourceRequest) error {
	return errorOf(m.try(&protocol.AllocateRequest{Ask: asks}))
}

func (m *master) ask(asks ...*protocol.ResourceRequest) {
	m.Helper()
	require.NoError(m, m.tryAsk(asks...))
}

func (m *master) beat() *protocol.AllocateResponse {
	m.Helper()
	return must(m.try(&protocol.AllocateRequest{}))(m.session)
}

func (m *master) release(containers ...*protocol.Container) {
	m.Helper()
	request := &protocol.AllocateRequest{}
	for _, c := range containers {
		request.Release = append(request.Release, c.GetId())
	}
	must(m.try(request))(m.session)
}

// take waits for n grants.
func (m *master) take(n int) []*protocol.Container {
	m.Helper()
	m.until(fmt.Sprintf("%d grants", n), func() bool { m.beat(); return len(m.grants) >= n })
	taken := m.grants[:n]
	m.grants = m.grants[n:]
	return taken
}

// obtain asks for n containers of the default size, and waits for them.
func (m *master) obtain(n int) []*protocol.Container {
	m.Helper()
	m.ask(anywhere(0, int32(n)))
	return m.take(n)
}

// expectNoGrant heartbeats for several rounds of a real scheduler.
func (m *master) expectNoGrant() {
	m.Helper()
	for range 10 {
		time.Sleep(50 * time.Millisecond)
		m.beat()
	}
	require.Empty(m, m.grants)
}

func (m *master) completion(c *protocol.Container) *protocol.ContainerStatus {
	m.Helper()
	id := c.GetId().Value()
	m.until("the completion of "+id.String(), func() bool { m.beat(); return m.ended[id] != nil })
	require.Equal(m, protocol.ContainerState_C_COMPLETE, m.ended[id].GetState())
	return m.ended[id]
}

func (m *master) finish(request *protocol.FinishApplicationMasterRequest) (*protocol.FinishApplicationMasterResponse, error) {
	return m.rm.FinishApplicationMaster(m.ctx, request)
}

// anywhere asks for containers of 1024 MB at priority 1.
func anywhere(id int64, count int32) *protocol.ResourceRequest { return at("*", id, count) }

func at(location string, id int64, count int32) *protocol.ResourceRequest {
	return &protocol.ResourceRequest{
		Priority: &protocol.Priority{Priority: new(int32(1))}, AllocationRequestId: &id,
		ResourceName: &location, NumContainers: &count, Capability: size(1024, 1),
		ExecutionTypeRequest: &protocol.ExecutionTypeRequest{},
	}
}

func sized(ask *protocol.ResourceRequest, size *protocol.Resource) *protocol.ResourceRequest {
	ask.Capability = size
	return ask
}

func labelled(ask *protocol.ResourceRequest, label string) *protocol.ResourceRequest {
	ask.NodeLabelExpression = &label
	return ask
}

func strict(ask *protocol.ResourceRequest) *protocol.ResourceRequest {
	ask.RelaxLocality = new(false)
	return ask
}
