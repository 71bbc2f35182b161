package journal

import (
	"bufio"
	"bytes"
	"context"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/yarnkit/yarnkit/hadoopfs"
)

// sample is of version 1, and must never change. A new format gets a new version and a new sample.
const sample = "testdata/v1/000001-000001.journal"

func readFile(t testing.TB, name string) []byte {
	data, err := os.ReadFile(name)
	require.NoError(t, err)
	return data
}

// local is a folder on this machine. Each operation gets two tries, and a warning fails the test.
func local(t *testing.T, dir string) Folder {
	dir, err := filepath.Abs(dir)
	require.NoError(t, err)
	return Folder{
		FS: hadoopfs.Local(), Dir: filepath.ToSlash(dir), Warn: func(err error) { t.Error(err) },
		Retry: func(ctx context.Context, _ string, op func(context.Context) error) error {
			if op(ctx) == nil {
				return nil
			}
			return op(ctx)
		},
	}
}

func load(t *testing.T, folder Folder) (r *Replay, warnings []error) {
	folder.Warn = func(err error) { warnings = append(warnings, err) }
	r, err := Load(t.Context(), folder, t.TempDir())
	require.NoError(t, err)
	t.Cleanup(r.Close)
	return r, warnings
}

func take(t *testing.T, r *Replay, input string) string {
	entry, err := r.Take([]byte(input))
	if entry == nil {
		require.NoError(t, err)
		return ""
	}
	result, err := r.Result(entry)
	if err != nil {
		t.Fatal(err)
	}
	return string(result)
}

func sealed(records []byte) []byte { return slices.Concat(seal(records)...) }

func TestTheSampleOfVersionOneIsRead(t *testing.T) {
	r, warnings := load(t, local(t, filepath.Dir(sample)))
	assert.Empty(t, warnings)
	assert.Equal(t, `{"to":2,"be":2}`, take(t, r, `"a.txt"`))
	assert.Equal(t, []string{"49", "50", ""}, []string{take(t, r, "7"), take(t, r, "7"), take(t, r, "7")})
}

func TestTheSampleOfVersionOneIsWritten(t *testing.T) {
	dir := t.TempDir()
	w := NewWriter(local(t, dir), 1)
	w.Record([]byte(`"a.txt"`), []byte(`{"to":2,"be":2}`))
	w.Record([]byte("7"), []byte("49"))
	w.Record([]byte("7"), []byte("50"))
	finish := make(chan struct{})
	close(finish)
	w.Run(context.Background(), finish, func() {})
	assert.Equal(t, string(readFile(t, sample)), string(readFile(t, filepath.Join(dir, filepath.Base(sample)))))
}

func TestASegmentThatCannotBeTrustedIsNamedAndLeftOut(t *testing.T) {
	good := readFile(t, sample)
	for _, tc := range []struct {
		want    string
		segment []byte
	}{
		{"damaged", nil},
		{"damaged", good[:len(good)-20]},
		{"damaged", bytes.Replace(good, []byte(" 49"), []byte(" 48"), 1)},
		{"damaged", sealed([]byte("not a record\n"))},
		{"damaged", append(slices.Clone(good), good...)},
		{`version "2"`, bytes.Replace(good, []byte("journal 1"), []byte("journal 2"), 1)},
	} {
		dir := t.TempDir()
		require.NoError(t, os.WriteFile(filepath.Join(dir, "1.journal"), tc.segment, 0o600))
		require.NoError(t, os.WriteFile(filepath.Join(dir, "2.journal"), sealed(fmt.Appendf(nil, "%x 64\n", KeyOf([]byte("8")))), 0o600))
		r, warnings := load(t, local(t, dir))
		require.Len(t, warnings, 1)
		assert.Regexp(t, "1.journal: .*"+tc.want, warnings[0].Error())
		assert.Empty(t, take(t, r, "7"))
		assert.Equal(t, "64", take(t, r, "8"))
	}
}

func liveHeap() int {
	runtime.GC()
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return int(stats.HeapAlloc)
}

