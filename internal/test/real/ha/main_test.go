//go:build hadoop

package ha

import (
	"os"
	"testing"

	"github.com/yarnkit/yarnkit/internal/test/hadoop"
)

// shared has two ResourceManagers, and labels that the nodes report themselves:
// nm1 through the script label.sh and nm2 through its settings. Both start with
// none, and the cluster knows x (exclusive) and y. It schedules on node
// heartbeats and polls containers' memory, as releases before 3.5.0 do.
//
// A test that kills a daemon starts it again before it ends.
var shared = hadoop.Share(hadoop.Options{
	Name: "ha",
	HA:   true,
	Nodes: []hadoop.Node{
		{Rack: "/east", Extras: hadoop.Extras{
			Files: map[string]string{"label.sh": "#!/bin/sh\n"},
			Settings: hadoop.Settings{
				"yarn.nodemanager.node-labels.provider":             "script",
				"yarn.nodemanager.node-labels.provider.script.path": "${test.conf.dir}/label.sh",
			},
		}},
		{Rack: "/west", Extras: hadoop.Extras{
			Settings: hadoop.Settings{"yarn.nodemanager.node-labels.provider": "config"},
		}},
	},
	Settings: hadoop.Settings{
		"yarn.node-labels.enabled":                                "true",
		"yarn.node-labels.configuration-type":                     "distributed",
		"yarn.nodemanager.node-labels.provider.fetch-interval-ms": "500",
		"yarn.nodemanager.node-labels.resync-interval-ms":         "1000",

		"yarn.resourcemanager.placement-constraints.handler": "placement-processor",
		"yarn.resourcemanager.auto-update.containers":        "true",
		"yarn.nodemanager.resource.memory.enforced":          "false",
		"yarn.nm.liveness-monitor.expiry-interval-ms":        "20000",
	},
	ResourceManager: hadoop.Extras{Settings: hadoop.Settings{
		"yarn.scheduler.capacity.schedule-asynchronously.enable":                 "false",
		"yarn.scheduler.capacity.root.accessible-node-labels.x.capacity":         "100",
		"yarn.scheduler.capacity.root.accessible-node-labels.y.capacity":         "100",
		"yarn.scheduler.capacity.root.default.accessible-node-labels":            "x,y",
		"yarn.scheduler.capacity.root.default.accessible-node-labels.x.capacity": "100",
		"yarn.scheduler.capacity.root.default.accessible-node-labels.y.capacity": "100",
	}},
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
