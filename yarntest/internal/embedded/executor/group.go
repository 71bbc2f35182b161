package executor

import (
	"context"
	"os/exec"
	"sync"
	"syscall"
	"time"

	"github.com/yarnkit/yarnkit/internal/process"
)

// killDelay is a NodeManager's pause between SIGTERM and SIGKILL.
const killDelay = 250 * time.Millisecond

// runGroup runs cmd in a process group of its own, and leaves nothing of that
// group behind. It returns the exit code as a shell would give it.
func runGroup(ctx context.Context, cmd *exec.Cmd, signals <-chan syscall.Signal) (int, error) {
	var group process.Group
	defer group.Close()
	defer forward(signals, group.Signal)()
	if err := group.Run(ctx, cmd, killDelay); cmd.ProcessState == nil {
		return 0, err
	}
	if status := cmd.ProcessState.Sys().(syscall.WaitStatus); status.Signaled() {
		return 128 + int(status.Signal()), nil
	}
	return cmd.ProcessState.ExitCode(), nil
}

// forward calls deliver with each signal, until stop is called.
func forward(signals <-chan syscall.Signal, deliver func(syscall.Signal)) (stop func()) {
	stopping := make(chan struct{})
	var forwarding sync.WaitGroup
	forwarding.Go(func() {
		for {
			select {
			case signal := <-signals:
				deliver(signal)
			case <-stopping:
				return
			}
		}
	})
	return func() {
		close(stopping)
		forwarding.Wait()
	}
}
