//go:build unix

package executor

import (
	"context"
	"os/exec"
	"sync"
	"syscall"
	"time"
)

// killDelay is a NodeManager's pause between SIGTERM and SIGKILL.
const killDelay = 250 * time.Millisecond

// forkLock is held while a file that may be executed is open for writing. A
// child forked meanwhile would inherit it, and running it gives "text file busy".
func forkLock() sync.Locker { return syscall.ForkLock.RLocker() }

// runGroup runs cmd in a process group of its own, and leaves nothing of that
// group behind. It returns the exit code as a shell would give it.
func runGroup(ctx context.Context, cmd *exec.Cmd) (int, error) {
	// The group's leader kills the group when its input closes, so containers
	// end even if this process is killed. It also keeps the group's id from reuse.
	guard := exec.Command("bash", "-c", "trap '' TERM; read -r; kill -KILL 0")
	guard.Env = []string{}
	guard.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	if _, err := guard.StdinPipe(); err != nil {
		return 0, err
	}
	if err := guard.Start(); err != nil {
		return 0, err
	}
	group := guard.Process.Pid
	defer func() {
		_ = syscall.Kill(-group, syscall.SIGKILL)
		_ = guard.Wait()
	}()

	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pgid: group}
	if err := cmd.Start(); err != nil {
		return 0, err
	}
	done := make(chan struct{})
	go func() {
		defer close(done)
		_ = cmd.Wait() // the outcome is in ProcessState
	}()
	select {
	case <-done:
	case <-ctx.Done():
		_ = syscall.Kill(-group, syscall.SIGTERM)
		select {
		case <-done:
		case <-time.After(killDelay):
			_ = syscall.Kill(-group, syscall.SIGKILL)
			_ = cmd.Process.Kill() // in case it has left the group
			<-done
		}
	}
	if status := cmd.ProcessState.Sys().(syscall.WaitStatus); status.Signaled() {
		return 128 + int(status.Signal()), nil
	}
	return cmd.ProcessState.ExitCode(), nil
}
