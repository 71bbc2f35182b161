//go:build hadoop

// Package sample drives the sample application on a real cluster, as a user
// would from a shell.
package sample

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/yarnkit/yarnkit/client"
	"github.com/yarnkit/yarnkit/internal/test/hadoop"
	"github.com/yarnkit/yarnkit/yarn"
	"github.com/yarnkit/yarnkit/yarnconf"
)

// patience bounds every wait, with room for a machine that is busy.
const patience = 3 * time.Minute

// Run is one run of the program.
type Run struct {
	// RM is a client of the test's own, for looking at the application.
	RM *client.Client

	t      *testing.T
	cmd    *exec.Cmd
	dir    string
	exited chan struct{}
}

// Start starts the program. When the test ends, so does its application.
func Start(t *testing.T, c *hadoop.Cluster, args ...string) *Run {
	t.Helper()
	return StartWith(t, c, nil, args...)
}

// StartWith is [Start] with further environment variables.
func StartWith(t *testing.T, c *hadoop.Cluster, env []string, args ...string) *Run {
	t.Helper()
	conf, err := yarnconf.LoadDir(c.ConfDir)
	require.NoError(t, err)
	rm, err := client.New(conf, client.Options{})
	require.NoError(t, err)

	r := &Run{RM: rm, t: t, dir: t.TempDir(), exited: make(chan struct{})}
	r.cmd = c.Command(t, c.Build(t, "examples/distributedshell"), args...)
	r.cmd.Env = append(r.cmd.Env, env...)
	r.cmd.Stdout, r.cmd.Stderr = r.create("stdout"), r.create("stderr")
	r.cmd.Cancel = func() error { return r.cmd.Process.Signal(os.Interrupt) }
	r.cmd.WaitDelay = time.Minute
	require.NoError(t, r.cmd.Start())
	go func() {
		defer close(r.exited)
		_ = r.cmd.Wait() // Wait reports the exit code
	}()
	t.Cleanup(func() {
		<-r.exited
		if t.Failed() {
			t.Logf("distributedshell %q printed:\n%s", args, r.Stderr())
		}
		require.NoError(t, rm.Close())
	})
	return r
}

func (r *Run) create(name string) *os.File {
	f, err := os.Create(filepath.Join(r.dir, name))
	require.NoError(r.t, err)
	r.t.Cleanup(func() { require.NoError(r.t, f.Close()) })
	return f
}

func (r *Run) read(name string) string {
	text, err := os.ReadFile(filepath.Join(r.dir, name))
	require.NoError(r.t, err)
	return string(text)
}

// Stdout returns the standard output so far.
func (r *Run) Stdout() string { return r.read("stdout") }

// Stderr returns the standard error so far.
func (r *Run) Stderr() string { return r.read("stderr") }

// Interrupt presses Ctrl-C.
func (r *Run) Interrupt() { require.NoError(r.t, r.cmd.Process.Signal(os.Interrupt)) }

// Wait returns the exit code.
func (r *Run) Wait() int {
	r.t.Helper()
	select {
	case <-r.exited:
	case <-time.After(patience):
		r.t.Fatalf("distributedshell still runs after %v", patience)
	}
	return r.cmd.ProcessState.ExitCode()
}

// Succeed waits for the exit code 0, and returns the lines of standard output.
func (r *Run) Succeed() []string {
	r.t.Helper()
	require.Zero(r.t, r.Wait(), "exit code")
	return strings.Split(strings.TrimSuffix(r.Stdout(), "\n"), "\n")
}

// Await polls until done is true. It fails at once if the program ends first.
func (r *Run) Await(what string, done func() bool) {
	r.t.Helper()
	ctx, cancel := context.WithTimeout(r.t.Context(), patience)
	defer cancel()
	for !done() {
		select {
		case <-r.exited:
			require.True(r.t, done(), "distributedshell ended before %s", what)
			return
		case <-ctx.Done():
			r.t.Fatalf("still waiting for %s after %v", what, patience)
		case <-time.After(100 * time.Millisecond):
		}
	}
}

var submitted = regexp.MustCompile(`submitted (application_\w+)\n`)

// App waits for the submission and returns the application's id.
func (r *Run) App() yarn.ApplicationID {
	r.t.Helper()
	r.Await("the submission", func() bool { return submitted.MatchString(r.Stderr()) })
	id, err := yarn.ParseApplicationID(submitted.FindStringSubmatch(r.Stderr())[1])
	require.NoError(r.t, err)
	return id
}

// Report returns the ResourceManager's view of the application.
func (r *Run) Report() yarn.ApplicationReport {
	r.t.Helper()
	report, err := r.RM.Application(r.t.Context(), r.App())
	require.NoError(r.t, err)
	return report
}

// Containers returns the live containers of the latest attempt.
func (r *Run) Containers() (master yarn.ContainerReport, workers []yarn.ContainerReport) {
	r.t.Helper()
	attempt, err := r.RM.Attempt(r.t.Context(), r.Report().Attempt)
	require.NoError(r.t, err)
	all, err := r.RM.Containers(r.t.Context(), attempt.ID)
	require.NoError(r.t, err)
	for _, c := range all {
		if c.ID == attempt.Master {
			master = c
		} else {
			workers = append(workers, c)
		}
	}
	return master, workers
}
