//go:build hadoop

package features

import (
	"os"
	"testing"

	"github.com/yarnkit/yarnkit/internal/test/hadoop"
)

// shared has most of what the Capacity Scheduler offers turned on. Its nodes
// have 8192 MB, 8 vcores, 8 of resource2 and 4 Gi of scratch each:
//
//	nm1  /east  default partition
//	nm2  /west  partition y (non-exclusive)
//	nm3  /west  partition x (exclusive), 2 GPUs, attribute disk=ssd
//
// Partition z has no nodes. Tests that relabel or fill nodes put them back, and
// none runs in parallel.
var shared = hadoop.Share(hadoop.Options{
	Name: "features",
	Nodes: []hadoop.Node{
		{Rack: "/east", Extras: withGPUs("0")},
		{Rack: "/west", Extras: withGPUs("0")},
		{Rack: "/west", Extras: withSSD(withGPUs("2"))},
	},
	Settings: hadoop.Settings{
		"yarn.resource-types":               "resource2,scratch,yarn.io/gpu",
		"yarn.resource-types.scratch.units": "Mi",

		"yarn.node-labels.enabled": "true",

		"yarn.cluster.max-application-priority":                           "10",
		"yarn.resourcemanager.application-timeouts.monitor.interval-ms":   "500",
		"yarn.resourcemanager.opportunistic-container-allocation.enabled": "true",
		"yarn.resourcemanager.placement-constraints.handler":              "scheduler",
		"yarn.resourcemanager.reservation-system.enable":                  "true",
		"yarn.resourcemanager.resource-profiles.enabled":                  "true",
		"yarn.resourcemanager.resource-profiles.source-file":              "${test.conf.dir}/profiles.json",
		"yarn.nodemanager.opportunistic-containers-max-queue-length":      "5",

		"yarn.resourcemanager.scheduler.monitor.enable": "true",
		preemption + "monitoring_interval":              "500",
		preemption + "max_wait_before_kill":             "3000",
		preemption + "total_preemption_per_round":       "1",
		preemption + "natural_termination_factor":       "1",
	},
	ResourceManager: hadoop.Extras{
		Files: map[string]string{"profiles.json": `{
			"default": {"memory-mb": 1024, "vcores": 1},
			"big": {"memory-mb": 2048, "vcores": 2, "scratch": "1Gi"}
		}`},
		Settings: hadoop.Settings{
			"yarn.scheduler.capacity.resource-calculator": "org.apache.hadoop.yarn.util.resource.DominantResourceCalculator",
			// By default the scheduler passes over a node whose heartbeat is 200 ms late, which would defeat a preference for it.
			"yarn.scheduler.skip.node.multiplier": "100",
			// Everyone administers the queues, and so every application, until a test narrows that.
			"yarn.acl.enable": "true",
			"yarn.admin.acl":  "${user.name}",

			root + "queues": "default,b,lab,plan",
			root + "accessible-node-labels.x.capacity": "100",
			root + "accessible-node-labels.y.capacity": "100",
			root + "accessible-node-labels.z.capacity": "100",

			root + "default.capacity":                          "40",
			root + "default.user-limit-factor":                 "10",
			root + "default.accessible-node-labels":            "x,y,z",
			root + "default.accessible-node-labels.x.capacity": "50",
			root + "default.accessible-node-labels.y.capacity": "100",
			root + "default.accessible-node-labels.z.capacity": "100",

			root + "b.capacity":               "30",
			root + "b.user-limit-factor":      "10",
			root + "b.accessible-node-labels": ",",

			root + "lab.capacity":                          "10",
			root + "lab.user-limit-factor":                 "10",
			root + "lab.accessible-node-labels":            "x",
			root + "lab.accessible-node-labels.x.capacity": "50",
			root + "lab.default-node-label-expression":     "x",

			root + "plan.capacity":               "20",
			root + "plan.accessible-node-labels": ",",
			root + "plan.reservable":             "true",
		},
	},
	Setup: labelNodes,
})

const (
	root       = "yarn.scheduler.capacity.root."
	preemption = "yarn.resourcemanager.monitor.capacity.preemption."
)

func withGPUs(count string) hadoop.Extras {
	return hadoop.Extras{Settings: hadoop.Settings{
		"yarn.nodemanager.resource-type.resource2":   "8",
		"yarn.nodemanager.resource-type.scratch":     "4Gi",
		"yarn.nodemanager.resource-type.yarn.io/gpu": count,
	}}
}

func withSSD(extras hadoop.Extras) hadoop.Extras {
	extras.Settings["yarn.nodemanager.node-attributes.provider"] = "config"
	extras.Settings["yarn.nodemanager.node-attributes.provider.configured-node-attributes"] = "disk,STRING,ssd"
	return extras
}

func labelNodes(c *hadoop.Cluster) error {
	if _, err := c.Admin("-addToClusterNodeLabels", "x(exclusive=true),y(exclusive=false),z(exclusive=true)"); err != nil {
		return err
	}
	if _, err := c.Admin("-replaceLabelsOnNode", c.NodeManagers[1].Address+"=y "+c.NodeManagers[2].Address+"=x"); err != nil {
		return err
	}
	// Queues read their capacity in a partition only if it exists at the time.
	_, err := c.Admin("-refreshQueues")
	return err
}

func TestMain(m *testing.M) { os.Exit(shared.Run(m)) }

func cluster(t testing.TB) *hadoop.Cluster {
	t.Helper()
	return shared.Cluster(t)
}
