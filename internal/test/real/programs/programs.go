//go:build hadoop

// Package programs runs the project's programs to their end on a real cluster, as a user would from a shell.
package programs

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/yarnkit/yarnkit/internal/test/hadoop"
)

// patience bounds each run, with room for a machine that is busy.
const patience = 3 * time.Minute

// A User runs programs on a cluster.
type User struct {
	Cluster *hadoop.Cluster
	// Env overrides the environment of [hadoop.Cluster.Command].
	Env []string
}

// Command returns a command that runs a main package, and is interrupted if it takes too long.
func (u User) Command(t *testing.T, pkg string, args ...string) *exec.Cmd {
	t.Helper()
	cmd := u.Cluster.Command(t, "timeout", append([]string{"--signal=INT", "--kill-after=30", fmt.Sprint(patience.Seconds()), u.Cluster.Build(t, pkg)}, args...)...)
	cmd.Env = append(cmd.Env, u.Env...)
	cmd.Cancel, cmd.WaitDelay = func() error { return cmd.Process.Signal(os.Interrupt) }, time.Minute
	return cmd
}

// Run runs a main package that must exit with 0, and returns its standard output.
func (u User) Run(t *testing.T, pkg string, args ...string) string {
	t.Helper()
	cmd := u.Command(t, pkg, args...)
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	require.NoError(t, err, "%s %q printed:\n%s%s", pkg, args, out, &stderr)
	return string(out)
}

// Yarnkit is [User.Run] for the command line.
func (u User) Yarnkit(t *testing.T, args ...string) string {
	t.Helper()
	return u.Run(t, "cmd/yarnkit", args...)
}

// Gang runs the gang sample, and checks that every member reached rank 0 at the first try.
func (u User) Gang(t *testing.T, size int) {
	t.Helper()
	want := fmt.Sprintf("generation 1: the ranks of %d members add up to %d\n", size, size*(size-1)/2)
	assert.Equal(t, want, u.Run(t, "examples/gang", "-size", fmt.Sprint(size)))
}

// Sample runs the sample application, checks that each container printed once, and returns how
// many ran on each host.
func (u User) Sample(t *testing.T, containers int) map[string]int {
	t.Helper()
	out := u.Run(t, "examples/distributedshell", "-num_containers", fmt.Sprint(containers), "-shell_command", `echo "$YARN_SHELL_ID $NM_HOST"`)
	var want, got []string
	for n := range containers {
		want = append(want, fmt.Sprint(n+1))
	}
	hosts := map[string]int{}
	for line := range strings.Lines(out) {
		number, host, _ := strings.Cut(strings.TrimSpace(line), " ")
		got = append(got, number)
		hosts[host]++
	}
	assert.ElementsMatch(t, want, got)
	return hosts
}
