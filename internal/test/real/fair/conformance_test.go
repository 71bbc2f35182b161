//go:build hadoop

package fair

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/yarnkit/yarnkit/internal/test/conformance"
	"github.com/yarnkit/yarnkit/yarn"
	"github.com/yarnkit/yarnkit/yarnconf"
)

func TestConformance(t *testing.T) {
	c := cluster(t)
	conf, err := yarnconf.LoadDir(c.ConfDir)
	require.NoError(t, err)
	conformance.KeyRolls(t, conformance.Cluster{Config: conf})
	conformance.NodeLoss(t, conformance.Cluster{Config: conf, LoseNode: func(caseT *testing.T, node yarn.NodeID) {
		for _, nm := range c.NodeManagers {
			if nm.Address == node.String() {
				t.Cleanup(func() { nm.Start(t) })
				nm.KillHost(caseT)
			}
		}
	}})
}
