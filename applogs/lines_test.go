package applogs

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestLinesOfInterleavedFiles(t *testing.T) {
	var got []string
	deliver := Lines(func(line Chunk) error {
		got = append(got, fmt.Sprintf("%s@%d:%s", line.File, line.Offset, line.Data))
		return nil
	})
	for _, chunk := range []Chunk{
		{File: "a", Offset: 0, Data: []byte("one\ntw")},
		{File: "b", Offset: 7, Data: []byte("\nunended")},
		{File: "a", Offset: 6, Data: []byte("o\n")},
		{File: "a", Offset: 8, Last: true},
		{File: "b", Offset: 15, Last: true},
	} {
		require.NoError(t, deliver(chunk))
		clear(chunk.Data) // The reader reuses its buffer.
	}
	require.Equal(t, []string{"a@0:one\n", "b@7:\n", "a@4:two\n", "b@8:unended"}, got)
}

func TestEndlessLineComesInPieces(t *testing.T) {
	var sizes []int
	deliver := Lines(func(line Chunk) error {
		sizes = append(sizes, len(line.Data))
		return nil
	})
	for range 3 {
		require.NoError(t, deliver(Chunk{Data: []byte(strings.Repeat("x", 50_000))}))
	}
	require.NoError(t, deliver(Chunk{Last: true}))
	require.Equal(t, []int{maxLine, maxLine, 150_000 - 2*maxLine}, sizes)
}
