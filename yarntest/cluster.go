package yarntest

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/yarnkit/yarnkit/yarn"
	"github.com/yarnkit/yarnkit/yarnconf"
	"github.com/yarnkit/yarnkit/yarntest/internal/embedded"
	"github.com/yarnkit/yarnkit/yarntest/internal/embedded/executor"
)

// Cluster is a running ResourceManager and its NodeManagers. Its methods are
// safe for concurrent use.
type Cluster struct {
	daemons *embedded.Cluster
	conf    *yarnconf.Config
	dir     string // holds every file; empty in memory
	close   func() error

	listeners sync.Map // of *memoryListener, by address
	ports     atomic.Int32
}

// Start starts a cluster for a test, and closes it when the test ends. If the
// test has failed by then, the ends of the containers' logs go to its output.
func Start(t testing.TB, options Options) *Cluster {
	t.Helper()
	c, err := New(options)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if t.Failed() {
			writeLogs(t.Output(), c.daemons.Traces())
		}
		if err := c.Close(); err != nil {
			t.Error(err)
		}
	})
	return c
}

// New starts a cluster for a program, which must close it. It listens on
// loopback addresses only. There is no Kerberos, so any process on this machine
// can submit to it, and containers run as the caller.
func New(options Options) (*Cluster, error) {
	c := &Cluster{}
	c.close = sync.OnceValue(func() error {
		if c.daemons != nil {
			c.daemons.Close()
		}
		if c.dir == "" {
			return nil
		}
		return os.RemoveAll(c.dir)
	})
	if err := c.start(options); err != nil {
		return nil, errors.Join(fmt.Errorf("starting the embedded cluster: %w", err), c.Close())
	}
	return c, nil
}

func (c *Cluster) start(options Options) error {
	config, err := options.config()
	if err != nil {
		return err
	}
	if !options.InMemory {
		dir, err := os.MkdirTemp("", "yarntest")
		if err != nil {
			return err
		}
		if c.dir, err = filepath.Abs(dir); err != nil {
			return err
		}
	}
	config.Executor = executor.NewProcesses(c.dir, c.ConfigDir())
	if options.InMemory || options.Run != nil {
		config.Executor = c.functions(options.Run)
	}
	if c.daemons, err = embedded.Start(config); err != nil {
		return err
	}
	settings := c.settings(config, options.Settings)
	c.conf = yarnconf.New(settings)
	if options.InMemory {
		return nil
	}
	return writeSiteFiles(c.ConfigDir(), settings)
}

// Close kills the containers, stops the daemons and removes the cluster's
// files, logs included. It waits for every call of [Options.Run] to return, so
// that function must not call it. It may be called more than once.
func (c *Cluster) Close() error { return c.close() }

// Config returns the configuration that leads clients to this cluster.
func (c *Cluster) Config() *yarnconf.Config { return c.conf }

// ConfigDir returns a folder with the same configuration as site files, to give
// other programs as HADOOP_CONF_DIR. It is empty for a cluster in memory.
func (c *Cluster) ConfigDir() string {
	if c.dir == "" {
		return ""
	}
	return filepath.Join(c.dir, "conf")
}

// Nodes lists the nodes in the order of [Options.Nodes], lost ones included.
func (c *Cluster) Nodes() []yarn.NodeID { return c.daemons.Nodes() }
