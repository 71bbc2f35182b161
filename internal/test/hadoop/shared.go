//go:build hadoop

package hadoop

import (
	"fmt"
	"os"
	"sync"
	"sync/atomic"
	"testing"
)

// Shared is a cluster for all the tests of a package. It starts when one of
// them asks for it, and makes way for another cluster while none is using it.
type Shared struct {
	opts Options

	mu      sync.Mutex
	cluster *Cluster
	err     error
	users   int
}

// started is the Shared whose cluster is running.
var started atomic.Pointer[Shared]

// Share returns a shared cluster that has not yet started.
func Share(opts Options) *Shared { return &Shared{opts: opts} }

// Cluster returns the running cluster, which is good until t ends. If t fails,
// it logs the end of what each daemon printed meanwhile.
func (s *Shared) Cluster(t testing.TB) *Cluster {
	t.Helper()
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.cluster == nil && s.err == nil {
		if s.cluster, s.err = New(s.opts); s.err == nil {
			started.Store(s)
		}
	}
	must(t, s.err)
	s.users++
	t.Cleanup(func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.users--
	})
	s.cluster.logOnFailure(t)
	return s.cluster
}

// Run runs the tests, stops the cluster and returns the exit code. Call it from TestMain.
func (*Shared) Run(m *testing.M) int {
	code := m.Run()
	if err := closeIdleShared(); err != nil {
		fmt.Fprintln(os.Stderr, err)
		return 1
	}
	return code
}

func closeIdleShared() error {
	s := started.Load()
	if s == nil {
		return nil
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.users > 0 || s.cluster == nil {
		return nil
	}
	cluster := s.cluster
	s.cluster = nil
	started.Store(nil)
	return cluster.Close()
}

func (c *Cluster) logOnFailure(t testing.TB) {
	if _, asked := c.watched.LoadOrStore(t, true); asked {
		return
	}
	before := map[*Daemon]int{}
	for _, d := range c.Daemons() {
		before[d] = len(d.Log())
	}
	t.Cleanup(func() {
		if !t.Failed() {
			return
		}
		for _, d := range c.Daemons() {
			if log := d.Log()[before[d]:]; log != "" {
				t.Logf("end of %s:\n%s", d.logPath(), tail(log, 15))
			}
		}
	})
}
