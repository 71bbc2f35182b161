package containerlist

import (
	_ "embed"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/yarnkit/yarnkit/yarn"
)

const someID = "container_e02_1700000000000_0001_01_000002"

// sample is of version 1, and must never change. A new format gets a new version and a new sample.
//
//go:embed testdata/v1/yarnkit-containers
var sample string

func parse(pieces ...string) ([]Record, error) {
	var records []Record
	p := NewParser(func(r Record) { records = append(records, r) })
	for _, piece := range pieces {
		if _, err := p.Write([]byte(piece)); err != nil {
			return records, err
		}
	}
	return records, nil
}

func TestWrittenRecordsAreReadBack(t *testing.T) {
	id, err := yarn.ParseContainerID(someID)
	require.NoError(t, err)
	node := yarn.NodeID{Host: "node7", Port: 45454}
	dir := t.TempDir()
	read := func() string {
		text, err := os.ReadFile(filepath.Join(dir, FileName))
		require.NoError(t, err)
		return string(text)
	}

	w, err := Create(dir)
	require.NoError(t, err)
	w.Granted(yarn.Container{ID: id, Node: node, WebAddress: "node7:8042"})
	w.Completed(yarn.ContainerStatus{ID: id, ExitCode: -102})
	require.NoError(t, w.Flush())
	require.Equal(t, sample, read())
	require.NoError(t, w.Close())

	// A container restarted in place continues its list.
	w, err = Create(dir)
	require.NoError(t, err)
	w.Granted(yarn.Container{ID: id, Node: node})
	require.NoError(t, w.Close())

	records, err := parse(read())
	require.NoError(t, err)
	require.Equal(t, []Record{
		{ID: id, Node: node, WebAddress: "node7:8042"},
		{ID: id, Completed: true, ExitCode: -102},
		{ID: id, Node: node},
	}, records)
}

func TestNilWriterDiscards(t *testing.T) {
	var w *Writer
	w.Granted(yarn.Container{})
	w.Completed(yarn.ContainerStatus{})
	require.NoError(t, w.Flush())
	require.NoError(t, w.Close())
}

func TestUnendedLineDoesNotCount(t *testing.T) {
	records, err := parse(strings.TrimSuffix(sample, "2\n"))
	require.NoError(t, err)
	require.Len(t, records, 1)
}

func TestLaterAdditionsAreSkipped(t *testing.T) {
	records, err := parse(header+"\n", "resized something\n", "completed "+someID+" 7 extra\n")
	require.NoError(t, err)
	require.Len(t, records, 1)
	require.Equal(t, 7, records[0].ExitCode)
}

func TestMalformedListsAreRefused(t *testing.T) {
	for text, want := range map[string]string{
		"yarnkit-containers 2\n":                   "the version that this program reads",
		"hello\n":                                  "line 1",
		header + "\ngranted " + someID + "\n":      "too few fields",
		header + "\ncompleted nonsense 0\n":        "line 2",
		header + "\ncompleted " + someID + " x\n":  "line 2",
		header + "\n" + strings.Repeat("x", 5_000): "longer than 4096 bytes",
	} {
		_, err := parse(text)
		require.ErrorIs(t, err, ErrMalformed)
		require.ErrorContains(t, err, want)
	}
}

// FuzzParser checks that the result does not depend on how the text is cut.
func FuzzParser(f *testing.F) {
	f.Add(sample, uint(30))
	f.Add(header+"\ngranted a b c\n", uint(0))
	f.Fuzz(func(t *testing.T, text string, cut uint) {
		cut %= uint(len(text) + 1)
		whole, wholeErr := parse(text)
		pieces, piecesErr := parse(text[:cut], text[cut:])
		require.Equal(t, whole, pieces)
		require.Equal(t, wholeErr, piecesErr)
	})
}
