//go:build hadoop

package fair

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/yarnkit/yarnkit/internal/test/hadoop"
	"github.com/yarnkit/yarnkit/internal/test/real/rig"
	"github.com/yarnkit/yarnkit/yarn"
)

const labelFetchInterval = "yarn.resourcemanager.node-labels.provider.fetch-interval-ms"

// mapLabels sets what FileLabelProvider answers for the two nodes. An empty label means none.
func mapLabels(t *testing.T, c *hadoop.Cluster, labels ...string) {
	var lines strings.Builder
	for i, label := range labels {
		if label != "" {
			fmt.Fprintf(&lines, "%s=%s\n", c.NodeManagers[i].Host, label)
		}
	}
	c.ResourceManagers[0].WriteFile(t, "node-labels.properties", lines.String())
}

func TestDelegatedLabels(t *testing.T) {
	c := cluster(t)
	rm, first, second := rig.Client(t, c), c.NodeManagers[0], c.NodeManagers[1]
	partitions, err := rm.Partitions(t.Context())
	require.NoError(t, err)
	assert.Equal(t, []yarn.PartitionReport{{Partition: "x", Exclusive: true}, {Partition: "y"}}, partitions)

	mapLabels(t, c, "x", "y")
	rig.AwaitPartition(t, rm, first, "x")
	rig.AwaitPartition(t, rm, second, "y")

	// One unknown label voids the whole update.
	rig.AwaitLog(t, c.ResourceManagers[0], "Failed to update node Labels", func() { mapLabels(t, c, "y", "unknown") })
	rig.AwaitPartition(t, rm, first, "x")

	mapLabels(t, c)
	rig.AwaitPartition(t, rm, first, yarn.DefaultPartition)
	rig.AwaitPartition(t, rm, second, yarn.DefaultPartition)

	_, err = c.Admin("-replaceLabelsOnNode", first.Address+"=x")
	assert.ErrorContains(t, err, "centralized node label configuration is not enabled")
}

func TestDelegatedLabelsAreFetchedOnlyAtRegistrationWithAnIntervalOfMinusOne(t *testing.T) {
	c := cluster(t)
	rm, daemon, first, second := rig.Client(t, c), c.ResourceManagers[0], c.NodeManagers[0], c.NodeManagers[1]
	restartWith := func(interval string, labels ...string) {
		daemon.Kill(t)
		daemon.Set(t, hadoop.Settings{labelFetchInterval: interval})
		mapLabels(t, c, labels...)
		daemon.Start(t)
		for i, nm := range c.NodeManagers {
			rig.AwaitPartition(t, rm, nm, yarn.PartitionOf(labels[i]))
		}
	}
	restartWith("-1", "x", "x")
	defer restartWith("500", "", "")

	mapLabels(t, c, "y", "y")
	second.Restart(t)
	rig.AwaitPartition(t, rm, second, "y")
	rig.AwaitPartition(t, rm, first, "x")
}
