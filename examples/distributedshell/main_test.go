//go:build unix

package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/yarnkit/yarnkit/client"
	"github.com/yarnkit/yarnkit/yarn"
	"github.com/yarnkit/yarnkit/yarntest"
)

// The test binary stands in for the program: as the ApplicationMaster inside a
// container, and as the submitter when this variable is set.
const submitterVariable = "DISTRIBUTEDSHELL_TEST_SUBMITTER"

func TestMain(m *testing.M) {
	yarntest.StandIn(main)
	if os.Getenv(submitterVariable) != "" {
		main()
	}
	goleak.VerifyTestMain(m)
}

// A shell is one run of the program, with a temporary folder of its own.
type shell struct {
	t              *testing.T
	cmd            *exec.Cmd
	tmp            string
	stdout, stderr string // paths
}

func newShell(t *testing.T, confDir string, args ...string) *shell {
	t.Helper()
	dir := t.TempDir()
	s := &shell{t: t, tmp: t.TempDir(), stdout: filepath.Join(dir, "stdout"), stderr: filepath.Join(dir, "stderr")}
	s.cmd = exec.CommandContext(t.Context(), os.Args[0], args...)
	s.cmd.Env = []string{
		submitterVariable + "=1", "PATH=" + os.Getenv("PATH"), "TMPDIR=" + s.tmp, "HOME=" + s.tmp, "HADOOP_CONF_DIR=" + confDir,
		"GORACE=atexit_sleep_ms=0",
	}
	create := func(path string) *os.File {
		f, err := os.Create(path)
		require.NoError(t, err)
		t.Cleanup(func() { f.Close() })
		return f
	}
	s.cmd.Stdout, s.cmd.Stderr = create(s.stdout), create(s.stderr)
	t.Cleanup(func() {
		if t.Failed() {
			t.Logf("standard error:\n%s", read(t, s.stderr))
		}
	})
	return s
}

func start(t *testing.T, confDir string, args ...string) *shell {
	t.Helper()
	s := newShell(t, confDir, args...)
	require.NoError(t, s.cmd.Start())
	return s
}

// wait checks the exit code and that no file is left, and returns what was printed.
func (s *shell) wait(code int) (stdout, stderr string) {
	s.t.Helper()
	_ = s.cmd.Wait() // the exit code is checked next
	require.Equal(s.t, code, s.cmd.ProcessState.ExitCode())
	left, err := os.ReadDir(s.tmp)
	require.NoError(s.t, err)
	require.Empty(s.t, left)
	return read(s.t, s.stdout), read(s.t, s.stderr)
}

var submitted = regexp.MustCompile(`submitted (application_\w+)\n`)

func (s *shell) app() yarn.ApplicationID {
	s.t.Helper()
	await(s.t, "the submission", func() bool { return submitted.MatchString(read(s.t, s.stderr)) })
	id, err := yarn.ParseApplicationID(submitted.FindStringSubmatch(read(s.t, s.stderr))[1])
	require.NoError(s.t, err)
	return id
}

func read(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	require.NoError(t, err)
	return string(text)
}

func write(t *testing.T, name, content string) (path string) {
	t.Helper()
	path = filepath.Join(t.TempDir(), name)
	require.NoError(t, os.WriteFile(path, []byte(content), 0o600))
	return path
}

func await(t *testing.T, what string, done func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !done(); time.Sleep(10 * time.Millisecond) {
		require.True(t, time.Now().Before(deadline), "gave up waiting for %s", what)
	}
}

func lines(text string) []string { return strings.Split(strings.TrimSuffix(text, "\n"), "\n") }

func connect(t *testing.T, cluster *yarntest.Cluster) *client.Client {
	t.Helper()
	rm, err := client.New(cluster.Config(), client.Options{})
	require.NoError(t, err)
	t.Cleanup(func() { rm.Close() })
	return rm
}

// requireNothingLeft checks that no application is live and no staging folder remains.
func requireNothingLeft(t *testing.T, cluster *yarntest.Cluster) {
	t.Helper()
	apps, err := connect(t, cluster).Applications(t.Context(), client.Filter{})
	require.NoError(t, err)
	for _, app := range apps {
		require.True(t, app.State.Ended(), "%v is %v", app.ID, app.State)
	}
	left, err := filepath.Glob(filepath.Join(cluster.Config().Get("yarnkit.staging-dir"), "application_*"))
	require.NoError(t, err)
	require.Empty(t, left)
}
