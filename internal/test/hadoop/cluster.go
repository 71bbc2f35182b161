//go:build hadoop

package hadoop

import (
	"cmp"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"sync"
	"testing"
	"time"
)

// Cluster is a set of real daemons, on loopback or on hosts of their own. They
// run as the current user, who is therefore the administrator of YARN and HDFS.
type Cluster struct {
	Name    string
	Version string
	// Host is where the master daemons and the test run: 127.0.0.1, or a name with [Options.Hosts].
	Host string
	// Dir holds every file of the cluster, and is removed with it.
	Dir string
	// ConfDir holds site files for clients.
	ConfDir string
	// Settings are those that clients and daemons share.
	Settings Settings
	// Flags and Env go to every JVM of the cluster, admin commands included.
	Flags, Env []string

	ResourceManagers     []*Daemon
	NodeManagers         []*Daemon
	NameNodes, DataNodes []*Daemon
	// NameNode and DataNode are the first of each, and nil without [Options.HDFS].
	NameNode, DataNode *Daemon `json:"-"`
	// ZooKeeper is nil without [Options.HA], [Options.ZooKeeper] or [Options.Federation].
	ZooKeeper *Daemon
	// TimelineServer is nil without [Cluster.AddTimelineServer].
	TimelineServer *Daemon
	// YARNRouter is nil without [Options.Federation].
	YARNRouter *Daemon

	hosts    map[string]*host // the nodes, by name, with [Options.Hosts]
	cleanups []func() error
	builds   sync.Map // package path to func() (string, error)
	watched  sync.Map // the tests that will log daemons' output if they fail
}

// Start starts a cluster for one test. A [Shared] cluster that no test is using
// makes way for it.
func Start(t testing.TB, opts Options) *Cluster {
	t.Helper()
	c, err := New(opts)
	must(t, err)
	t.Cleanup(func() { must(t, c.Close()) })
	c.logOnFailure(t)
	return c
}

// New waits for the machine to be free of other processes' clusters, starts
// one, and returns when every node has registered.
func New(opts Options) (*Cluster, error) {
	c := &Cluster{Name: opts.Name, Version: cmp.Or(opts.Version, Version()), Host: loopback}
	if attached, err := attach(c.Name, c.Version); attached != nil || err != nil {
		return attached, err
	}
	if err := c.start(opts); err != nil {
		return nil, errors.Join(fmt.Errorf("starting Hadoop %s: %w", c.Version, err), c.Close())
	}
	return c, nil
}

func (c *Cluster) start(opts Options) error {
	if _, err := Jars(c.Version); err != nil { // a download need not hold up other processes
		return err
	}
	lock, endTurn, err := awaitTurn()
	if err != nil {
		return err
	}
	c.cleanups = append(c.cleanups, endTurn)
	if err := c.claimFolder(lock); err != nil {
		return err
	}
	if opts.Hosts {
		if err := c.startHosts(opts.Nodes); err != nil {
			return err
		}
	}
	c.layOut(opts)
	if opts.Federation {
		if err := c.layOutFederation(); err != nil {
			return err
		}
	}
	if opts.Prepare != nil {
		if err := opts.Prepare(c); err != nil {
			return err
		}
	}
	if err := c.writeClientConf(); err != nil {
		return err
	}
	for _, d := range c.Daemons() {
		if err := d.writeConf(); err != nil {
			return err
		}
	}
	if err := c.startDaemons(); err != nil {
		return err
	}
	c.cleanups = append(c.cleanups, c.archiveClasses)
	if opts.Setup != nil {
		return opts.Setup(c)
	}
	return nil
}

// claimFolder makes the cluster's folder and arranges for its end.
func (c *Cluster) claimFolder(lock *os.File) (err error) {
	if c.Dir, err = os.MkdirTemp("", "hadoop-"+c.Name+"-"); err != nil {
		return err
	}
	c.ConfDir = filepath.Join(c.Dir, "conf")
	reaper, err := startReaper(c.Dir, lock)
	if err != nil {
		return err
	}
	c.cleanups = append(c.cleanups, reaper.reap)
	return nil
}

func (c *Cluster) writeClientConf() error {
	// With a hosts file of its own, Java asks no name server about the nodes' addresses.
	hostname, err := os.Hostname()
	return errors.Join(err,
		replaceFile(filepath.Join(c.Dir, "hosts"), loopback+" localhost "+hostname+"\n"),
		replaceFile(filepath.Join(c.ConfDir, "log4j.properties"), fmt.Sprintf(log4j, "WARN")),
		writeSettings(c.ConfDir, c.Settings))
}

func (c *Cluster) startDaemons() error {
	if zk := c.ZooKeeper; zk != nil {
		if err := zk.launch(); err != nil {
			return err
		}
		if err := zk.awaitReady(); err != nil {
			return err
		}
	}
	if err := c.formatHDFS(); err != nil {
		return err
	}
	daemons := slices.DeleteFunc(c.Daemons(), func(d *Daemon) bool { return d == c.ZooKeeper })
	for _, d := range daemons {
		if err := d.launch(); err != nil {
			return err
		}
	}
	// Each daemon comes after those that it waits for, so a failure shows at its cause.
	for _, d := range daemons {
		if err := d.awaitReady(); err != nil {
			return err
		}
		if n := len(c.DataNodes); n > 0 && d == c.DataNodes[n-1] { // YARN's daemons may be waiting for HDFS
			if err := c.electNameNode(); err != nil {
				return err
			}
		}
	}
	return nil
}

// Close kills every process of the cluster and removes its folder.
func (c *Cluster) Close() error {
	var err error
	for _, cleanup := range slices.Backward(c.cleanups) {
		err = errors.Join(err, cleanup())
	}
	c.cleanups = nil
	return err
}

// Daemons returns all the daemons.
func (c *Cluster) Daemons() []*Daemon {
	all := slices.Concat([]*Daemon{c.ZooKeeper}, c.NameNodes, c.DataNodes, c.ResourceManagers, c.NodeManagers, []*Daemon{c.YARNRouter, c.TimelineServer})
	return slices.DeleteFunc(all, func(d *Daemon) bool { return d == nil })
}

// Active waits until a ResourceManager is active and returns it.
func (c *Cluster) Active(t testing.TB) *Daemon {
	t.Helper()
	for start := time.Now(); time.Since(start) < startTimeout; time.Sleep(100 * time.Millisecond) {
		for _, rm := range c.ResourceManagers {
			// A standby does not listen for clients.
			if conn, err := net.Dial("tcp", rm.Address); err == nil {
				must(t, conn.Close())
				return rm
			}
		}
	}
	t.Fatalf("no ResourceManager became active in %v", startTimeout)
	return nil
}

// Spawn starts a further server that ends with the cluster, such as a KDC. It
// must stay in the foreground.
func (c *Cluster) Spawn(cmd *exec.Cmd) error {
	cmd.Env = append(cmd.Environ(), ownerVariable+"="+c.Dir+"/")
	cmd.SysProcAttr = ownSession()
	if err := cmd.Start(); err != nil {
		return err
	}
	go cmd.Wait() //nolint:errcheck // it ends by being killed
	return nil
}
