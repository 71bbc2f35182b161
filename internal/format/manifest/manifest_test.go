package manifest

import (
	"bytes"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/yarnkit/yarnkit/yarn"
)

func TestRoundTrip(t *testing.T) {
	file := yarn.LocalFile{Name: "a b", URL: "hdfs://ns/é%20", ModTime: time.UnixMilli(1234), Size: 5, Unpack: true, Visibility: yarn.VisibilityPublic}
	data, err := Manifest{Files: []File{FileOf(file)}}.Marshal()
	require.NoError(t, err)
	m, err := Read(bytes.NewReader(data))
	require.NoError(t, err)
	assert.Equal(t, file, m.Files[0].LocalFile())
}

func TestTheSampleOfVersionOneIsRead(t *testing.T) {
	m, err := Read(strings.NewReader(`{
		"version": 1, "stagingDir": "hdfs://ns1/s/app", "executable": "./hello", "settings": {"a": "b"},
		"files": [{"name": "env", "url": "hdfs://ns1/env.tgz", "modifiedMs": 1234, "size": 5, "unpack": true, "visibility": 2}]
	}`))
	require.NoError(t, err)
	assert.Equal(t, "hdfs://ns1/s/app", m.StagingDir)
	assert.Equal(t, "./hello", m.Executable)
	assert.Equal(t, map[string]string{"a": "b"}, m.Settings)
	assert.Equal(t, yarn.LocalFile{
		Name: "env", URL: "hdfs://ns1/env.tgz", ModTime: time.UnixMilli(1234), Size: 5, Unpack: true, Visibility: yarn.VisibilityPublic,
	}, m.Files[0].LocalFile())
}

func TestRefusals(t *testing.T) {
	for text, fault := range map[string]string{
		`{"files": "of another shape", "version": 2}`: "has version 2",
		`{}`:                           "has version 0",
		`{"version": 1`:                "unexpected end",
		strings.Repeat(" ", MaxSize+1): "limit of 16 MiB",
	} {
		_, err := Read(strings.NewReader(text))
		assert.ErrorContains(t, err, fault)
	}
}
