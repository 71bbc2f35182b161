//go:build hadoop

package hadooptest

import (
	"fmt"
	"os"
	"sync"
	"testing"
)

// Shared is a cluster for all the tests of a package. It starts when the first
// of them asks for it.
type Shared struct {
	opts    Options
	once    sync.Once
	cluster *Cluster
	err     error
}

// Share returns a shared cluster that has not yet started.
func Share(opts Options) *Shared { return &Shared{opts: opts} }

// Cluster returns the running cluster. If t fails, it logs the end of what
// each daemon printed meanwhile.
func (s *Shared) Cluster(t testing.TB) *Cluster {
	t.Helper()
	s.once.Do(func() { s.cluster, s.err = New(s.opts) })
	must(t, s.err)
	s.cluster.logOnFailure(t)
	return s.cluster
}

// Run runs the tests, stops the cluster and returns the exit code. Call it from TestMain.
func (s *Shared) Run(m *testing.M) int {
	code := m.Run()
	if s.cluster == nil {
		return code
	}
	if err := s.cluster.Close(); err != nil {
		fmt.Fprintln(os.Stderr, err)
		return 1
	}
	return code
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
