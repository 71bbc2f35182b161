// Package process runs programs so that none of their children is left behind.
package process

import (
	"context"
	"os/exec"
	"syscall"
	"time"
)

// pollInterval is the time between two looks at a group that is being stopped.
const pollInterval = 50 * time.Millisecond

// Bash returns the path of the shell.
func Bash() string {
	program, err := exec.LookPath("bash")
	if err != nil {
		return "/bin/bash" // A container's PATH may be the user's own. A NodeManager needs this one.
	}
	return program
}

// Wait returns once every process of the group has exited, or ctx has ended.
func (g *Group) Wait(ctx context.Context) {
	for ctx.Err() == nil && g.mayBeRunning() {
		time.Sleep(pollInterval)
	}
}

// Run runs cmd in the group, and returns what [exec.Cmd.Wait] does. If ctx ends first, the whole
// group gets SIGTERM, and is closed once all its processes have exited or grace has passed.
func (g *Group) Run(ctx context.Context, cmd *exec.Cmd, grace time.Duration) error {
	if err := g.start(cmd); err != nil {
		return err
	}
	done := make(chan error, 1)
	go func() { done <- cmd.Wait() }()
	select {
	case err := <-done:
		return err
	case <-ctx.Done():
	}
	defer g.Close()
	g.Signal(syscall.SIGTERM)
	patience, cancel := context.WithTimeout(context.WithoutCancel(ctx), grace)
	defer cancel()
	select {
	case err := <-done:
		// A wrapper script ends at once, while the program that it started still saves its work.
		g.Wait(patience)
		return err
	case <-patience.Done():
		g.Signal(syscall.SIGKILL)
		_ = cmd.Process.Kill() // in case it has left the group
		return <-done
	}
}
