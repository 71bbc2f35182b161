//go:build hadoop

package hadoop

import (
	"bufio"
	"fmt"
	"os"
	"os/exec"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// TestNothingOutlivesAKilledTest runs itself as the victim, with sleep standing
// in for a daemon and for a container.
func TestNothingOutlivesAKilledTest(t *testing.T) {
	if os.Getenv("VICTIM") != "" {
		c := &Cluster{Name: "victim"}
		require.NoError(t, c.claimFolder(nil))
		daemon, container := exec.Command("sleep", "600"), exec.Command("sleep", "600")
		container.Env, container.SysProcAttr = []string{"LOCAL_DIRS=" + c.Dir + "/nm1/local"}, ownSession()
		require.NoError(t, c.Spawn(daemon))
		require.NoError(t, container.Start())
		fmt.Println(c.Dir, daemon.Process.Pid, container.Process.Pid)
		require.NoError(t, container.Wait())
	}

	victim := exec.CommandContext(t.Context(), os.Args[0], "-test.run="+t.Name())
	victim.Env = []string{"VICTIM=1", "PATH=" + os.Getenv("PATH")}
	stdout, err := victim.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, victim.Start())
	var dir string
	var daemon, container int
	_, err = fmt.Fscan(bufio.NewReader(stdout), &dir, &daemon, &container)
	require.NoError(t, err)

	alive := func(pid int) bool {
		// A zombie has no executable.
		_, err := os.Readlink(fmt.Sprintf("/proc/%d/exe", pid))
		return err == nil
	}
	require.True(t, alive(daemon) && alive(container))
	require.NoError(t, victim.Process.Kill())
	require.Error(t, victim.Wait())
	require.Eventually(t, func() bool {
		_, err := os.Stat(dir)
		return os.IsNotExist(err) && !alive(daemon) && !alive(container)
	}, time.Minute, 50*time.Millisecond)
}