func TestALongJournalIsReplayedInAnyOrderFromLittleMemory(t *testing.T) {
	const count = 3*runLength + 7
	// A third of the tasks have the same input. Results are of all lengths around maxInline.
	input := func(n int) string { return strconv.Itoa(n * min(n%3, 1)) }
	result := func(n int) string { return strconv.Itoa(n) + strings.Repeat("0", n%16) }
	folder := local(t, t.TempDir())
	w := NewWriter(folder, 1)
	for n := range count {
		if w.Record([]byte(input(n)), []byte(result(n))); n%50_000 == 0 || n == count-1 {
			require.NoError(t, w.flush(t.Context()))
		}
	}

	before := liveHeap()
	r, warnings := load(t, folder)
	assert.Less(t, liveHeap()-before, 1<<20, "bytes of memory, for a journal of 9 MB")
	require.Empty(t, warnings)
	require.Equal(t, count, r.Len())
	repeats := 0
	for _, n := range rand.New(rand.NewPCG(1, 2)).Perm(count - 1) {
		if n%3 == 0 {
			n, repeats = repeats, repeats+3 // The oldest comes first.
		}
		if got := take(t, r, input(n)); got != result(n) {
			t.Fatalf("task %d has the result %q", n, got)
		}
	}
	assert.Equal(t, []string{"", "", result(count - 1)}, []string{take(t, r, "1"), take(t, r, "-1"), take(t, r, input(count-1))})
}

func TestKeysThatStartAlikeAreToldApart(t *testing.T) {
	entries, keys := new(spool), []Key{{15: 3}, {7: 1}, {15: 1}, {15: 2}}
	for _, key := range keys {
		entries.write(append(key[:], make([]byte, entrySize-len(key))...))
	}
	x, err := newIndex(entries)
	require.NoError(t, err)
	for _, key := range keys {
		entry, err := x.take(key)
		require.NoError(t, err)
		require.NotNil(t, entry)
		assert.Equal(t, key, *entry.key())
	}
}

// breakingFS cuts every other reading short, as a DataNode that dies does.
type breakingFS struct {
	hadoopfs.FS
	opens int
}

func (f *breakingFS) Open(ctx context.Context, name string, offset, length int64) (io.ReadCloser, error) {
	file, err := f.FS.Open(ctx, name, offset, length)
	if f.opens++; f.opens%2 == 0 {
		return file, err
	}
	return struct {
		io.Reader
		io.Closer
	}{io.MultiReader(io.LimitReader(file, 3*spoolBuffer), iotest.ErrReader(fmt.Errorf("read tcp: %w", io.EOF))), file}, err
}

func TestLongResultsSurviveAReadingThatBreaksOff(t *testing.T) {
	sizes := []int{1, pieceSize - keyDigits - 2, pieceSize - keyDigits - 1, pieceSize, 16 << 20, maxInline, 16 << 20}
	result := func(n int) string { return strings.Repeat(strconv.Itoa(n), sizes[n]) }
	folder := local(t, t.TempDir())
	w := NewWriter(folder, 1)
	for n := range sizes {
		assert.False(t, w.Behind())
		w.Record([]byte(strconv.Itoa(n)), []byte(result(n)))
	}
	assert.True(t, w.Behind())
	require.NoError(t, w.flush(t.Context()))
	assert.False(t, w.Behind())

	breaking := &breakingFS{FS: folder.FS}
	folder.FS = breaking
	r, warnings := load(t, folder)
	assert.Empty(t, warnings)
	assert.Equal(t, len(sizes), r.Len())
	for n := range sizes {
		assert.True(t, result(n) == take(t, r, strconv.Itoa(n)), "result %d", n) //nolint:testifylint // A diff would be huge.
	}
	assert.Equal(t, 2, breaking.opens)

	_, err := Load(t.Context(), folder, filepath.Join(t.TempDir(), "missing"))
	assert.ErrorIs(t, err, ErrLocalDisk)
}

func FuzzScan(f *testing.F) {
	good := readFile(f, sample)
	f.Add(good)
	f.Add(good[len(header) : len(good)-len(trailer(0))])
	f.Fuzz(func(t *testing.T, data []byte) {
		// Sealing takes the fuzzer past the checksum.
		for _, segment := range [][]byte{data, sealed(data)} {
			_ = scan(bufio.NewReaderSize(bytes.NewReader(segment), 40), func(_ Key, piece []byte, _ bool) {
				require.NotContains(t, string(piece), "\n")
			})
		}
	})
}
