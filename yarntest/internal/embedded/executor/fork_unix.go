//go:build unix

package executor

import (
	"sync"
	"syscall"
)

// forkLock is held while a file that may be executed is open for writing. A
// child forked meanwhile would inherit it, and running it gives "text file busy".
func forkLock() sync.Locker { return syscall.ForkLock.RLocker() }
