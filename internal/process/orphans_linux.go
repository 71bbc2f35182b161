package process

import (
	"os"
	"os/signal"
	"slices"
	"sync"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// AdoptOrphans calls start, and makes this process the parent of whatever the programs started there
// abandon, such as a daemon, which no group holds. The returned function kills every child of this
// process, so call it last. Until then, no other program may be started.
func AdoptOrphans(start func()) (kill func()) {
	_ = unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0) // Without it, there are just no orphans.
	start()
	own := children() // Package exec waits for these.
	exits := make(chan os.Signal, 1)
	signal.Notify(exits, syscall.SIGCHLD)
	var reaping sync.WaitGroup
	reaping.Go(func() {
		for range exits {
			for _, pid := range children() {
				if !slices.Contains(own, pid) {
					reap(pid)
				}
			}
		}
	})
	return func() {
		signal.Stop(exits)
		close(exits)
		reaping.Wait()
		killChildren()
	}
}

// killChildren repeats, as each death may leave new orphans. It gives up on those that cannot be killed.
func killChildren() {
	for deadline := time.Now().Add(time.Second); time.Now().Before(deadline); time.Sleep(time.Millisecond) {
		left := children()
		if len(left) == 0 {
			return
		}
		for _, pid := range left {
			_ = syscall.Kill(pid, syscall.SIGKILL)
			reap(pid)
		}
	}
}

func reap(pid int) { _, _ = syscall.Wait4(pid, nil, syscall.WNOHANG, nil) }

func children() (pids []int) {
	self := os.Getpid()
	for _, p := range processes() {
		if p.parent == self {
			pids = append(pids, p.id)
		}
	}
	return pids
}
