//go:build unix

package process

import (
	"os/exec"
	"sync"
	"syscall"
)

// A Group is a process group that ends with this process, even if this process is killed. The zero
// value is ready to use, and so is a group that has been closed. It is safe for concurrent use.
type Group struct {
	mu sync.Mutex
	// guard leads the group, and kills it when its input closes. It also keeps the group's id from reuse.
	guard *exec.Cmd
}

func (g *Group) start(cmd *exec.Cmd) error {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.guard == nil {
		guard, err := startGuard()
		if err != nil {
			return err
		}
		g.guard = guard
	}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pgid: g.guard.Process.Pid}
	return cmd.Start()
}

// startGuard returns once the guard ignores the signals that are meant for the others.
func startGuard() (*exec.Cmd, error) {
	bash, err := exec.LookPath("bash")
	if err != nil {
		bash = "/bin/bash" // A container's PATH may be the user's own. A NodeManager needs this one.
	}
	guard := exec.Command(bash, "-c", "trap '' TERM QUIT; echo; read -r; kill -KILL 0")
	guard.Env = []string{}
	guard.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	if _, err := guard.StdinPipe(); err != nil {
		return nil, err
	}
	ready, err := guard.StdoutPipe()
	if err != nil {
		return nil, err
	}
	if err := guard.Start(); err != nil {
		return nil, err
	}
	_, _ = ready.Read(make([]byte, 1)) // A guard that has died still holds the group's id.
	return guard, nil
}

// Signal sends a signal to every process of the group.
func (g *Group) Signal(signal syscall.Signal) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.guard != nil {
		_ = syscall.Kill(-g.guard.Process.Pid, signal)
	}
}

// Close kills every process of the group.
func (g *Group) Close() {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.guard != nil {
		_ = syscall.Kill(-g.guard.Process.Pid, syscall.SIGKILL)
		_ = g.guard.Wait()
		g.guard = nil
	}
}
