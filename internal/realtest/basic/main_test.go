//go:build hadoop

package basic

import (
	"os"
	"testing"

	"github.com/yarnkit/yarnkit/internal/hadooptest"
)

var shared = hadooptest.Share(hadooptest.Basic())

func TestMain(m *testing.M) { os.Exit(shared.Run(m)) }

func cluster(t testing.TB) *hadooptest.Cluster {
	t.Helper()
	return shared.Cluster(t)
}
