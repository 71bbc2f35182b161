//go:build hadoop

package vendorprofile

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/yarnkit/yarnkit/internal/test/real/programs"
	"github.com/yarnkit/yarnkit/yarn"
)

// A follower is one run of "yarnkit logs -f" on every container's standard output.
type follower struct {
	t      *testing.T
	cmd    *exec.Cmd
	stdout string // a file, which the test may read while the program writes
	stderr bytes.Buffer
}

func follow(t *testing.T, user programs.User, app yarn.ApplicationID) *follower {
	f := &follower{t: t, stdout: filepath.Join(t.TempDir(), "stdout")}
	out, err := os.Create(f.stdout)
	require.NoError(t, err)
	defer out.Close()
	f.cmd = user.Command(t, "cmd/yarnkit", "logs", "-f", "--file", "stdout", app.String())
	f.cmd.Stdout, f.cmd.Stderr = out, &f.stderr
	require.NoError(t, f.cmd.Start())
	return f
}

func (f *follower) printed() string {
	text, err := os.ReadFile(f.stdout)
	require.NoError(f.t, err)
	return string(text)
}

// wait returns all that was printed. The exit code 0 says that nothing is missing.
func (f *follower) wait() string {
	f.t.Helper()
	require.NoError(f.t, f.cmd.Wait(), "%s", &f.stderr)
	return f.printed()
}
