//go:build !unix

package process

import (
	"errors"
	"os/exec"
	"syscall"
)

// A Group can run nothing on this system.
type Group struct{}

func (*Group) start(*exec.Cmd) error {
	return errors.New("containers can be processes on Unix only: use WSL, or run them as Go functions")
}

// Start returns an error.
func (g *Group) Start(cmd *exec.Cmd) error { return g.start(cmd) }

func (*Group) mayBeRunning() bool { return false }

// Signal does nothing.
func (*Group) Signal(syscall.Signal) {}

// Resume does nothing.
func (*Group) Resume() {}

// Close does nothing.
func (*Group) Close() {}
