//go:build hadoop

package hadoop

import (
	"cmp"
	"fmt"
	"maps"
	"math/rand/v2"
	"net"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
)

const loopback = "127.0.0.1"

// daemonDefaults make daemons find each other and grant quickly. Clients do
// not get them, so that tests see a client's real defaults.
var daemonDefaults = Settings{
	"ipc.client.connect.retry.interval":                                      "200",
	"yarn.resourcemanager.connect.retry-interval.ms":                         "300",
	"yarn.client.failover-sleep-base-ms":                                     "300",
	"yarn.client.failover-sleep-max-ms":                                      "300",
	"yarn.resourcemanager.nodemanagers.heartbeat-interval-ms":                "200",
	"yarn.resourcemanager.work-preserving-recovery.scheduling-wait-ms":       "500",
	"yarn.scheduler.capacity.schedule-asynchronously.scheduling-interval-ms": "20",
	"yarn.scheduler.capacity.root.queues":                                    "default",
	"yarn.scheduler.capacity.root.default.capacity":                          "100",
	"yarn.scheduler.capacity.maximum-am-resource-percent":                    "1",
	"yarn.nodemanager.resource.memory-mb":                                    "8192",
	"yarn.nodemanager.resource.cpu-vcores":                                   "8",
	"yarn.nodemanager.disk-health-checker.enable":                            "false",
	"yarn.node-labels.fs-store.root-dir":                                     "file://${test.cluster.dir}/labels",
	"yarn.node-attribute.fs-store.root-dir":                                  "file://${test.cluster.dir}/attributes",
	"dfs.replication":                                                        "1",
	"dfs.namenode.safemode.extension":                                        "0",
	"dfs.namenode.resource.du.reserved":                                      "0",
}

// layOut chooses the daemons, their addresses and their settings.
func (c *Cluster) layOut(opts Options) {
	c.Settings = Settings{"test.cluster.dir": c.Dir, "fs.defaultFS": "file:///"}
	if opts.HDFS {
		c.layOutHDFS(opts)
	}
	switch {
	case opts.NoYARN:
	case opts.Federation:
		c.layOutZooKeeper()
		for i := range opts.Nodes {
			name := fmt.Sprint("rm", i+1)
			c.layOutResourceManager(name, "."+name, opts)
		}
	case opts.HA:
		c.layOutZooKeeper()
		c.layOutFailover()
		c.layOutResourceManager("rm1", ".rm1", opts)
		c.layOutResourceManager("rm2", ".rm2", opts)
	default:
		if opts.ZooKeeper {
			c.layOutZooKeeper()
		}
		c.layOutResourceManager("rm", "", opts)
	}
	var racks strings.Builder
	for i, node := range opts.Nodes {
		node.Host = cmp.Or(node.Host, fmt.Sprintf("127.0.0.%d", i+2))
		if opts.Hosts {
			node.Host = hostName(i + 1)
		}
		node.Rack = cmp.Or(node.Rack, "/default-rack")
		c.layOutNodeManager(fmt.Sprintf("nm%d", i+1), node)
		fmt.Fprintln(&racks, c.ipOf(node.Host), node.Rack)
	}
	for _, rm := range c.ResourceManagers {
		rm.Files["racks"] = racks.String()
	}
	maps.Copy(c.Settings, opts.Settings)
}

func (c *Cluster) newDaemon(name, host, class, readyLine string) *Daemon {
	dir := filepath.Join(c.Dir, name)
	return &Daemon{
		Name: name, Host: host, Dir: dir, Class: class, ReadyLine: readyLine,
		Address: FreeAddress(host), WebAddress: FreeAddress(host),
		Extras:  Extras{Settings: Settings{"hadoop.tmp.dir": dir}, Files: map[string]string{}},
		cluster: c,
	}
}

func (e *Extras) add(more Extras) {
	maps.Copy(e.Settings, more.Settings)
	maps.Copy(e.Files, more.Files)
	e.Sources = slices.Concat(e.Sources, more.Sources)
	e.Jars = slices.Concat(e.Jars, more.Jars)
	e.Flags = slices.Concat(e.Flags, more.Flags)
	e.Env = slices.Concat(e.Env, more.Env)
}

