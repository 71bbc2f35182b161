package ifile

import (
	"bytes"
	"errors"
	"io"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/stretchr/testify/require"

	"github.com/yarnkit/yarnkit/applogs/internal/ifile/ifiletest"
	"github.com/yarnkit/yarnkit/applogs/internal/logfile"
	"github.com/yarnkit/yarnkit/yarn"
)

const name = "node_45454_1700000001000"

var (
	app    = yarn.ApplicationID{Cluster: 1700000000000, Seq: 1}
	first  = []ifiletest.Log{log(1, "stdout", strings.Repeat("master\n", 100)), log(1, "stderr", ""), log(2, "stdout", "worker\n")}
	second = []ifiletest.Log{log(1, "stdout", "more\n")}
)

func log(container int64, name, content string) ifiletest.Log {
	return ifiletest.Log{Container: yarn.ContainerID{Attempt: yarn.AttemptID{App: app, Seq: 1}, Seq: container}, Name: name, Content: content}
}

// readAll returns the logs that were read without an error.
func readAll(file logfile.File, progress []byte) (logs []ifiletest.Log, err error) {
	upload := logfile.Upload{File: file, App: app}
	if progress != nil {
		upload.Folder = map[string]logfile.File{"node_45454-checksum": logfile.InMemory("", progress)}
	}
	err = Format{}.Walk(upload, func(l logfile.Log) error {
		content, err := io.ReadAll(l.Content)
		if err == nil {
			logs = append(logs, ifiletest.Log{Container: l.Container, Name: l.Name, Content: string(content)})
		}
		return err
	})
	return logs, err
}

func read(data []byte) ([]ifiletest.Log, error) { return readAll(logfile.InMemory(name, data), nil) }

// javaFile was written by Hadoop's own class, with gz and two access lists.
func javaFile(t testing.TB) []byte {
	data, err := os.ReadFile("testdata/hadoop-3.5.0.ifile")
	require.NoError(t, err)
	return data
}

func TestFileThatJavaWrote(t *testing.T) {
	got, err := read(javaFile(t))
	require.NoError(t, err)
	require.ElementsMatch(t, []ifiletest.Log{
		log(1, "stdout", strings.Repeat("container 1\n", 100)), log(1, "stderr", ""),
		log(2, "stdout", strings.Repeat("container 2\n", 100)), log(2, "stderr", ""), log(2, "é😀.log", "named\n"),
	}, got)
}

func TestRollingUploads(t *testing.T) {
	for _, codec := range []string{"none", "gz"} {
		before, data := ifiletest.Build(app, codec, first), ifiletest.Build(app, codec, first, second)
		progress := ifiletest.Progress(name, len(before))
		for size := len(before) + 1; size < len(data); size++ {
			got, err := readAll(logfile.InMemory(name, data[:size]), progress)
			require.ErrorIs(t, err, logfile.ErrUnfinished)
			require.Equal(t, first, got, "cut to %d bytes", size)
		}
		// A node leaves its note behind after an upload that had nothing to add.
		got, err := readAll(logfile.InMemory(name, data), progress)
		require.NoError(t, err)
		require.Equal(t, slices.Concat(first, second), got)

		for _, useless := range [][]byte{{}, progress[:9], ifiletest.Progress(name, 0), ifiletest.Progress(name, 1<<30), ifiletest.Progress("other", len(before))} {
			got, err := readAll(logfile.InMemory(name, data[:len(data)-1]), useless)
			require.ErrorIs(t, err, logfile.ErrUnfinished)
			require.Empty(t, got)
		}
	}
}

func TestDamageIsNeverTakenForTheEnd(t *testing.T) {
	data := javaFile(t)
	for size := range data {
		_, err := read(data[:size])
		require.ErrorIs(t, err, logfile.ErrUnfinished, "cut to %d bytes", size)
	}
	_, err := read(ifiletest.Build(yarn.ApplicationID{Cluster: 1, Seq: 1}, "none", first))
	require.ErrorIs(t, err, logfile.ErrCorrupt)

	// Each log has a checksum of its own, and the others are still read.
	data = ifiletest.Build(app, "gz", first)
	for i := markSize; i < markSize+20; i++ {
		damaged := bytes.Clone(data)
		damaged[i] ^= 0xff
		got, err := read(damaged)
		require.ErrorIs(t, err, logfile.ErrCorrupt, "byte %d changed", i)
		require.Equal(t, first[1:], got)
	}
}

