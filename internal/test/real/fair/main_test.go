//go:build hadoop

package fair

import (
	"os"
	"testing"

	"github.com/yarnkit/yarnkit/internal/test/hadoop"
)

// shared runs the Fair Scheduler, recovers from a plain restart, and rolls both
// master keys every 19 s. That needs a short expiry: an ApplicationMaster or a
// node that is silent for 6 s is lost.
//
// The ResourceManager takes labels from node-labels.properties in its
// configuration folder (lines of HOST=LABEL, none at first), and knows x and y.
var shared = hadoop.Share(hadoop.Options{
	Name:  "fair",
	Nodes: []hadoop.Node{{Rack: "/east"}, {Rack: "/west"}},
	Settings: hadoop.Settings{
		"yarn.resourcemanager.scheduler.class":      "org.apache.hadoop.yarn.server.resourcemanager.scheduler.fair.FairScheduler",
		"yarn.scheduler.fair.allocation.file":       "${test.conf.dir}/fair-scheduler.xml",
		"yarn.scheduler.fair.user-as-default-queue": "false",
		"yarn.scheduler.increment-allocation-mb":    "128",

		"yarn.node-labels.enabled":                                                            "true",
		"yarn.node-labels.configuration-type":                                                 "delegated-centralized",
		"yarn.resourcemanager.node-labels.provider":                                           "FileLabelProvider",
		"yarn.resourcemanager.node-labels.provider.fetch-interval-ms":                         "500",
		"yarn.resourcemanager.node-labels.provider.update-newly-registered-nodes-interval-ms": "500",

		"yarn.resourcemanager.recovery.enabled":   "true",
		"yarn.resourcemanager.fs.state-store.uri": "file://${test.cluster.dir}/state",

		"yarn.am.liveness-monitor.expiry-interval-ms":                        "6000",
		"yarn.nm.liveness-monitor.expiry-interval-ms":                        "6000",
		"yarn.resourcemanager.am-rm-tokens.master-key-rolling-interval-secs": "19",
		"yarn.resourcemanager.nm-tokens.master-key-rolling-interval-secs":    "19",
	},
	ResourceManager: hadoop.Extras{
		Sources: []string{"testdata/FileLabelProvider.java"},
		Files: map[string]string{
			"node-labels.properties": "",
			"fair-scheduler.xml": `<allocations>
  <defaultQueueSchedulingPolicy>drf</defaultQueueSchedulingPolicy>
  <queueMaxAMShareDefault>-1</queueMaxAMShareDefault>
  <queue name="default"/>
  <queue name="b"/>
</allocations>`,
		},
	},
	Setup: func(c *hadoop.Cluster) error {
		_, err := c.Admin("-addToClusterNodeLabels", "x(exclusive=true),y(exclusive=false)")
		return err
	},
})

func TestMain(m *testing.M) { os.Exit(shared.Run(m)) }

func cluster(t testing.TB) *hadoop.Cluster {
	t.Helper()
	return shared.Cluster(t)
}
