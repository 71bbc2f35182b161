package hadoopfs_test

import (
	"path/filepath"
	"testing"

	"go.uber.org/goleak"

	"github.com/yarnkit/yarnkit/hadoopfs"
	"github.com/yarnkit/yarnkit/internal/conformance/filesystem"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func TestLocalKeepsTheContract(t *testing.T) {
	filesystem.Check(t, hadoopfs.Local(), filepath.ToSlash(t.TempDir())+"/root")
}
