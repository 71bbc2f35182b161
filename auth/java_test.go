//go:build hadoop

package auth_test

import (
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/yarnkit/yarnkit/auth"
	"github.com/yarnkit/yarnkit/internal/test/hadoop"
)

func TestHadoopReadsAndWritesTheSameTokenFiles(t *testing.T) {
	paths := []string{write(t, sampleFile().Marshal()), write(t, asProtobuf(sampleFile()))}
	out := hadoop.Program{Source: "testdata/Rewrite.java", Version: hadoop.DefaultVersion, Args: paths}.Run(t)

	text := auth.EncodeToken(sampleFile().Tokens["ns"])
	assert.Equal(t, []string{text, text}, strings.Fields(out))
	for format, path := range paths {
		data, err := os.ReadFile(path)
		require.NoError(t, err)
		assert.EqualValues(t, 1-format, data[4])
		file, err := auth.ParseTokenFile(data)
		require.NoError(t, err)
		assert.Equal(t, sampleFile(), file)
	}
}
