//go:build unix

package process

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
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
	guard      *exec.Cmd
	guardInput io.Writer
	// ids has the group's id, and after Start that of the group which the program may make for itself.
	ids []int
}

// Start starts the group's one main program. If that makes a group of its own, as timeout and setsid
// do, the two count as one. The caller waits for cmd and then closes the group, before the id is reused.
func (g *Group) Start(cmd *exec.Cmd) error {
	if err := g.start(cmd); err != nil {
		return err
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	g.ids = append(g.ids, cmd.Process.Pid)
	_, _ = fmt.Fprintln(g.guardInput, cmd.Process.Pid) // The group works without a guard that has died.
	return nil
}

func (g *Group) start(cmd *exec.Cmd) error {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.leader == nil {
		leader := bash("")
		if err := leader.Start(); err != nil {
			return err
		}
		guard, input, err := startGuard(leader.Process.Pid)
		if err != nil {
			_ = leader.Wait()
			return err
		}
		g.leader, g.guard, g.guardInput, g.ids = leader, guard, input, []int{leader.Process.Pid}
	}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pgid: g.leader.Process.Pid}
	return cmd.Start()
}

// bash returns a command that runs script in a new process group.
func bash(script string) *exec.Cmd {
	cmd := exec.Command(Bash(), "-c", script)
	cmd.Env = []string{}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	return cmd
}

// startGuard returns once the guard ignores the signals that are meant for the others.
// Each line of its input names one more group to kill.
func startGuard(group int) (*exec.Cmd, io.Writer, error) {
	guard := bash(`trap '' TERM QUIT; echo; while read -r id; do more+=" -$id"; done; kill -KILL -- -` + strconv.Itoa(group) + " $more")
	input, err := guard.StdinPipe()
	if err != nil {
		return nil, nil, err
	}
	ready, err := guard.StdoutPipe()
	if err != nil {
		return nil, nil, err
	}
	if err := guard.Start(); err != nil {
		return nil, nil, err
	}
	_, _ = ready.Read(make([]byte, 1)) // The group works without a guard that has died.
	return guard, input, nil
}

// mayBeRunning is false if every process of the group has exited. Only Linux's /proc can tell,
// since a signal also reaches those that nobody has waited for yet.
func (g *Group) mayBeRunning() bool {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.leader == nil {
		return false
	}
	all := processes()
	return len(all) == 0 || slices.ContainsFunc(all, func(p entry) bool { return !p.exited && slices.Contains(g.ids, p.group) })
}

// An entry is a row of the system's table of processes.
type entry struct {
	id, parent, group int
	exited            bool
}

// processes returns nothing on a system without Linux's /proc.
func processes() (all []entry) {
	names, _ := filepath.Glob("/proc/[0-9]*")
	for _, name := range names {
		stat, _ := os.ReadFile(name + "/stat") // "pid (name) state parent group ...", or nothing if it is gone
		fields := strings.Fields(string(stat[bytes.LastIndexByte(stat, ')')+1:]))
		if len(fields) > 2 {
			id, _ := strconv.Atoi(filepath.Base(name))
			parent, _ := strconv.Atoi(fields[1])
			group, _ := strconv.Atoi(fields[2])
			all = append(all, entry{id: id, parent: parent, group: group, exited: fields[0] == "Z"})
		}
	}
	return all
}

// Signal sends a signal to every process of the group.
func (g *Group) Signal(signal syscall.Signal) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.signal(signal)
}

func (g *Group) signal(signal syscall.Signal) {
	for _, id := range g.ids {
		_ = syscall.Kill(-id, signal)
	}
}

// Resume continues the processes that are suspended, so that they can act on a signal.
func (g *Group) Resume() { g.Signal(syscall.SIGCONT) }

// Close kills every process of the group.
func (g *Group) Close() {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.leader != nil {
		g.signal(syscall.SIGKILL)
		_ = g.guard.Process.Kill()
		_ = g.guard.Wait()
		_ = g.leader.Wait()
		g.leader, g.guard, g.guardInput, g.ids = nil, nil, nil, nil
	}
}
