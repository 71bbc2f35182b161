//go:build !unix

package executor

import "sync"

func forkLock() sync.Locker { return new(sync.Mutex) }
