package job_test

import (
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/yarnkit/yarnkit/job"
)

// readInSplits requires each split to hold whole lines, and returns them all.
func readInSplits(t *testing.T, text string, length int) string {
	name := filepath.Join(t.TempDir(), "text")
	require.NoError(t, os.WriteFile(name, []byte(text), 0o600))
	var all string
	for offset := 0; offset < len(text); offset += length {
		split := job.Split{Location: strings.ReplaceAll(name, "%", "%25"), Offset: int64(offset), Length: int64(min(length, len(text)-offset)), Last: offset+length >= len(text)}
		content, err := split.Open(t.Context())
		require.NoError(t, err)
		part, err := io.ReadAll(content)
		require.NoError(t, err)
		require.NoError(t, content.Close())
		require.True(t, len(part) == 0 || all == "" || strings.HasSuffix(all, "\n"), "a line is cut at %d", offset)
		all += string(part)
	}
	return all
}

func TestEachLineBelongsToOneSplit(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 200 {
		var text string
		for range random.IntN(20) {
			text += []string{"\n", "\r\n", "a", "word "}[random.IntN(4)]
		}
		require.Equal(t, text, readInSplits(t, text, 1+random.IntN(9)))
	}
	long := "a\n" + strings.Repeat("x", 300_000) + "\nb"
	require.True(t, readInSplits(t, long, 70_000) == long)
}

func TestAFileThatHasShrunkIsAnError(t *testing.T) {
	name := filepath.Join(t.TempDir(), "text")
	require.NoError(t, os.WriteFile(name, []byte("short\n"), 0o600))
	content, err := job.Split{Location: name, Length: 100, Last: true}.Open(t.Context())
	require.NoError(t, err)
	defer content.Close()
	_, err = io.ReadAll(content)
	require.ErrorContains(t, err, "has shrunk")
}

func FuzzSplit(f *testing.F) {
	f.Add("one\ntwo\r\n\nthree", uint8(3))
	f.Fuzz(func(t *testing.T, text string, length uint8) {
		text = "no byte order mark" + text
		require.Equal(t, text, readInSplits(t, text, int(length)+1))
	})
}
