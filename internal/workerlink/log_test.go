package workerlink

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestTheLogFileKeepsTheLatestRecordsWithinItsBound(t *testing.T) {
	dir := t.TempDir()
	logger := FileLogger(dir)
	for n := range 500 {
		logger.Warn(strings.Repeat("x", 10_000), "n", n)
	}
	logger.Debug("unwanted")
	logger.Info("the last\x1b[2J")

	files, err := os.ReadDir(dir)
	require.NoError(t, err)
	require.Len(t, files, 2)
	var all string
	for _, name := range []string{"yarnkit.log.1", "yarnkit.log"} {
		content, err := os.ReadFile(filepath.Join(dir, name))
		require.NoError(t, err)
		assert.LessOrEqual(t, len(content), maxLog)
		all += string(content)
	}
	assert.Contains(t, all, "n=400\n")
	assert.Regexp(t, `n=499\n\S+ level=INFO msg="the last\\x1b\[2J"\n$`, all[len(all)-200:])
}
