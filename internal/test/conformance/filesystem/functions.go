package filesystem

import (
	"archive/zip"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"strings"
	"testing/fstest"
	"testing/iotest"

	"github.com/stretchr/testify/require"

	"github.com/yarnkit/yarnkit/hadoopfs"
)

func renaming(f folder) {
	rename := func(from, to string) error { return hadoopfs.Rename(f.ctx, f.fs, f.path(from), f.path(to)) }
	f.write("dir/a b", "new")
	f.write("dir/sub/old", "old")
	require.NoError(f, f.fs.MkdirAll(f.ctx, f.path("dir/empty"), 0o755))
	require.NoError(f, rename("dir/a b", "dir/sub/old"))
	require.NoError(f, rename("dir", "made/k=v&é%"))
	require.NoError(f, rename("made", "made"))
	f.write("file", "x")

	require.ErrorIs(f, rename("missing", "other"), fs.ErrNotExist)
	require.ErrorIs(f, rename("file", "made"), fs.ErrExist)
	require.ErrorIs(f, rename("made", "file"), fs.ErrExist)
	require.ErrorIs(f, rename("made", "made/inside"), fs.ErrInvalid)
	require.Equal(f, []string{"file", "made/", "made/k=v&é%/", "made/k=v&é%/empty/", "made/k=v&é%/sub/", "made/k=v&é%/sub/old"}, f.tree(""))
	require.Equal(f, "new", f.read("made/k=v&é%/sub/old", 0, -1))
}

// tree walks the folder, less what lies in the folders named skip.
func (f folder) tree(skip string) (names []string) {
	f.Helper()
	require.NoError(f, hadoopfs.Walk(f.ctx, f.fs, f.dir, func(name string, info hadoopfs.FileInfo, err error) error {
		if info.IsDir() {
			name += "/"
		}
		if name = strings.TrimPrefix(name, f.dir+"/"); name != "" {
			names = append(names, name)
		}
		if err == nil && info.Name == skip {
			return fs.SkipDir
		}
		return err
	}))
	return names
}

func finding(f folder) {
	for _, name := range []string{"2025/part-0", "2026/part-0", "2026/part-1", "2026.txt", "[x]"} {
		f.write(name, name)
	}
	require.Equal(f, []string{"2025/", "2026/", "2026/part-0", "2026/part-1", "2026.txt", "[x]"}, f.tree("2025"))
	for pattern, want := range map[string]string{
		"202*/part-?":           "2025/part-0 2026/part-0 2026/part-1",
		"*/part-1":              "2026/part-1",
		"2026/part-[!0]":        "2026/part-1",
		"{2026{,.txt},2025/p*}": "2025/part-0 2026 2026.txt",
		`\[x\]`:                 "[x]",
		"{nothing,2026.txt}/*":  "",
		"*/part-0/below-a-file": "",
	} {
		names, err := hadoopfs.Glob(f.ctx, f.fs, f.path(pattern))
		require.NoError(f, err, pattern)
		require.Equal(f, want, strings.ReplaceAll(strings.Join(names, " "), f.dir+"/", ""), pattern)
	}
}

func streams(f folder) {
	w := hadoopfs.NewWriter(f.ctx, f.fs, f.path("archive.zip"), 0o600)
	defer w.Abort()
	archive := zip.NewWriter(w)
	entry, err := archive.CreateHeader(&zip.FileHeader{Name: "entry", Method: zip.Store})
	require.NoError(f, err)
	content := strings.Repeat("0123456789", 30_000)
	_, err = io.WriteString(entry, content)
	require.NoError(f, errors.Join(err, archive.Close(), w.Close()))

	aborted := hadoopfs.NewWriter(f.ctx, f.fs, f.path("archive.zip"), 0o600)
	_, err = aborted.Write(make([]byte, 1<<20))
	require.NoError(f, err)
	require.Equal(f, []string{"archive.zip"}, f.names(), "a file that is being written is not listed")
	aborted.Abort()

	r, err := hadoopfs.NewReader(f.ctx, f.fs, f.path("archive.zip"))
	require.NoError(f, err)
	defer r.Close()
	unpacked, err := zip.NewReader(r, r.Size())
	require.NoError(f, err)
	got, err := fs.ReadFile(unpacked, "entry")
	require.NoError(f, err)
	require.True(f, content == string(got), "the content came back changed")
}

func standardView(f folder) {
	f.write("dir/file", "abc")
	tree := hadoopfs.DirFS(f.ctx, f.fs, f.dir)
	require.NoError(f, fstest.TestFS(tree, "dir/file"))
	file, err := tree.Open("dir/file")
	require.NoError(f, err)
	defer file.Close()
	require.NoError(f, iotest.TestReader(file, []byte("abc")))
}

func splitting(f folder) {
	var want, got []string
	for i := range 1000 {
		want = append(want, fmt.Sprint("line ", i))
	}
	f.write("lines", strings.Join(want, "\r\n"))
	splits, err := hadoopfs.Splits(f.ctx, f.fs, f.path("lines"), 2000)
	require.NoError(f, err)
	require.Len(f, splits, 5)
	for _, split := range splits {
		for line, err := range split.Lines(f.ctx, f.fs) {
			require.NoError(f, err)
			got = append(got, line)
		}
	}
	require.Equal(f, want, got)
	_, err = hadoopfs.Splits(f.ctx, f.fs, f.dir, 0)
	require.Error(f, err)
}
