package nm

import (
	"bufio"
	"encoding/json"
	"io"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestListingInEveryVersionsShape(t *testing.T) {
	const file = `{"fileName":"stdout","fileSize":"6"}`
	for _, text := range []string{
		`{"containerLogsInfo":{"logAggregationType":"LOCAL","containerLogInfo":[` + file + `]}}`,
		`{"containerLogsInfo":[{"logAggregationType":"LOCAL","containerLogInfo":` + file + `}]}`,
		`{"containerLogsInfoes":{"containerLogsInfo":{"logAggregationType":"LOCAL","containerLogInfo":[` + file + `]}}}`,
		`[{"logAggregationType":"LOCAL","containerLogInfo":[` + file + `]}]`,
	} {
		var got listing
		require.NoError(t, json.Unmarshal([]byte(text), &got))
		require.Len(t, got, 1)
		require.Len(t, got[0].ContainerLogInfo, 1)
		require.EqualValues(t, "6", got[0].ContainerLogInfo[0].FileSize)
	}
}

const header = "Container: c on n\nLogAggregationType: LOCAL\n===\nLogType:stdout\nLogLastModifiedTime:now\nLogLength:42\nLogContents:\n"

func TestHeader(t *testing.T) {
	size, err := readHeader(bufio.NewReader(strings.NewReader(header + "LogLength:7\n")))
	require.NoError(t, err)
	require.EqualValues(t, 42, size)

	for _, text := range []string{"", header[:50], "LogContents:\n", "LogLength:-1\nLogContents:\n", strings.Repeat("<html>\n", 100), strings.Repeat("x", 1<<20)} {
		_, err := readHeader(bufio.NewReader(strings.NewReader(text)))
		require.Error(t, err, "%.60q", text)
	}
}

func FuzzHeader(f *testing.F) {
	f.Add(header)
	f.Fuzz(func(t *testing.T, text string) {
		size, err := readHeader(bufio.NewReader(strings.NewReader(text)))
		require.GreaterOrEqual(t, size, int64(0))
		require.True(t, err != nil || strings.Contains(text, "LogContents"))
	})
}

func FuzzPieces(f *testing.F) {
	f.Add("LogLength:2\nLogContents:\nab\nEnd of LogType:x\n\nLogLength:1\nLogContents:\nc", uint16(2), uint16(1))
	f.Add("LogLength:2\nLogContents:\nab", uint16(2), uint16(1))
	f.Fuzz(func(t *testing.T, text string, first, second uint16) {
		joined := &pieces{body: bufio.NewReader(strings.NewReader(text)), sizes: []int64{int64(first), int64(second)}}
		size := int64(first) + int64(second)
		n, err := io.Copy(io.Discard, &Content{rest: &io.LimitedReader{R: joined, N: size}})
		require.True(t, err != nil || n == size, "%d bytes of %d, and no error", n, size)
	})
}
