//go:build !unix

package executor

import (
	"context"
	"errors"
	"os/exec"
	"sync"
)

func forkLock() sync.Locker { return new(sync.Mutex) }

func runGroup(context.Context, *exec.Cmd) (int, error) {
	return 0, errors.New("the embedded cluster runs processes on Unix only: use WSL, or run containers as Go functions")
}
