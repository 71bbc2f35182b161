//go:build hadoop

package ha

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/yarnkit/yarnkit/internal/test/hadoop"
	"github.com/yarnkit/yarnkit/internal/test/real/rig"
	"github.com/yarnkit/yarnkit/yarn"
)

const (
	configuredPartition = "yarn.nodemanager.node-labels.provider.configured-node-partition"
	labelFetchInterval  = "yarn.nodemanager.node-labels.provider.fetch-interval-ms"
	labelResyncInterval = "yarn.nodemanager.node-labels.resync-interval-ms"
)

func TestDistributedLabelsFromAScript(t *testing.T) {
	c := cluster(t)
	rm, nm := rig.Client(t, c), c.NodeManagers[0]
	script := func(body string) { nm.WriteFile(t, "label.sh", "#!/bin/sh\n"+body+"\n") }

	script("echo NODE_PARTITION:y; echo noise; echo 'NODE_PARTITION: x '")
	rig.AwaitPartition(t, rm, nm, "x")

	for body, complaint := range map[string]string{
		"echo NODE_PARTITION:unknown":   "were not accepted by RM",
		"echo NODE_PARTITION:x,y":       "Invalid Node Label",
		"echo NODE_PARTITION:y; exit 1": "Node Labels script failed",
	} {
		rig.AwaitLog(t, nm, complaint, func() { script(body) })
		rig.AwaitPartition(t, rm, nm, "x")
	}

	script("echo no partition here")
	rig.AwaitPartition(t, rm, nm, yarn.DefaultPartition)
}

func TestDistributedLabelsFromSettings(t *testing.T) {
	c := cluster(t)
	rm, nm := rig.Client(t, c), c.NodeManagers[1]
	partitions, err := rm.Partitions(t.Context())
	require.NoError(t, err)
	assert.Equal(t, []yarn.PartitionReport{{Partition: "x", Exclusive: true}, {Partition: "y"}}, partitions)

	nm.Set(t, hadoop.Settings{configuredPartition: "x"})
	rig.AwaitPartition(t, rm, nm, "x")
	id := rig.Submit(t, rm, yarn.SubmissionContext{Partition: "x", Master: rig.Sleep})
	assert.Equal(t, rig.NodeID(nm), rig.MasterContainer(t, rm, rig.First(id)).Node)

	nm.Set(t, hadoop.Settings{configuredPartition: ""})
	rig.AwaitPartition(t, rm, nm, yarn.DefaultPartition)

	_, err = c.Admin("-replaceLabelsOnNode", nm.Address+"=x")
	assert.ErrorContains(t, err, "centralized node label configuration is not enabled")
}

func TestANodeKeepsReportingALabelThatTheClusterLacks(t *testing.T) {
	c := cluster(t)
	rm, nm := rig.Client(t, c), c.NodeManagers[1]
	defer func() {
		nm.Set(t, hadoop.Settings{configuredPartition: "", labelFetchInterval: "500", labelResyncInterval: "1000"})
		nm.Restart(t)
	}()
	nm.Set(t, hadoop.Settings{configuredPartition: "late", labelFetchInterval: "-1", labelResyncInterval: "-1"})
	rig.AwaitLog(t, nm, "were rejected by RM", func() { nm.Restart(t) })
	rig.AwaitPartition(t, rm, nm, yarn.DefaultPartition)

	// A fetch interval of -1 means that the edit is never read. A resync interval of -1 does not stop resyncs.
	nm.Set(t, hadoop.Settings{configuredPartition: "y"})
	for range 2 {
		rig.Admin(t, c, "-addToClusterNodeLabels", "late")
		rig.AwaitPartition(t, rm, nm, "late")

		rig.AwaitLog(t, nm, "were not accepted by RM", func() { rig.Admin(t, c, "-removeFromClusterNodeLabels", "late") })
		rig.AwaitPartition(t, rm, nm, yarn.DefaultPartition)
	}
}
