package hadoopfs_test

import (
	"context"
	"io"
	"io/fs"
	"path"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/yarnkit/yarnkit/hadoopfs"
)

// busy cannot rename, and has another writer that acts after each Create.
type busy struct {
	hadoopfs.FS
	after func(name string)
}

func (b busy) Create(ctx context.Context, name string, content io.Reader, perm fs.FileMode) error {
	defer b.after(name)
	return b.FS.Create(ctx, name, content, perm)
}

func TestAMoveByCopyRemovesOnlyWhatItCopied(t *testing.T) {
	dir := filepath.ToSlash(t.TempDir())
	write := func(name, content string) {
		require.NoError(t, hadoopfs.Local().Create(t.Context(), dir+name, strings.NewReader(content), 0o600))
	}
	for _, name := range []string{"/d/changed", "/d/sub/a", "/d/whole/last"} {
		write(name, "old")
	}
	fsys := busy{hadoopfs.Local(), func(name string) {
		if path.Base(name) == "last" {
			write("/d/changed", "longer")
			write("/d/sub/added", "new")
		}
	}}

	assert.ErrorContains(t, hadoopfs.Rename(t.Context(), fsys, dir+"/d", dir+"/e"), "/d/sub stays")
	for _, name := range []string{"/d/changed", "/d/sub/added", "/e/changed", "/e/sub/a", "/e/whole/last"} {
		assert.FileExists(t, dir+name)
	}
	assert.NoFileExists(t, dir+"/d/sub/a")
	assert.NoDirExists(t, dir+"/d/whole")
}
