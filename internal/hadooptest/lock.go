//go:build hadoop

package hadooptest

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"syscall"
)

// lockFile waits for an exclusive lock, which lasts until every copy of the
// returned file is closed.
func lockFile(path string) (*os.File, error) {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return nil, err
	}
	f, err := os.OpenFile(path, os.O_CREATE|os.O_RDWR, 0o644)
	if err != nil {
		return nil, err
	}
	if err := syscall.Flock(int(f.Fd()), syscall.LOCK_EX); err != nil {
		return nil, errors.Join(fmt.Errorf("locking %s: %w", path, err), f.Close())
	}
	return f, nil
}

// turn is this process's right to run clusters. It is counted, so a test may
// start a cluster of its own beside the one that its package shares.
var turn struct {
	sync.Mutex
	clusters int
	lock     *os.File
}

func awaitTurn() (*os.File, error) {
	turn.Lock()
	defer turn.Unlock()
	if turn.clusters == 0 {
		path, err := cachePath("cluster.lock")
		if err != nil {
			return nil, err
		}
		if turn.lock, err = lockFile(path); err != nil {
			return nil, err
		}
	}
	turn.clusters++
	return turn.lock, nil
}

func endTurn() error {
	turn.Lock()
	defer turn.Unlock()
	if turn.clusters--; turn.clusters > 0 {
		return nil
	}
	return turn.lock.Close()
}
