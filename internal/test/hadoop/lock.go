//go:build hadoop

package hadoop

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync/atomic"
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

// running is set while this process has a cluster, or waits to start one. A
// second would wait for ever on the first one's lock.
var running atomic.Bool

// awaitTurn waits until no other process has a cluster. The turn lasts until
// end is called and every copy of lock is closed.
func awaitTurn() (lock *os.File, end func() error, err error) {
	if err := closeIdleShared(); err != nil {
		return nil, nil, err
	}
	path, err := cachePath("cluster.lock")
	if err != nil {
		return nil, nil, err
	}
	if running.Swap(true) {
		return nil, nil, errors.New("a machine runs one cluster at a time, and a test of this process is using one")
	}
	if lock, err = lockFile(path); err != nil {
		running.Store(false)
		return nil, nil, err
	}
	return lock, func() error {
		defer running.Store(false)
		return lock.Close()
	}, nil
}
