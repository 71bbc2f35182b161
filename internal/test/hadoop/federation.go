//go:build hadoop

package hadoop

import (
	"errors"
	"fmt"
	"maps"
	"net"
	"strconv"
)

const (
	serverPackage = "org.apache.hadoop.yarn.server."
	routerJar     = "hadoop-yarn-server-router"
)

// layOutFederation makes each node a sub-cluster with a ResourceManager of its own, and puts a
// Router before them. Clients get the settings of Hadoop's manual: the Router is their
// ResourceManager, and the AMRMProxy on localhost is their scheduler.
func (c *Cluster) layOutFederation() error {
	if c.hosts == nil {
		return errors.New("a federation needs Options.Hosts, since each AMRMProxy listens on the same port")
	}
	jar, err := Jar(c.Version, routerJar)
	if err != nil {
		return err
	}
	c.YARNRouter = c.newDaemon("router", c.Host, serverPackage+"router.Router", "Router ClientRMService listening")
	c.YARNRouter.Jars = []string{jar}
	maps.Copy(c.YARNRouter.Settings, Settings{
		"yarn.router.clientrm.address":                    c.YARNRouter.Address,
		"yarn.router.webapp.address":                      c.YARNRouter.WebAddress,
		"yarn.router.rmadmin.address":                     FreeAddress(c.Host),
		"yarn.router.clientrm.interceptor-class.pipeline": serverPackage + "router.clientrm.FederationClientInterceptor",
		"yarn.router.webapp.interceptor-class.pipeline":   serverPackage + "router.webapp.FederationInterceptorREST",
	})
	for i, rm := range c.ResourceManagers {
		c.joinFederation(i, rm, c.NodeManagers[i])
	}
	for _, d := range c.Daemons() {
		maps.Copy(d.Settings, Settings{
			"hadoop.zk.address":                 c.ZooKeeper.Address,
			"yarn.federation.enabled":           "true",
			"yarn.federation.state-store.class": serverPackage + "federation.store.impl.ZookeeperFederationStateStore",
			"yarn.federation.cache-ttl.secs":    "0",
			// A sub-cluster is used only after its first heartbeat, which is 30 s late by default.
			"yarn.federation.state-store.heartbeat.initial-delay": "1s",
		})
	}
	maps.Copy(c.Settings, Settings{
		"yarn.resourcemanager.address":           c.YARNRouter.Address,
		"yarn.resourcemanager.webapp.address":    c.YARNRouter.WebAddress,
		"yarn.resourcemanager.scheduler.address": net.JoinHostPort("localhost", "8049"),
	})
	return nil
}

// joinFederation moves a ResourceManager's addresses out of the settings that all share.
func (c *Cluster) joinFederation(index int, rm, nm *Daemon) {
	for _, service := range []string{"hostname", "address", "webapp.address", "scheduler.address", "resource-tracker.address", "admin.address"} {
		key := "yarn.resourcemanager." + service
		own := key + "." + rm.Name
		rm.Settings[key], nm.Settings[own] = c.Settings[own], c.Settings[own]
		delete(c.Settings, own)
	}
	id := fmt.Sprint("subcluster", index+1)
	maps.Copy(rm.Settings, Settings{
		"yarn.resourcemanager.cluster-id": id,
		"yarn.resourcemanager.epoch":      strconv.Itoa(1000 * (index + 1)), // keeps container ids apart
		// The default folders are shared, which suits only ResourceManagers that take turns.
		"yarn.node-labels.fs-store.root-dir":    "file://" + rm.Dir + "/labels",
		"yarn.node-attribute.fs-store.root-dir": "file://" + rm.Dir + "/attributes",
	})
	maps.Copy(nm.Settings, Settings{
		"yarn.resourcemanager.cluster-id": id,
		// An AMRMProxy looks other sub-clusters up only if its node is set up for failover.
		"yarn.resourcemanager.ha.enabled":                       "true",
		"yarn.resourcemanager.ha.rm-ids":                        rm.Name,
		"yarn.nodemanager.amrmproxy.enabled":                    "true",
		"yarn.nodemanager.amrmproxy.interceptor-class.pipeline": serverPackage + "nodemanager.amrmproxy.FederationInterceptor",
	})
}