func (c *Cluster) layOutResourceManager(name, keySuffix string, opts Options) {
	rm := c.newDaemon(name, c.Host,
		"org.apache.hadoop.yarn.server.resourcemanager.ResourceManager", "Transitioned to active state")
	if opts.HA {
		rm.ReadyLine = "Transitioned to standby state"
		rm.Settings["yarn.resourcemanager.ha.id"] = name
	}
	for key, value := range (Settings{
		"hostname":                 rm.Host,
		"address":                  rm.Address,
		"webapp.address":           rm.WebAddress,
		"scheduler.address":        FreeAddress(rm.Host),
		"resource-tracker.address": FreeAddress(rm.Host),
		"admin.address":            FreeAddress(rm.Host),
	}) {
		c.Settings["yarn.resourcemanager."+key+keySuffix] = value
	}
	rm.Settings["net.topology.node.switch.mapping.impl"] = "org.apache.hadoop.net.TableMapping"
	rm.Settings["net.topology.table.file.name"] = "${test.conf.dir}/racks"
	rm.add(opts.ResourceManager)
	c.ResourceManagers = append(c.ResourceManagers, rm)
}

func (c *Cluster) layOutNodeManager(name string, node Node) {
	nm := c.newDaemon(name, node.Host,
		"org.apache.hadoop.yarn.server.nodemanager.NodeManager", "Registered with ResourceManager as")
	nm.Rack = node.Rack
	maps.Copy(nm.Settings, Settings{
		"yarn.nodemanager.hostname":          nm.Host,
		"yarn.nodemanager.address":           nm.Address,
		"yarn.nodemanager.webapp.address":    nm.WebAddress,
		"yarn.nodemanager.localizer.address": FreeAddress(nm.Host),
		"yarn.nodemanager.local-dirs":        filepath.Join(nm.Dir, "local"),
		"yarn.nodemanager.log-dirs":          filepath.Join(nm.Dir, "logs"),
	})
	if node.LoopbackName { // Without this, no other host could reach the NodeManager.
		nm.Settings["yarn.nodemanager.bind-host"] = "0.0.0.0"
	}
	nm.add(node.Extras)
	c.NodeManagers = append(c.NodeManagers, nm)
}

func (c *Cluster) layOutZooKeeper() {
	zk := c.newDaemon("zookeeper", c.Host,
		"org.apache.zookeeper.server.ZooKeeperServerMain", "Snapshot taken in")
	_, port, _ := strings.Cut(zk.Address, ":")
	zk.Args = []string{"conf/zoo.cfg"}
	zk.Files["zoo.cfg"] = strings.Join([]string{
		"tickTime=500", "dataDir=./data", "forceSync=no", "admin.enableServer=false",
		"clientPortAddress=" + c.Host, "clientPort=" + port,
	}, "\n")
	c.ZooKeeper = zk
}

func (c *Cluster) layOutFailover() {
	zk := c.ZooKeeper
	maps.Copy(c.Settings, Settings{
		"hadoop.zk.address":                     zk.Address,
		"hadoop.zk.timeout-ms":                  "6000",
		"yarn.resourcemanager.zk-address":       zk.Address,
		"yarn.resourcemanager.zk-timeout-ms":    "6000",
		"yarn.resourcemanager.ha.enabled":       "true",
		"yarn.resourcemanager.ha.rm-ids":        "rm1,rm2",
		"yarn.resourcemanager.cluster-id":       "yarnkit",
		"yarn.resourcemanager.recovery.enabled": "true",
		"yarn.resourcemanager.store.class":      "org.apache.hadoop.yarn.server.resourcemanager.recovery.ZKRMStateStore",
	})
}

// Ports come from below Linux's ephemeral range: one from inside it could be
// taken by any outgoing connection while its daemon starts or is down.
const firstPort, portCount = 12000, 20000

var (
	portOffset  = rand.Uint32N(portCount)
	portsIssued atomic.Uint32
)

// FreeAddress returns host:port for a port that nothing listens on, and that
// it has not returned before. It panics if host cannot be listened on.
func FreeAddress(host string) string {
	var err error
	for range portCount {
		port := firstPort + (portOffset+portsIssued.Add(1))%portCount
		address := net.JoinHostPort(host, strconv.Itoa(int(port)))
		if host != masterName && strings.HasSuffix(host, domain) {
			return address // A node's host is new, so all its ports are free.
		}
		var listener net.Listener
		if listener, err = net.Listen("tcp", address); err == nil && listener.Close() == nil {
			return address
		}
	}
	panic(err)
}
