//go:build hadoop

package logcheck

import (
	"context"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/yarnkit/yarnkit/applogs"
	"github.com/yarnkit/yarnkit/client"
	"github.com/yarnkit/yarnkit/yarn"
)

// Reader returns a reader that is closed when the test ends.
func Reader(t *testing.T, rm *client.Client) *applogs.Reader {
	t.Helper()
	reader, err := applogs.New(rm, applogs.Options{})
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, reader.Close()) })
	return reader
}

// Call is a reader's Read or Follow.
type Call func(context.Context, yarn.ApplicationID, applogs.Query, func(applogs.Chunk) error) (applogs.Result, error)

// Collect returns the text of each file that is not empty, in the order of the result.
func Collect(t *testing.T, call Call, app yarn.ApplicationID, q applogs.Query) (texts []string, _ applogs.Result) {
	t.Helper()
	type key struct {
		container yarn.ContainerID
		file      string
	}
	files := map[key]string{}
	result, err := call(t.Context(), app, q, func(c applogs.Chunk) error {
		files[key{c.Container, c.File}] += string(c.Data)
		return nil
	})
	require.NoError(t, err)
	for _, container := range result.Containers {
		for _, file := range container.Files {
			if text, found := files[key{container.ID, file.Name}]; found {
				texts = append(texts, text)
			}
		}
	}
	require.Len(t, texts, len(files), "the result lists every file that was delivered")
	return texts, result
}
