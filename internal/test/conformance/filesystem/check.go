// Package filesystem checks a hadoopfs.FS against the interface's contract, and
// the functions of hadoopfs on top of it. Every file system runs it.
package filesystem

import (
	"bytes"
	"context"
	"errors"
	"io"
	"io/fs"
	"path"
	"strings"
	"syscall"
	"testing"
	"testing/iotest"

	"github.com/stretchr/testify/require"

	"github.com/yarnkit/yarnkit/hadoopfs"
)

// Check runs every check in a folder of its own under root, and removes root.
func Check(t *testing.T, fsys hadoopfs.FS, root string) {
	for name, check := range map[string]func(folder){
		"round trip":      roundTrip,
		"parts of a file": parts,
		"odd names":       oddNames,
		"failed upload":   failedUpload,
		"missing names":   missingNames,
		"folders":         folders,
		"rename":          renaming,
		"glob and walk":   finding,
		"streams":         streams,
		"io-fs view":      standardView,
		"splits":          splitting,
	} {
		t.Run(name, func(t *testing.T) { check(folder{t, t.Context(), fsys, path.Join(root, name)}) })
	}
	require.NoError(t, fsys.RemoveAll(t.Context(), root))
}

type folder struct {
	*testing.T
	ctx context.Context
	fs  hadoopfs.FS
	dir string
}

func (f folder) path(name string) string { return f.dir + "/" + name }

func (f folder) write(name, content string) {
	f.Helper()
	require.NoError(f, f.fs.Create(f.ctx, f.path(name), strings.NewReader(content), 0o666))
}

func (f folder) read(name string, offset, length int64) string {
	f.Helper()
	r, err := f.fs.Open(f.ctx, f.path(name), offset, length)
	require.NoError(f, err)
	content, err := io.ReadAll(r)
	require.NoError(f, errors.Join(err, r.Close()))
	return string(content)
}

func (f folder) names() []string {
	f.Helper()
	entries, err := f.fs.ReadDir(f.ctx, f.dir)
	require.NoError(f, err)
	var names []string
	for _, entry := range entries {
		names = append(names, entry.Name)
	}
	return names
}

func (f folder) requireMode(want fs.FileMode, info hadoopfs.FileInfo) {
	f.Helper()
	require.Equal(f, want.Type(), info.Mode.Type())
	if hadoopfs.HasPermissions(f.fs, f.dir) {
		require.Equal(f, want, info.Mode)
	}
}

func roundTrip(f folder) {
	large := strings.Repeat("0123456789abcdef", 200_000)
	f.write("deep/file", "to be replaced")
	f.write("deep/file", large)
	require.True(f, large == f.read("deep/file", 0, -1), "the content came back changed")

	info, err := f.fs.Stat(f.ctx, f.path("deep/file"))
	require.NoError(f, err)
	require.Equal(f, "file", info.Name)
	require.EqualValues(f, len(large), info.Size)
	f.requireMode(0o666, info)
	require.Positive(f, info.ModTime.Unix())

	entries, err := f.fs.ReadDir(f.ctx, f.path("deep"))
	require.NoError(f, err)
	require.Equal(f, []hadoopfs.FileInfo{info}, entries)
}

func parts(f folder) {
	f.write("digits", "0123456789")
	f.write("empty", "")
	require.Equal(f, "345", f.read("digits", 3, 3))
	require.Equal(f, "789", f.read("digits", 7, -1))
	require.Equal(f, "789", f.read("digits", 7, 100))
	require.Empty(f, f.read("digits", 3, 0))
	require.Empty(f, f.read("digits", 10, -1))
	require.Empty(f, f.read("digits", 11, 5))
	require.Empty(f, f.read("empty", 0, -1))
}

func oddNames(f folder) {
	names := []string{"100%", "a b", "a%20b", "a+b", "k=v&x", "semi;colon", "what?#", "{x}", "é日本"}
	for _, name := range names {
		f.write(name, name)
	}
	require.Equal(f, names, f.names())
	for _, name := range names {
		require.Equal(f, name, f.read(name, 0, -1))
		require.True(f, strings.HasSuffix(f.fs.URL(f.path(name)), "/"+name), "URLs are not escaped")
	}
}

func failedUpload(f folder) {
	f.write("file", "old")
	broken := errors.New("the source broke")
	content := io.MultiReader(bytes.NewReader(make([]byte, 1<<20)), iotest.ErrReader(broken))
	require.ErrorIs(f, f.fs.Create(f.ctx, f.path("file"), content, 0o600), broken)

	ctx, cancel := context.WithCancel(f.ctx)
	defer cancel()
	require.ErrorIs(f, f.fs.Create(ctx, f.path("file"), &interrupter{cancel: cancel}, 0o600), context.Canceled)

	require.Equal(f, "old", f.read("file", 0, -1))
	require.Equal(f, []string{"file"}, f.names())
}

// interrupter is an endless source that cancels its own upload after a megabyte.
type interrupter struct {
	given  int
	cancel func()
}

func (i *interrupter) Read(p []byte) (int, error) {
	if i.given += len(p); i.given > 1<<20 {
		i.cancel()
	}
	return len(p), nil
}

func missingNames(f folder) {
	_, err := f.fs.Stat(f.ctx, f.dir)
	require.ErrorIs(f, err, fs.ErrNotExist)
	require.ErrorContains(f, err, path.Base(f.dir))
	_, err = f.fs.ReadDir(f.ctx, f.dir)
	require.ErrorIs(f, err, fs.ErrNotExist)
	_, err = f.fs.Open(f.ctx, f.dir, 0, -1)
	require.ErrorIs(f, err, fs.ErrNotExist)
	require.NoError(f, f.fs.RemoveAll(f.ctx, f.dir))
}

func folders(f folder) {
	require.NoError(f, f.fs.MkdirAll(f.ctx, f.path("a/b"), 0o700))
	require.NoError(f, f.fs.MkdirAll(f.ctx, f.path("a/b"), 0o755))
	info, err := f.fs.Stat(f.ctx, f.path("a/b"))
	require.NoError(f, err)
	f.requireMode(fs.ModeDir|0o700, info)

	f.write("a/b/file", "x")
	require.Error(f, f.fs.MkdirAll(f.ctx, f.path("a/b/file"), 0o700))
	require.Error(f, f.fs.Create(f.ctx, f.path("a/b"), strings.NewReader("x"), 0o600))
	_, err = f.fs.ReadDir(f.ctx, f.path("a/b/file"))
	require.ErrorIs(f, err, syscall.ENOTDIR)

	f.write("ab", "only starts like the folder")
	require.NoError(f, f.fs.RemoveAll(f.ctx, f.path("a")))
	require.Equal(f, []string{"ab"}, f.names())
}
