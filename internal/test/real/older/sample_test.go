//go:build hadoop

package older

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/yarnkit/yarnkit/internal/test/hadoop"
	"github.com/yarnkit/yarnkit/internal/test/real/hdfsrig"
	"github.com/yarnkit/yarnkit/internal/test/real/sample"
)

func TestSampleRunsOnOlderReleases(t *testing.T) {
	for _, version := range []string{"3.3.6", "2.10.2"} {
		t.Run(version, func(t *testing.T) {
			opts := hadoop.Basic()
			opts.Version = version
			opts.Settings = hadoop.Settings{"yarnkit.hdfs.transport": "native"}
			cluster := hadoop.Start(t, opts)
			sample.RunTenContainers(t, cluster)

			// A write that must recover in the middle of a block makes the calls that the sample does not.
			c := hdfsrig.Open(t, cluster, nil, nil)
			cut := hdfsrig.Fault{After: 12 * hdfsrig.MB, Do: c.Network.Cut}
			hash := c.Write("/recovered", 30*hdfsrig.MB, cut)
			assert.Equal(t, hash, c.Hash("/recovered", cut))
			assert.Contains(t, cluster.NameNode.Log(), "updatePipeline(")
		})
	}
}
