//go:build hadoop

package older

import (
	"testing"

	"github.com/yarnkit/yarnkit/internal/test/hadoop"
	"github.com/yarnkit/yarnkit/internal/test/real/sample"
)

func TestSampleRunsOnOlderReleases(t *testing.T) {
	for _, version := range []string{"3.3.6", "2.10.2"} {
		t.Run(version, func(t *testing.T) {
			opts := hadoop.Basic()
			opts.Version = version
			sample.RunTenContainers(t, hadoop.Start(t, opts))
		})
	}
}
