//go:build hadoop

package basic

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/yarnkit/yarnkit/internal/test/conformance"
	"github.com/yarnkit/yarnkit/yarnconf"
)

func TestConformance(t *testing.T) {
	conf, err := yarnconf.LoadDir(cluster(t).ConfDir)
	require.NoError(t, err)
	conformance.Basic(t, conformance.Cluster{Config: conf})
}
