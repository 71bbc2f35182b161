//go:build hadoop

package features

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/yarnkit/yarnkit/internal/test/real/rig"
	"github.com/yarnkit/yarnkit/yarn"
)

func TestAPromotionInAnExclusivePartitionFailsAndSaysWhy(t *testing.T) {
	c := cluster(t)
	plain, y, x := hostsOf(c)
	m := rig.MasterIn(t, c, "default")
	require.NoError(t, m.RM.Blacklist(plain, y))
	container := m.Start(opportunistic, rig.Sleep)
	require.Equal(t, x, container.Node.Host)
	m.OnNode(container, isRunning)

	require.NoError(t, m.RM.Promote(container.ID))
	update := rig.Next(t, m.Updated)
	require.ErrorIs(t, update.Err, yarn.ErrInvalidPartition)
	require.ErrorContains(t, update.Err, `the exclusive partition "x"`)
	require.Equal(t, yarn.ExecutionOpportunistic, update.Container.ExecutionType)
}
