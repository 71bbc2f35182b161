//go:build hadoop

package hadoop

import (
	"syscall"
	"testing"
)

// Freeze stops the daemon with SIGSTOP, as a long garbage collection would. Its ports
// still accept connections, and nothing answers on them. It thaws when t ends, at the latest.
func (d *Daemon) Freeze(t testing.TB) {
	t.Helper()
	if d.process == nil {
		t.Fatalf("%s belongs to another process", d.Name)
	}
	must(t, d.process.Signal(syscall.SIGSTOP))
	d.frozen = true
	t.Cleanup(func() { d.Thaw(t) })
}

// Thaw lets a frozen daemon go on.
func (d *Daemon) Thaw(t testing.TB) {
	t.Helper()
	if d.frozen && d.running() {
		must(t, d.process.Signal(syscall.SIGCONT))
	}
	d.frozen = false
}
