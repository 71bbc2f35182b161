package hadoopfs_test

import (
	"bytes"
	"context"
	"crypto/rand"
	"io"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/yarnkit/yarnkit/hadoopfs"
	"github.com/yarnkit/yarnkit/internal/test/conformance/filesystem"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func TestLocalKeepsTheContract(t *testing.T) {
	filesystem.Check(t, hadoopfs.Local(), filepath.ToSlash(t.TempDir())+"/root")
}

func TestLocalCopiesAFileFromItsOffset(t *testing.T) {
	dir := t.TempDir()
	data := make([]byte, 9<<20)
	rand.Read(data)
	require.NoError(t, os.WriteFile(filepath.Join(dir, "source"), data, 0o600))
	source, err := os.Open(filepath.Join(dir, "source"))
	require.NoError(t, err)
	defer source.Close()
	name := filepath.ToSlash(dir) + "/copy"

	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	require.ErrorIs(t, hadoopfs.Local().Create(cancelled, name, source, 0o600), context.Canceled)
	require.NoFileExists(t, name)

	// What is left ends within a step of the copy, exactly with one, or at once.
	for _, offset := range []int64{7, 1 << 20, 9 << 20} {
		_, err := source.Seek(offset, io.SeekStart)
		require.NoError(t, err)
		require.NoError(t, hadoopfs.Local().Create(t.Context(), name, source, 0o600))
		copied, err := os.ReadFile(name)
		require.NoError(t, err)
		require.True(t, bytes.Equal(data[offset:], copied), "from offset %d", offset)
	}
}
