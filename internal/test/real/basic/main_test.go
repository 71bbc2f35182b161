//go:build hadoop

package basic

import (
	"os"
	"testing"

	"github.com/yarnkit/yarnkit/internal/test/hadoop"
)

var shared = hadoop.Share(hadoop.Basic())

func TestMain(m *testing.M) { os.Exit(shared.Run(m)) }

func cluster(t testing.TB) *hadoop.Cluster {
	t.Helper()
	return shared.Cluster(t)
}
