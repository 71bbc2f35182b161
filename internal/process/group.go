// Package process runs programs so that none of their children is left behind.
package process

import (
	"context"
	"os/exec"
	"syscall"
	"time"
)

// Run runs cmd in the group, and returns what [exec.Cmd.Wait] does. If ctx ends first, the whole
// group gets SIGTERM, and is closed once cmd has exited or grace has passed.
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
	select {
	case err := <-done:
		return err
	case <-time.After(grace):
		g.Signal(syscall.SIGKILL)
		_ = cmd.Process.Kill() // in case it has left the group
		return <-done
	}
}
