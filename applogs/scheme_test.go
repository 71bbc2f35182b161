package applogs

import (
	"bytes"
	"errors"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/yarnkit/yarnkit/hadoopfs"
	"github.com/yarnkit/yarnkit/internal/test/conformance/filesystem/flat"
	"github.com/yarnkit/yarnkit/yarn"
)

func TestAggregatedLogsAreReadFromARegisteredScheme(t *testing.T) {
	onStage(t, yarn.LogsNotStarted, func(t *testing.T, s *stage) {
		s.finishedJob()
		s.aggregate()
		want := s.read(stdout).texts
		require.NotEmpty(t, want)

		s.settings = map[string]string{flat.KeyDir: t.TempDir(), "yarn.nodemanager.remote-app-log-dir": "flat://store/logs"}
		store, root, err := hadoopfs.Open(s.reader().conf, "flat://store/logs", hadoopfs.Options{})
		require.NoError(t, err)
		names, err := hadoopfs.Glob(t.Context(), hadoopfs.Local(), s.root+"/*/*/*/*/*")
		require.NoError(t, err)
		for _, name := range names {
			content, err := os.ReadFile(name)
			require.NoError(t, errors.Join(err, os.Remove(name)))
			require.NoError(t, store.Create(t.Context(), root+strings.TrimPrefix(name, s.root), bytes.NewReader(content), 0))
		}
		got := s.read(stdout)
		require.Equal(t, want, got.texts)
		require.Empty(t, got.reasons)
	})
}
