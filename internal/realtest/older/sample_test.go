//go:build hadoop

package older

import (
	"testing"

	"github.com/yarnkit/yarnkit/internal/hadooptest"
	"github.com/yarnkit/yarnkit/internal/realtest/sample"
)

func TestSampleRunsOnOlderReleases(t *testing.T) {
	for _, version := range []string{"3.3.6", "2.10.2"} {
		t.Run(version, func(t *testing.T) {
			opts := hadooptest.Basic()
			opts.Version = version
			sample.RunTenContainers(t, hadooptest.Start(t, opts))
		})
	}
}
