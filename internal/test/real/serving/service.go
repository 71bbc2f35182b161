//go:build hadoop

// Package serving runs services on a real cluster through the command line, and calls them as their
// clients would.
package serving

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/yarnkit/yarnkit/client"
	"github.com/yarnkit/yarnkit/internal/test/real/programs"
	"github.com/yarnkit/yarnkit/yarn"
)

// patience is long enough for a busy machine to miss a silent node, and replace its instances.
const patience = 3 * time.Minute

// Until repeats check until its assertions hold.
func Until(t *testing.T, check func(t *assert.CollectT)) {
	t.Helper()
	require.EventuallyWithT(t, check, patience, 250*time.Millisecond)
}

// A Service is one that a test owns. It is killed when the test ends.
type Service struct {
	programs.User
	RM   *client.Client
	Name string
	// Dir holds the Yarnfile, and the local files that it names.
	Dir string
	t   *testing.T
}

// New returns a service that has not been started. The client must be the user's.
func New(t *testing.T, user programs.User, rm *client.Client, name string) *Service {
	s := &Service{User: user, RM: rm, Name: name, Dir: t.TempDir(), t: t}
	s.Cluster.Build(t, "cmd/yarnkit") // The first command's time should not include this.
	t.Cleanup(s.end)
	return s
}

func (s *Service) end() {
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	reports, err := s.RM.Applications(ctx, client.Filter{})
	assert.NoError(s.t, err)
	for _, report := range reports {
		if report.Name != s.Name {
			continue
		}
		if s.t.Failed() {
			s.logMasters(report.ID)
		}
		assert.NoError(s.t, s.RM.Kill(ctx, report.ID, "the test is over"))
	}
}

func (s *Service) logMasters(app yarn.ApplicationID) {
	names, _ := filepath.Glob(filepath.Join(s.Cluster.Dir, "nm*/logs", app.String(), "*_000001/*")) // The pattern is well formed.
	for _, name := range names {
		if base := filepath.Base(name); base == "yarnkit.log" || base == "stderr" {
			text, _ := os.ReadFile(name) // The node may be clearing it away.
			s.t.Logf("end of %s:\n%s", name, text[max(0, len(text)-6000):])
		}
	}
}

// Write saves a Yarnfile, and returns its path.
func (s *Service) Write(yarnfile string) string {
	s.t.Helper()
	name := filepath.Join(s.Dir, "Yarnfile")
	require.NoError(s.t, os.WriteFile(name, []byte(yarnfile), 0o600))
	return name
}

// Copy puts a file beside the Yarnfile.
func (s *Service) Copy(source, name string) {
	s.t.Helper()
	content, err := os.ReadFile(source)
	require.NoError(s.t, err)
	require.NoError(s.t, os.WriteFile(filepath.Join(s.Dir, name), content, 0o700))
}

// Do runs "yarnkit service", which must succeed, and returns its standard output.
func (s *Service) Do(args ...string) string {
	s.t.Helper()
	start := time.Now()
	out := s.Yarnkit(s.t, append([]string{"service"}, args...)...)
	s.t.Logf("%s took %v", args[0], time.Since(start).Round(100*time.Millisecond))
	return out
}

// Refused runs "yarnkit service", which must fail, and returns what it printed.
func (s *Service) Refused(args ...string) string {
	s.t.Helper()
	out, err := s.Command(s.t, "cmd/yarnkit", append([]string{"service"}, args...)...).CombinedOutput()
	require.Error(s.t, err, "%q printed:\n%s", args, out)
	return string(out)
}

// Try runs "yarnkit service", and returns its standard output. An error includes its standard error.
func (s *Service) Try(args ...string) (string, error) {
	cmd := s.Command(s.t, "cmd/yarnkit", append([]string{"service"}, args...)...)
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		err = fmt.Errorf("%q: %w\n%s", args, err, &stderr)
	}
	return string(out), err
}

// A Status has the fields that a script written for Hadoop's "yarn app -status" would read.
type Status struct {
	ID         string `json:"id"`
	State      string `json:"state"`
	Version    string `json:"version"`
	Components []struct {
		Containers []Container `json:"containers"`
	} `json:"components"`
}

// A Container is one instance in a [Status].
type Container struct {
	ID       string `json:"id"`
	Instance string `json:"component_instance_name"`
	Host     string `json:"bare_host"`
	State    string `json:"state"`
}

// Ready returns the ready instances by name.
func (s Status) Ready() map[string]Container {
	ready := map[string]Container{}
	for _, component := range s.Components {
		for _, container := range component.Containers {
			if container.State == "READY" {
				ready[container.Instance] = container
			}
		}
	}
	return ready
}

// Status asks the command line.
func (s *Service) Status(t require.TestingT) (status Status) {
	out, err := s.Try("status", "--json", s.Name)
	require.NoError(t, err)
	require.NoError(t, json.Unmarshal([]byte(out), &status))
	return status
}

// Report returns the report of the service's latest application.
func (s *Service) Report(t require.TestingT) yarn.ApplicationReport {
	app, err := yarn.ParseApplicationID(s.Status(t).ID)
	require.NoError(t, err)
	report, err := s.RM.Application(s.t.Context(), app)
	require.NoError(t, err)
	return report
}

// Endpoints asks the command line.
func (s *Service) Endpoints(t require.TestingT) []string {
	out, err := s.Try("endpoints", s.Name)
	require.NoError(t, err)
	return strings.Fields(out)
}

// Master returns the container of the running ApplicationMaster.
func (s *Service) Master() yarn.ContainerReport {
	s.t.Helper()
	attempt, err := s.RM.Attempt(s.t.Context(), s.Report(s.t).Attempt)
	require.NoError(s.t, err)
	container, err := s.RM.Container(s.t.Context(), attempt.Master)
	require.NoError(s.t, err)
	return container
}

// KillMaster sends the ApplicationMaster SIGKILL, and waits until the next one has registered.
func (s *Service) KillMaster() {
	s.t.Helper()
	master, start := s.Master().ID, time.Now()
	require.NoError(s.t, s.RM.Signal(s.t.Context(), master, yarn.SignalKill))
	var report yarn.ApplicationReport
	Until(s.t, func(c *assert.CollectT) {
		var err error
		report, err = s.RM.Application(s.t.Context(), master.Attempt.App)
		require.NoError(c, err)
		assert.True(c, report.State.Ended() || report.State == yarn.AppRunning && report.Attempt != master.Attempt)
	})
	require.Equal(s.t, yarn.AppRunning, report.State, report.Diagnostics)
	require.Equal(s.t, master.Attempt.Seq+1, report.Attempt.Seq)
	s.t.Logf("attempt %d registered %v after the kill", master.Attempt.Seq+1, time.Since(start).Round(100*time.Millisecond))
}
