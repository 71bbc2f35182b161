package conformance

import (
	"context"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/yarnkit/yarnkit/auth"
	"github.com/yarnkit/yarnkit/client"
	"github.com/yarnkit/yarnkit/protocol"
	"github.com/yarnkit/yarnkit/yarn"
)

const (
	user     = "conformer"
	patience = 2 * time.Minute // for a whole case, on a busy machine
)

// A session is one case's view of the cluster.
type session struct {
	*testing.T
	Cluster
	ctx    context.Context
	client *client.Client
	raw    protocol.ApplicationClientProtocolClient
}

func newSession(t *testing.T, cluster Cluster) *session {
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	t.Cleanup(cancel)
	rm, err := client.New(cluster.Config, client.Options{Credentials: auth.New(user)})
	require.NoError(t, err)
	t.Cleanup(func() { _ = rm.Close() })
	return &session{T: t, Cluster: cluster, ctx: ctx, client: rm, raw: rm.Raw()}
}

// must passes on a result, and ends the case on an error: must(f())(s).
func must[T any](value T, err error) func(*session) T {
	return func(s *session) T {
		s.Helper()
		require.NoError(s, err)
		return value
	}
}

// errorOf drops a call's result.
func errorOf[T any](_ T, err error) error { return err }

// refused checks the class and the telling phrase of an exception.
func (s *session) refused(err error, exception, phrase string) {
	s.Helper()
	var remote *yarn.RemoteError
	require.ErrorAs(s, err, &remote)
	require.Equal(s, exception, remote.Exception(), remote.Message)
	require.Contains(s, remote.Message, phrase)
}

func (s *session) until(what string, done func() bool) {
	s.Helper()
	for !done() {
		select {
		case <-time.After(25 * time.Millisecond):
		case <-s.ctx.Done():
			s.Fatalf("gave up waiting for %s", what)
		}
	}
}

// newSubmission describes an unmanaged application, to be killed when the case ends.
func (s *session) newSubmission() *protocol.ApplicationSubmissionContext {
	id := must(s.raw.GetNewApplication(s.ctx, &protocol.GetNewApplicationRequest{}))(s).GetApplicationId()
	s.Cleanup(func() {
		ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
		defer cancel()
		_ = s.client.Kill(ctx, id.Value(), "") // it may never have been submitted
	})
	return &protocol.ApplicationSubmissionContext{
		ApplicationId: id, ApplicationName: new(s.Name()), UnmanagedAm: new(true), AmContainerSpec: &protocol.ContainerLaunchContext{},
	}
}

// newManaged describes an application whose ApplicationMaster is a command.
func (s *session) newManaged(command string) *protocol.ApplicationSubmissionContext {
	spec := s.newSubmission()
	spec.UnmanagedAm, spec.Resource, spec.AmContainerSpec = nil, size(1024, 1), shell(command)
	return spec
}

func (s *session) trySubmit(spec *protocol.ApplicationSubmissionContext) error {
	return errorOf(s.raw.SubmitApplication(s.ctx, &protocol.SubmitApplicationRequest{ApplicationSubmissionContext: spec}))
}

func (s *session) submit(spec *protocol.ApplicationSubmissionContext) yarn.ApplicationID {
	s.Helper()
	require.NoError(s, s.trySubmit(spec))
	return spec.GetApplicationId().Value()
}

func (s *session) report(id yarn.ApplicationID) *protocol.ApplicationReport {
	s.Helper()
	request := &protocol.GetApplicationReportRequest{ApplicationId: protocol.FromApplicationID(id)}
	return must(s.raw.GetApplicationReport(s.ctx, request))(s).GetApplicationReport()
}

func (s *session) awaitState(id yarn.ApplicationID, state protocol.YarnApplicationState) (report *protocol.ApplicationReport) {
	s.Helper()
	s.until("the state "+state.String(), func() bool {
		report = s.report(id)
		return report.GetYarnApplicationState() == state || report.GetYarnApplicationState() >= protocol.YarnApplicationState_FINISHED
	})
	require.Equal(s, state, report.GetYarnApplicationState(), report.GetDiagnostics())
	return report
}

// nodes returns the running nodes by rack and label: "/east", "/west x".
func (s *session) nodes() map[string]*protocol.NodeReport {
	request := &protocol.GetClusterNodesRequest{NodeStates: []protocol.NodeState{protocol.NodeState_NS_RUNNING}}
	nodes := map[string]*protocol.NodeReport{}
	for _, node := range must(s.raw.GetClusterNodes(s.ctx, request))(s).GetNodeReports() {
		name := node.GetRackName()
		for _, label := range node.GetNodeLabels() {
			name += " " + label
		}
		nodes[name] = node
	}
	return nodes
}

// scratch returns a path that a container can write to. Unlike a test's own
// folder, it needs no quoting.
func (s *session) scratch(name string) string {
	dir := must(os.MkdirTemp("", "conformance"))(s)
	s.Cleanup(func() { _ = os.RemoveAll(dir) })
	return filepath.Join(dir, name)
}

func (s *session) awaitFile(path string) (content []byte) {
	s.Helper()
	s.until("the file "+path, func() bool {
		var err error
		content, err = os.ReadFile(path)
		return err == nil
	})
	return content
}

func (s *session) touch(path string) { require.NoError(s, os.WriteFile(path, nil, 0o600)) }

// waitFor is a command that ends once a file exists.
func waitFor(path string) string { return "until [ -e " + path + " ]; do sleep 0.1; done" }

func shell(command ...string) *protocol.ContainerLaunchContext {
	return &protocol.ContainerLaunchContext{Command: command}
}

func size(memory int64, vcores int32) *protocol.Resource {
	return &protocol.Resource{Memory: &memory, VirtualCores: &vcores}
}
