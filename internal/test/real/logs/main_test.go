//go:build hadoop

package logs

import (
	"context"
	"os"
	"testing"

	"github.com/yarnkit/yarnkit/hadoopfs"
	"github.com/yarnkit/yarnkit/internal/test/hadoop"
	"github.com/yarnkit/yarnkit/yarnconf"
)

// shared aggregates logs into HDFS, and has a queue or partition for each cause of waiting.
//
//	nm1  8192 MB, 3 vcores   default partition  TFile with gz
//	nm2  4096 MB, 29 vcores  default partition  plain TFile
//	nm3  4096 MB, 4 vcores   partition indexed  IFile
//
// Partition empty has no nodes. Tests fill the cluster, so none runs in parallel.
var shared = hadoop.Share(hadoop.Options{
	Name: "logs",
	HDFS: true,
	Nodes: []hadoop.Node{
		node("8192", "3", "yarn.nodemanager.log-aggregation.compression-type", "gz"),
		node("4096", "29", "yarn.nodemanager.log-aggregation.compression-type", "none"),
		node("4096", "4", "yarn.log-aggregation.file-formats", "IFile,TFile"),
	},
	Settings: hadoop.Settings{
		"yarn.log-aggregation-enable":       "true",
		"yarn.log-aggregation.file-formats": "TFile,IFile",
		"yarn.log-aggregation.file-controller.IFile.class": "org.apache.hadoop.yarn.logaggregation.filecontroller.ifile." +
			"LogAggregationIndexedFileController",
		"yarn.node-labels.enabled": "true",
	},
	ResourceManager: hadoop.Extras{Settings: hadoop.Settings{
		"yarn.resourcemanager.max-completed-applications": "3",
		"yarn.scheduler.capacity.resource-calculator":     "org.apache.hadoop.yarn.util.resource.DominantResourceCalculator",

		root + "queues": "default,small,masters,solo",
		root + "accessible-node-labels.indexed.capacity": "100",
		root + "accessible-node-labels.empty.capacity":   "100",

		root + "default.capacity":                                "40",
		root + "default.user-limit-factor":                       "10",
		root + "default.accessible-node-labels.indexed.capacity": "50",
		root + "default.accessible-node-labels.empty.capacity":   "100",

		root + "small.capacity":                                        "20",
		root + "small.maximum-capacity":                                "25",
		root + "small.user-limit-factor":                               "10",
		root + "small.accessible-node-labels.indexed.capacity":         "50",
		root + "small.accessible-node-labels.indexed.maximum-capacity": "50",

		root + "masters.capacity":                                        "25",
		root + "masters.maximum-am-resource-percent":                     "0.05",
		root + "masters.accessible-node-labels.indexed.maximum-capacity": "0",

		root + "solo.capacity": "15",
	}},
	Setup: func(c *hadoop.Cluster) error {
		for _, args := range [][]string{
			{"-addToClusterNodeLabels", "indexed,empty"},
			{"-replaceLabelsOnNode", c.NodeManagers[2].Address + "=indexed"},
			{"-refreshQueues"},
		} {
			if _, err := c.Admin(args...); err != nil {
				return err
			}
		}
		return makeHomes(c)
	},
})

// makeHomes makes the folder of users' homes, as an administrator would.
func makeHomes(c *hadoop.Cluster) error {
	conf, err := yarnconf.LoadDir(c.ConfDir)
	if err != nil {
		return err
	}
	fsys, name, err := hadoopfs.Open(conf, "/user", hadoopfs.Options{})
	if err != nil {
		return err
	}
	defer fsys.Close()
	return fsys.MkdirAll(context.Background(), name, 0o755)
}

const (
	root = "yarn.scheduler.capacity.root."
	// sickFile, in the cluster's folder, makes every node unhealthy while it exists.
	sickFile = "sick"
)

// node shows logs only to their owner, and has one setting of its own.
func node(memory, vcores, key, value string) hadoop.Node {
	return hadoop.Node{Extras: hadoop.Extras{
		Files: map[string]string{"health": "#!/bin/sh\n[ ! -e \"$1\" ] || echo 'ERROR the disk is failing'\n"},
		Settings: hadoop.Settings{
			key: value,

			"yarn.nodemanager.resource.memory-mb":  memory,
			"yarn.nodemanager.resource.cpu-vcores": vcores,

			"yarn.nodemanager.health-checker.script.path": "${test.conf.dir}/health",
			"yarn.nodemanager.health-checker.script.opts": "${test.cluster.dir}/" + sickFile,
			"yarn.nodemanager.health-checker.interval-ms": "1000",

			"yarn.acl.enable":                 "true",
			"yarn.admin.acl":                  " ",
			"hadoop.http.filter.initializers": "org.apache.hadoop.security.AuthenticationFilterInitializer",
		},
	}}
}

func TestMain(m *testing.M) { os.Exit(shared.Run(m)) }

func cluster(t testing.TB) *hadoop.Cluster {
	t.Helper()
	return shared.Cluster(t)
}