func TestOtherCodecsAreNamed(t *testing.T) {
	_, err := read(ifiletest.Build(app, "lzo", first))
	require.ErrorIs(t, err, errors.ErrUnsupported)
	require.ErrorContains(t, err, `"lzo"`)
}

func TestTransfers(t *testing.T) {
	noise := make([]byte, 2*logfile.TailSize)
	_, _ = rand.NewChaCha8([32]byte{}).Read(noise)
	for _, codec := range []string{"none", "gz"} {
		logs := append(slices.Repeat(first, 20), log(3, "noise", string(noise)))
		whole := logfile.InMemory(name, ifiletest.Build(app, codec, logs))
		file, opens, broken := whole, 0, false
		file.Open = func(offset, length int64) (io.ReadCloser, error) {
			opens++
			r, err := whole.Open(offset, length)
			if broken && length > logfile.TailSize {
				r = io.NopCloser(io.MultiReader(io.LimitReader(r, length/2), iotest.ErrReader(io.ErrUnexpectedEOF)))
			}
			return r, err
		}
		got, err := readAll(file, nil)
		require.NoError(t, err)
		require.Len(t, got, len(logs))
		require.Equal(t, 2, opens, "one for the index, and one for all the logs")

		broken = true
		_, err = readAll(file, nil)
		require.ErrorIs(t, err, io.ErrUnexpectedEOF, codec)
		require.NotErrorIs(t, err, logfile.ErrCorrupt, "a broken transfer is no damage")
	}
}

// list starts an object that holds what follows, up to an end tag. It takes the first two handles.
const list = "\x73\x72\x00\x01C12345678\x03\x00\x00\x78\x70"

func TestStreamsThatDescribeEndlessTrees(t *testing.T) {
	for stream, want := range map[string]string{
		strings.Repeat(list, 1000):                                  "too deep",
		list + "\x71\x00\x7e\x00\x01\x78":                           "refers to", // a list that holds itself
		"\x72\x00\x01C12345678\x02\x00\x00\x78\x71\x00\x7e\x00\x00": "refers to", // a class that is its own parent
	} {
		_, err := deserialize([]byte(streamHeader+stream), maxIndexParts)
		require.ErrorContains(t, err, want)
	}
}

func TestEveryPartOfTheTreeCountsTowardsItsLimit(t *testing.T) {
	const (
		class      = "\x72\x00\x01C12345678\x02"
		fieldless  = class + "\x00\x00\x78"
		firstClass = "\x71\x00\x7e\x00\x02"
	)
	withFields := class + "\x00\x64" + strings.Repeat("B\x00\x01f", 100) + "\x78\x70"
	for parts, items := range map[string]string{
		"strings":           strings.Repeat("\x74\x00\x00", 2000),
		"fields of classes": strings.Repeat(withFields, 20),
		"fields of objects": withFields + strings.Repeat("\x73"+firstClass+strings.Repeat("b", 100), 20),
		"inherited layouts": strings.Repeat(fieldless, 20) + "\x70" + strings.Repeat(fieldless+firstClass, 100),
	} {
		stream := []byte(streamHeader + list + items + "\x78")
		_, err := deserialize(stream, 3000)
		require.NoError(t, err, parts)
		_, err = deserialize(stream, 1000)
		require.ErrorContains(t, err, "is too large", parts)
	}
}

func FuzzWalk(f *testing.F) {
	f.Add(javaFile(f), []byte{})
	f.Add(ifiletest.Build(app, "none", first, second)[:1900], ifiletest.Progress(name, len(ifiletest.Build(app, "none", first))))
	f.Fuzz(func(t *testing.T, data, progress []byte) {
		folder := map[string]logfile.File{"node_45454-checksum": logfile.InMemory("", progress)}
		_ = Format{}.Walk(logfile.Upload{File: logfile.InMemory(name, data), App: app, Folder: folder}, func(l logfile.Log) error {
			n, err := io.Copy(io.Discard, l.Content)
			require.True(t, err != nil || n == l.Size, "%d bytes of %d, and no error", n, l.Size)
			return err
		})
	})
}
