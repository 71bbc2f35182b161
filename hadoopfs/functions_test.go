package hadoopfs_test

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"math/rand/v2"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/yarnkit/yarnkit/hadoopfs"
	"github.com/yarnkit/yarnkit/yarnconf"
)

// oneFile serves content under every name, a byte at a time, and then fails with end.
type oneFile struct {
	hadoopfs.FS
	content string
	end     error
	blocks  []hadoopfs.Block
}

func (oneFile) URL(name string) string { return name }

func (f oneFile) Stat(context.Context, string) (hadoopfs.FileInfo, error) {
	return hadoopfs.FileInfo{Size: int64(len(f.content))}, nil
}

func (f oneFile) Open(_ context.Context, _ string, offset, _ int64) (io.ReadCloser, error) {
	return io.NopCloser(io.MultiReader(iotest.OneByteReader(strings.NewReader(f.content[offset:])), iotest.ErrReader(f.end))), nil
}

func (f oneFile) Blocks(context.Context, string) ([]hadoopfs.Block, error) {
	if f.blocks == nil {
		return nil, errors.ErrUnsupported
	}
	return f.blocks, nil
}

func linesOf(ctx context.Context, fsys hadoopfs.FS, splits ...hadoopfs.Split) (lines []string, err error) {
	for _, split := range splits {
		for line, err := range split.Lines(ctx, fsys) {
			if err != nil {
				return lines, err
			}
			lines = append(lines, line)
		}
	}
	return lines, nil
}

var lineEnd = regexp.MustCompile("\r\n|\r|\n")

func checkLines(t *testing.T, content string, length int64) {
	want := lineEnd.Split(content, -1)
	if want[len(want)-1] == "" {
		want = want[:len(want)-1]
	}
	if len(want) > 0 {
		want[0] = strings.TrimPrefix(want[0], "\uFEFF")
	}
	file := oneFile{content: content, end: io.EOF}
	splits, err := hadoopfs.Splits(t.Context(), file, "/a", length)
	require.NoError(t, err)
	got, err := linesOf(t.Context(), file, splits...)
	require.NoError(t, err)
	require.Equal(t, want, append([]string{}, got...), "%q in splits of %d", content, length)
}

func TestEachLineBelongsToExactlyOneSplit(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	pieces := []string{"\n", "\r", "\r\n", "a", "bcd", "é", "\uFEFF"}
	for range 300 {
		var content strings.Builder
		for range random.IntN(12) {
			content.WriteString(pieces[random.IntN(len(pieces))])
		}
		checkLines(t, content.String(), 1+random.Int64N(6))
	}
}

func FuzzLines(f *testing.F) {
	f.Add("\uFEFFa\r\n\r\nb\rc", uint8(2))
	f.Fuzz(func(t *testing.T, content string, length uint8) { checkLines(t, content, int64(length)) })
}

func TestLinesAreNeverSilentlyShort(t *testing.T) {
	broken, split := errors.New("the read broke"), hadoopfs.Split{Name: "/a", Length: 20}
	lines, err := linesOf(t.Context(), oneFile{content: "whole\nhal", end: broken}, split)
	assert.ErrorIs(t, err, broken)
	assert.Equal(t, []string{"whole"}, lines)
	_, err = linesOf(t.Context(), oneFile{content: "shrunk\n", end: io.EOF}, split)
	assert.ErrorIs(t, err, io.ErrUnexpectedEOF)

	split.Name = filepath.ToSlash(t.TempDir()) + "/endless"
	require.NoError(t, errors.Join(os.WriteFile(split.Name, nil, 0o600), os.Truncate(split.Name, 65<<20)))
	_, err = linesOf(t.Context(), hadoopfs.Local(), split)
	assert.ErrorContains(t, err, "the line at byte 0 is longer than 64 MiB")
}

func TestSplitsStayWithinBlocksAndKeepTheirHosts(t *testing.T) {
	east, west := []string{"east"}, []string{"west"}
	file := oneFile{blocks: []hadoopfs.Block{{Offset: 0, Length: 10, Hosts: east}, {Offset: 10, Length: 2 << 20, Hosts: west}}}
	splits, err := hadoopfs.Splits(t.Context(), file, "/a", 3<<19)
	require.NoError(t, err)
	assert.Equal(t, []hadoopfs.Split{{"/a", 0, 10, east}, {"/a", 10, 3 << 19, west}, {"/a", 10 + 3<<19, 1 << 19, west}}, splits)
	_, err = hadoopfs.Splits(t.Context(), file, "/a", 1)
	assert.ErrorContains(t, err, "more than 1048576 splits")
}

func TestAReaderNoticesAFileThatShrinks(t *testing.T) {
	name := filepath.ToSlash(t.TempDir()) + "/a"
	require.NoError(t, os.WriteFile(name, []byte("0123456789"), 0o600))
	r, err := hadoopfs.NewReader(t.Context(), hadoopfs.Local(), name)
	require.NoError(t, err)
	defer r.Close()
	require.NoError(t, os.Truncate(name, 4))
	_, err = io.ReadAll(r)
	assert.ErrorIs(t, err, io.ErrUnexpectedEOF)
	_, err = r.ReadAt(make([]byte, 2), 6)
	assert.ErrorIs(t, err, io.ErrUnexpectedEOF)
}

func TestAWriterReportsWhyItsUploadFailed(t *testing.T) {
	dir := filepath.ToSlash(t.TempDir())
	ctx, cancel := context.WithCancel(t.Context())
	w := hadoopfs.NewWriter(ctx, hadoopfs.Local(), dir+"/a", 0o600)
	cancel()
	_, err := w.Write(make([]byte, 1<<20))
	assert.ErrorIs(t, err, context.Canceled)
	assert.ErrorIs(t, w.Close(), context.Canceled)
	_, err = w.Write(nil)
	assert.ErrorIs(t, err, fs.ErrClosed)
	left, err := os.ReadDir(dir)
	require.NoError(t, err)
	assert.Empty(t, left)
}

func TestMalformedPatternsAreRefused(t *testing.T) {
	for _, pattern := range []string{"relative/*", "/a/{b", "/missing/[a", `/a\`, "/" + strings.Repeat("{a,b}", 40)} {
		_, err := hadoopfs.Glob(t.Context(), hadoopfs.Local(), pattern)
		assert.ErrorIs(t, err, path.ErrBadPattern, pattern)
	}
}

// empty has nothing in it.
type empty struct{ hadoopfs.FS }

func (empty) Stat(context.Context, string) (hadoopfs.FileInfo, error) {
	return hadoopfs.FileInfo{}, fs.ErrNotExist
}
func (empty) ReadDir(context.Context, string) ([]hadoopfs.FileInfo, error) {
	return nil, fs.ErrNotExist
}

func FuzzGlob(f *testing.F) {
	f.Add(`/a/{b,c{d,}}/[!x]*\?`)
	f.Fuzz(func(t *testing.T, pattern string) {
		names, err := hadoopfs.Glob(t.Context(), empty{}, pattern)
		require.Empty(t, names)
		require.True(t, err == nil || errors.Is(err, path.ErrBadPattern), err)
	})
}

func TestRegisterRefusesMistakes(t *testing.T) {
	open := func(*yarnconf.Config, string, hadoopfs.Options) (hadoopfs.FS, error) { return empty{}, nil }
	assert.Panics(t, func() { hadoopfs.Register("HDFS", open) })
	assert.Panics(t, func() { hadoopfs.Register("gs://", open) })
	assert.Panics(t, func() { hadoopfs.Register("gs", nil) })
}
