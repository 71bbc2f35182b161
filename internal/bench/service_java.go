//go:build hadoop

package main

import (
	"bytes"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/yarnkit/yarnkit/internal/test/hadoop"
	"github.com/yarnkit/yarnkit/yarn"
)

// tuneForServices gives YARN Services its ZooKeeper, and shortens every wait of its own that has a setting.
func tuneForServices(options *hadoop.Options) {
	options.ZooKeeper = true
	maps.Copy(options.Settings, hadoop.Settings{
		"yarn.resourcemanager.nodemanagers.heartbeat-interval-ms": "100",
		"yarn.service.readiness-check-interval.seconds":           "1",
		"yarn.service.container-failure.retry.max":                "0",
		"yarn.service.am.java.opts":                               "-XX:+UseSerialGC -XX:TieredStopAtLevel=1",

		// The client talks to the ResourceManager, and not to a REST server.
		"yarn.application.admin.client.class.yarn-service": "org.apache.hadoop.yarn.service.client.ServiceClient",
		// With no framework archive, the ApplicationMaster uses the jars where they are, and nothing is copied.
		"yarn.service.framework.path": "/none.tar.gz",
	})
	options.Prepare = func(c *hadoop.Cluster) error {
		lib, err := hadoop.ServiceJars()
		c.Settings["yarn.service.classpath"] = lib + "/*"
		c.Settings["hadoop.registry.zk.quorum"] = c.ZooKeeper.Address
		return err
	}
}

const masterLog4j = `log4j.rootLogger=INFO,console
log4j.appender.console=org.apache.log4j.ConsoleAppender
log4j.appender.console.Target=System.err
log4j.appender.console.layout=org.apache.log4j.SimpleLayout
`

// yarnServices is Hadoop's own framework.
func (b *bench) yarnServices() (framework, error) {
	lib, libErr := hadoop.ServiceJars()
	jars, globErr := filepath.Glob(filepath.Join(lib, "*.jar"))
	logErr := os.WriteFile(filepath.Join(b.cluster.ConfDir, "yarnservice-log4j.properties"), []byte(masterLog4j), 0o600)
	app := func(args ...string) command {
		p := b.cluster.Java("org.apache.hadoop.yarn.client.cli.ApplicationCLI", append([]string{"app"}, args...)...)
		p.Jars, p.Env = jars, append(p.Env, "HADOOP_CONF_DIR="+b.cluster.ConfDir)
		return b.java(p)
	}
	return framework{
		start: func(name, file string) command { return app("-launch", name, file) },
		scale: func(name, component string, count int) command {
			return app("-flex", name, "-component", component, strconv.Itoa(count))
		},
		ready: b.loggedReady,
	}, errors.Join(libErr, globErr, logErr)
}

// loggedReady reads the ApplicationMaster's log, since asking for the status takes a JVM seconds.
func (b *bench) loggedReady(_ string, containers []yarn.ContainerID) (bool, error) {
	logs, err := filepath.Glob(filepath.Join(b.cluster.Dir, "nm*/logs", containers[0].Attempt.App.String(), "*/serviceam-err.txt"))
	if len(logs) == 0 {
		return false, err
	}
	log, err := os.ReadFile(logs[0])
	return !slices.ContainsFunc(containers, func(id yarn.ContainerID) bool {
		return !bytes.Contains(log, []byte(id.String()+"] Transitioned from STARTED to READY"))
	}), err
}
