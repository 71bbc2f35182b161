//go:build unix

package process

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"sync"
	"syscall"
)

// A Group is a process group that ends with this process, even if this process is killed. The zero
// value is ready to use, and so is a group that has been closed or sent SIGKILL. It is safe for
// concurrent use.
type Group struct {
	mu sync.Mutex
	// leader exits at once, but is not waited for until Close. That keeps the group's id valid
	// through any SIGKILL, so emptying the group costs no new process.
	leader *exec.Cmd
	// guard stays outside the group, and kills it when its input closes.
	guard *exec.Cmd
}

func (g *Group) start(cmd *exec.Cmd) error {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.leader == nil {
		leader := bash("")
		if err := leader.Start(); err != nil {
			return err
		}
		guard, err := startGuard(leader.Process.Pid)
		if err != nil {
			_ = leader.Wait()
			return err
		}
		g.leader, g.guard = leader, guard
	}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pgid: g.leader.Process.Pid}
	return cmd.Start()
}

// bash returns a command that runs script in a new process group.
func bash(script string) *exec.Cmd {
	program, err := exec.LookPath("bash")
	if err != nil {
		program = "/bin/bash" // A container's PATH may be the user's own. A NodeManager needs this one.
	}
	cmd := exec.Command(program, "-c", script)
	cmd.Env = []string{}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	return cmd
}

// startGuard returns once the guard ignores the signals that are meant for the others.
func startGuard(group int) (*exec.Cmd, error) {
	guard := bash("trap '' TERM QUIT; echo; read -r; kill -KILL -- -" + strconv.Itoa(group))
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
	_, _ = ready.Read(make([]byte, 1)) // The group works without a guard that has died.
	return guard, nil
}

// mayBeRunning is false if every process of the group has exited. Only Linux's /proc can tell,
// since a signal also reaches those that nobody has waited for yet.
func (g *Group) mayBeRunning() bool {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.leader == nil {
		return false
	}
	id := strconv.Itoa(g.leader.Process.Pid)
	names, _ := filepath.Glob("/proc/[0-9]*/stat")
	for _, name := range names {
		stat, _ := os.ReadFile(name) // "pid (name) state parent group ...", or nothing if it is gone
		fields := bytes.Fields(stat[bytes.LastIndexByte(stat, ')')+1:])
		if len(fields) > 2 && string(fields[2]) == id && string(fields[0]) != "Z" {
			return true
		}
	}
	return len(names) == 0
}

// Signal sends a signal to every process of the group.
func (g *Group) Signal(signal syscall.Signal) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.leader != nil {
		_ = syscall.Kill(-g.leader.Process.Pid, signal)
	}
}

// Close kills every process of the group.
func (g *Group) Close() {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.leader != nil {
		_ = syscall.Kill(-g.leader.Process.Pid, syscall.SIGKILL)
		_ = g.guard.Process.Kill()
		_ = g.guard.Wait()
		_ = g.leader.Wait()
		g.leader, g.guard = nil, nil
	}
}
