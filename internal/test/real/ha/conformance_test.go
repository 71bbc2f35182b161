//go:build hadoop

package ha

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/yarnkit/yarnkit/internal/test/conformance"
	"github.com/yarnkit/yarnkit/yarnconf"
)

func TestConformance(t *testing.T) {
	conf, err := yarnconf.LoadDir(cluster(t).ConfDir)
	require.NoError(t, err)
	conformance.Recovery(t, conformance.Cluster{Config: conf, FailOver: func(t *testing.T) {
		cluster(t).Active(t).Restart(t)
		cluster(t).Active(t)
	}})
}
