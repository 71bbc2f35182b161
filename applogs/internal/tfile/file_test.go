package tfile

import (
	"bytes"
	"errors"
	"io"
	"math/rand/v2"
	"runtime"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/stretchr/testify/require"

	"github.com/yarnkit/yarnkit/applogs/internal/logfile"
	"github.com/yarnkit/yarnkit/applogs/internal/tfile/tfiletest"
)

var sample = []tfiletest.Container{
	{ID: "container_1700000000000_0001_01_000001", Logs: []tfiletest.Log{
		{Name: "stderr", Content: ""}, {Name: "stdout", Content: strings.Repeat("master\n", 100)},
	}},
	{ID: "container_e03_1700000000000_0001_01_000002", Logs: []tfiletest.Log{{Name: "stdout", Content: "worker\n"}}},
}

func walk(data []byte, visit func(logfile.Log) error) error {
	return Format{}.Walk(logfile.Upload{File: logfile.InMemory("node_1", data)}, visit)
}

func readAll(data []byte) (containers []tfiletest.Container, err error) {
	err = walk(data, func(log logfile.Log) error {
		content, err := io.ReadAll(log.Content)
		if n := len(containers); n == 0 || containers[n-1].ID != log.Container.String() {
			containers = append(containers, tfiletest.Container{ID: log.Container.String()})
		}
		last := &containers[len(containers)-1]
		last.Logs = append(last.Logs, tfiletest.Log{Name: log.Name, Content: string(content)})
		return err
	})
	return containers, err
}

func TestVarint(t *testing.T) {
	for encoded, want := range map[string]int64{
		"\x7f": 127, "\xe0": -32,
		"\xcc\x80": 128, "\xdf\xff": 5119, "\xcb\xdf": -33, "\xb8\x00": -5120,
		"\xa8\x14\x00": 5120, "\xb7\xff\xff": 1<<20 - 1, "\x98\x00\x00": -1 << 20,
		"\x90\x10\x00\x00": 1 << 20, "\x88\x00\x00\x00": -1 << 27,
		"\x83\x08\x00\x00\x00": 1 << 27, "\x84\xff\x00\x00\x00\x00": -1 << 32,
		"\x87\x7f\xff\xff\xff\xff\xff\xff\xff": 1<<63 - 1,
	} {
		d := newDecoder(strings.NewReader(encoded))
		require.Equal(t, want, d.varint(), "%x", encoded)
		require.False(t, d.more())
		require.NoError(t, d.err)
	}
}

func TestLogsAreReadBack(t *testing.T) {
	for _, codec := range []string{"none", "gz"} {
		got, err := readAll(tfiletest.Build(codec, sample...))
		require.NoError(t, err)
		require.Equal(t, sample, got)
	}
}

func TestUnreadLogsAreSkippedInConstantMemory(t *testing.T) {
	large := tfiletest.Container{ID: sample[0].ID, Logs: []tfiletest.Log{{Name: "a", Content: strings.Repeat("x", 8<<20)}, {Name: "b"}}}
	data := tfiletest.Build("gz", large)
	var before, after runtime.MemStats
	var names []string
	runtime.ReadMemStats(&before)
	require.NoError(t, walk(data, func(log logfile.Log) error {
		names = append(names, log.Name)
		return nil
	}))
	runtime.ReadMemStats(&after)
	require.Equal(t, []string{"a", "b"}, names)
	require.Less(t, after.TotalAlloc-before.TotalAlloc, uint64(2<<20))
}

func TestOtherCodecsAreNamed(t *testing.T) {
	_, err := readAll(tfiletest.Build("lzo", sample...))
	require.ErrorIs(t, err, errors.ErrUnsupported)
	require.ErrorContains(t, err, `"lzo"`)
}

func TestDamageIsNeverTakenForTheEnd(t *testing.T) {
	data := tfiletest.Build("none", sample...)
	for size := range data {
		_, err := readAll(data[:size])
		require.ErrorIs(t, err, logfile.ErrCorrupt, "cut to %d bytes", size)
	}

	longer := bytes.Replace(data, []byte("\x00\x017worker"), []byte("\x00\x019worker"), 1)
	_, err := readAll(longer)
	require.ErrorIs(t, err, logfile.ErrCorrupt)

	// The checksum catches any change to what a compressed block holds.
	data = tfiletest.Build("gz", sample...)
	for bit := range 8 * len(data) {
		damaged, i := bytes.Clone(data), bit/8
		damaged[i] ^= 1 << (bit % 8)
		if got, err := readAll(damaged); err == nil {
			require.Equal(t, sample, got, "byte %d changed", i)
		} else if !errors.Is(err, errors.ErrUnsupported) { // as is a codec whose name has changed
			require.ErrorIs(t, err, logfile.ErrCorrupt, "byte %d changed", i)
		}
	}
}

func TestABrokenTransferIsNotTakenForDamage(t *testing.T) {
	noise := make([]byte, 2*logfile.TailSize)
	_, _ = rand.NewChaCha8([32]byte{}).Read(noise)
	for _, codec := range []string{"none", "gz"} {
		data := tfiletest.Build(codec, tfiletest.Container{ID: sample[0].ID, Logs: []tfiletest.Log{{Name: "a", Content: string(noise)}}})
		open := func(offset, length int64) (io.ReadCloser, error) {
			part := data[offset : offset+length]
			if length > logfile.TailSize {
				return io.NopCloser(io.MultiReader(bytes.NewReader(part[:length/2]), iotest.ErrReader(io.ErrUnexpectedEOF))), nil
			}
			return io.NopCloser(bytes.NewReader(part)), nil
		}
		err := Format{}.Walk(logfile.Upload{File: logfile.File{Size: int64(len(data)), Open: open}}, func(logfile.Log) error { return nil })
		require.ErrorIs(t, err, io.ErrUnexpectedEOF, codec)
		require.NotErrorIs(t, err, logfile.ErrCorrupt, codec)
	}
}

func FuzzWalk(f *testing.F) {
	f.Add(tfiletest.Build("none", sample...))
	f.Add(tfiletest.Build("gz", sample...))
	f.Fuzz(func(t *testing.T, data []byte) {
		_ = walk(data, func(log logfile.Log) error {
			n, err := io.Copy(io.Discard, log.Content)
			require.True(t, err != nil || n == log.Size, "%d bytes of %d, and no error", n, log.Size)
			return err
		})
	})
}
