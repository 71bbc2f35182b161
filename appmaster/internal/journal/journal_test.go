package journal

import (
	"bytes"
	"context"
	"os"
	"path/filepath"
	"strconv"
	"testing"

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

func load(t *testing.T, dir string) (r *Replay, warnings []error) {
	dir, err := filepath.Abs(dir)
	require.NoError(t, err)
	r, err = Load(t.Context(), hadoopfs.Local(), filepath.ToSlash(dir), func(err error) { warnings = append(warnings, err) })
	require.NoError(t, err)
	return r, warnings
}

func take(t *testing.T, r *Replay, input string) string {
	entry := r.Take([]byte(input))
	if entry == nil {
		return ""
	}
	result, err := entry.Result(t.Context())
	require.NoError(t, err)
	return string(result)
}

func TestTheSampleOfVersionOneIsRead(t *testing.T) {
	r, warnings := load(t, filepath.Dir(sample))
	assert.Empty(t, warnings)
	assert.Equal(t, `{"to":2,"be":2}`, take(t, r, `"a.txt"`))
	assert.Equal(t, []string{"49", "50", ""}, []string{take(t, r, "7"), take(t, r, "7"), take(t, r, "7")})
}

func TestTheSampleOfVersionOneIsWritten(t *testing.T) {
	dir := t.TempDir()
	w := NewWriter(hadoopfs.Local(), dir, 1)
	w.Record([]byte(`"a.txt"`), []byte(`{"to":2,"be":2}`))
	w.Record([]byte("7"), []byte("49"))
	w.Record([]byte("7"), []byte("50"))
	finish := make(chan struct{})
	close(finish)
	w.Run(context.Background(), finish, func(err error) { t.Error(err) })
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
		{"damaged", seal([]byte("not a record\n"))},
		{`version "2"`, bytes.Replace(good, []byte("journal 1"), []byte("journal 2"), 1)},
	} {
		dir := t.TempDir()
		require.NoError(t, os.WriteFile(filepath.Join(dir, "1.journal"), tc.segment, 0o600))
		require.NoError(t, os.WriteFile(filepath.Join(dir, "2.journal"), seal(appendRecord(nil, KeyOf([]byte("8")), []byte("64"))), 0o600))
		r, warnings := load(t, dir)
		require.Len(t, warnings, 1)
		assert.Regexp(t, "1.journal: .*"+tc.want, warnings[0].Error())
		assert.Empty(t, take(t, r, "7"))
		assert.Equal(t, "64", take(t, r, "8"))
	}
}

func TestMemoryIsBoundedInWritingAndInReplay(t *testing.T) {
	const size = 16 << 20
	dir := t.TempDir()
	w := NewWriter(hadoopfs.Local(), dir, 1)
	result := func(n int) []byte { return bytes.Repeat([]byte(strconv.Itoa(n)), size) }
	for n := range 5 {
		w.Record([]byte{byte(n)}, result(n))
	}
	w.dir = filepath.Join(os.DevNull, "unwritable")
	require.ErrorContains(t, w.flush(t.Context()), "recording results")
	w.dir = dir
	require.ErrorContains(t, w.flush(t.Context()), "1 results were not recorded")
	w.Record([]byte{5}, result(5))
	require.NoError(t, w.flush(t.Context()))

	r, _ := load(t, dir)
	assert.Nil(t, r.Take([]byte{4}))
	entry := r.Take([]byte{5})
	require.Nil(t, entry.result, "it stays in its file until it is wanted")
	got, err := entry.Result(t.Context())
	require.NoError(t, err)
	assert.True(t, bytes.Equal(result(5), got))
}

func FuzzParse(f *testing.F) {
	good := readFile(f, sample)
	f.Add(good)
	f.Add(good[len(header) : len(good)-trailerSize])
	f.Fuzz(func(t *testing.T, data []byte) {
		// Sealing takes the fuzzer past the checksum.
		for _, segment := range [][]byte{data, seal(data)} {
			records, _ := parse(segment)
			for _, r := range records {
				require.NotContains(t, string(segment[r.offset:][:r.size]), "\n")
			}
		}
	})
}
