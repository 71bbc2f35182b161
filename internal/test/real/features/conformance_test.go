//go:build hadoop

package features

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/yarnkit/yarnkit/internal/test/conformance"
	"github.com/yarnkit/yarnkit/yarnconf"
)

func TestConformance(t *testing.T) {
	conf, err := yarnconf.LoadDir(cluster(t).ConfDir)
	require.NoError(t, err)
	conformance.Features(t, conformance.Cluster{Config: conf})
	conformance.Preemption(t, conformance.Cluster{Config: conf})
}
