package capped_test

import (
	"io/fs"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/yarnkit/yarnkit/internal/files/capped"
)

func TestReadFile(t *testing.T) {
	const limit = 1 << 20
	path := filepath.Join(t.TempDir(), "file")
	_, err := capped.ReadFile(path, limit)
	assert.ErrorIs(t, err, fs.ErrNotExist)

	require.NoError(t, os.WriteFile(path, make([]byte, limit), 0o600))
	data, err := capped.ReadFile(path, limit)
	require.NoError(t, err)
	assert.Len(t, data, limit)

	require.NoError(t, os.Truncate(path, limit+1))
	_, err = capped.ReadFile(path, limit)
	assert.EqualError(t, err, path+" is over the limit of 1 MiB")
}
