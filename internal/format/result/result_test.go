package result_test

import (
	"bytes"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/yarnkit/yarnkit/hadoopfs"
	"github.com/yarnkit/yarnkit/internal/format/result"
)

func TestVersionOneIsReadAndWritten(t *testing.T) {
	sample, err := os.ReadFile("testdata/version-1.json")
	require.NoError(t, err)
	record, err := result.Decode(bytes.NewReader(sample))
	require.NoError(t, err)
	require.Equal(t, &result.Record{Version: 1, Value: []byte(`{"Sum":42}`), Files: []result.File{{Name: "model/weights.bin", Size: 3}}}, record)

	staging := filepath.Join(t.TempDir(), "application_1_0001")
	require.NoError(t, result.Beside(hadoopfs.Local(), staging).Commit(t.Context(), 2, *record))
	written, err := os.ReadFile(staging + ".result/attempt-2.json")
	require.NoError(t, err)
	require.Equal(t, string(sample), string(written))
}

func TestBadRecordsAreRefused(t *testing.T) {
	for text, want := range map[string]string{
		`{"version":2}`: "version 2",
		`{"version":1,"files":[{"name":"../x"}]}`: "impossible file",
		`{"version":1,"val`:                       "unexpected EOF",
	} {
		_, err := result.Decode(strings.NewReader(text))
		require.ErrorContains(t, err, want)
	}
}

func TestAFolderThatOthersCanEnterIsRefused(t *testing.T) {
	folder := result.Beside(hadoopfs.Local(), filepath.Join(t.TempDir(), "application_1_0001"))
	require.NoError(t, folder.Prepare(t.Context()))
	require.NoError(t, folder.Commit(t.Context(), 1, result.Record{}))
	require.NoError(t, os.Chmod(folder.Dir, 0o777))

	require.ErrorIs(t, folder.Prepare(t.Context()), fs.ErrPermission)
	_, err := folder.Read(t.Context(), 1)
	require.ErrorIs(t, err, fs.ErrPermission)
}

func FuzzDecode(f *testing.F) {
	f.Add(`{"version":1,"value":[1],"files":[{"name":"a/b","size":3}]}`)
	f.Fuzz(func(t *testing.T, text string) {
		if record, err := result.Decode(strings.NewReader(text)); err == nil {
			for _, file := range record.Files {
				require.True(t, fs.ValidPath(file.Name))
			}
		}
	})
}
