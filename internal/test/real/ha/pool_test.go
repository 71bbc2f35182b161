//go:build hadoop

package ha

import (
	"maps"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/yarnkit/yarnkit/internal/test/hadoop"
	"github.com/yarnkit/yarnkit/internal/test/real/counting"
	"github.com/yarnkit/yarnkit/internal/test/real/rig"
)

func TestWordcountSurvivesTheLossOfANode(t *testing.T) {
	c := cluster(t)
	run := counting.Start(t, c, rig.Client(t, c))

	// The node has workers, and is the ApplicationMaster's only if all of them are there.
	master, workers := run.Containers()
	node := master.Node
	for _, other := range workers {
		if other != master.Node {
			node = other
		}
	}
	i := slices.IndexFunc(c.NodeManagers, func(nm *hadoop.Daemon) bool { return rig.NodeID(nm) == node })
	require.GreaterOrEqual(t, i, 0)
	victim := c.NodeManagers[i]
	victim.KillHost(t)
	defer victim.Start(t)

	run.Await("the workers have moved", func() bool {
		_, now := run.Containers()
		return len(now) == len(workers) && !slices.Contains(slices.Collect(maps.Values(now)), node)
	})
	run.Finish()
}
