package yarnconf

import (
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/yarnkit/yarnkit/internal/format/manifest"
	"github.com/yarnkit/yarnkit/yarn"
)

const (
	containerID     = "container_e03_1700000000000_0007_02_000001"
	shippedManifest = `{"version": 1, "later": true, "executable": "./app", "stagingDir": "hdfs://ns/s",
		"settings": {"yarn.resourcemanager.scheduler.address": "shipped:1"},
		"files": [{"name": "env", "url": "hdfs://ns/s/e.zip", "modifiedMs": 5, "size": 9, "unpack": true}]}`
)

func TestLoadContainer(t *testing.T) {
	dir := writeFiles(t, files{manifest.Name: shippedManifest})
	t.Chdir(dir)
	setEnvironment(t, values{
		containerIDVariable: containerID, "NM_HOST": "n1", "LOG_DIRS": "/l1,/l2", "LOCAL_DIRS": "/d1,/d2",
		manifest.EnvSelf: `{"name": "m", "url": "hdfs://ns/s/m", "modifiedMs": 6}`, manifest.EnvPrincipal: "app@REALM",
	})
	id, err := yarn.ParseContainerID(containerID)
	require.NoError(t, err)

	got, err := LoadContainer()
	require.NoError(t, err)
	assert.Equal(t, &Container{
		ID: id, Host: "n1", LogDir: "/l1", LocalDirs: []string{"/d1", "/d2"}, StagingDir: "hdfs://ns/s", Executable: "./app",
		Files: []yarn.LocalFile{
			{Name: "env", URL: "hdfs://ns/s/e.zip", ModTime: time.UnixMilli(5), Size: 9, Unpack: true},
			{Name: "m", URL: "hdfs://ns/s/m", ModTime: time.UnixMilli(6)},
		},
		Principal: "app@REALM", Keytab: filepath.Join(dir, manifest.KeytabName),
	}, got)

	t.Chdir(t.TempDir())
	_, err = LoadContainer()
	assert.ErrorContains(t, err, "working directory", "a manifest that was shipped must not go missing quietly")
}

func TestLoadContainerElsewhere(t *testing.T) {
	setEnvironment(t, nil)
	_, err := LoadContainer()
	require.ErrorIs(t, err, ErrNotInContainer)

	t.Setenv(containerIDVariable, "4f1c")
	_, err = LoadContainer()
	require.ErrorContains(t, err, "CONTAINER_ID")

	t.Setenv(containerIDVariable, containerID)
	got, err := LoadContainer()
	require.NoError(t, err, "a container that appsubmit did not start has no manifest")
	assert.Empty(t, got.StagingDir)
}

func TestManifestBeatsTheNodesFilesAndIsEnoughAlone(t *testing.T) {
	t.Chdir(writeFiles(t, files{manifest.Name: shippedManifest}))
	node := only(site(`<property name="yarn.resourcemanager.scheduler.address" value="node:1" final="true"/>`, prop("a", "node")))
	for _, c := range []struct {
		files files
		wantA string
	}{{node, "node"}, {nil, ""}, {only("<broken"), ""}} {
		setEnvironment(t, values{containerIDVariable: containerID, "HADOOP_CONF_DIR": writeFiles(t, c.files)})
		conf, err := Load()
		require.NoError(t, err)
		managers, err := conf.ResourceManagers(ServiceScheduler)
		require.NoError(t, err)
		assert.Equal(t, "shipped:1", managers[0].Address)
		assert.Equal(t, c.wantA, conf.Get("a"))
	}

	setEnvironment(t, values{"HADOOP_CONF_DIR": t.TempDir()})
	_, err := Load()
	assert.ErrorIs(t, err, ErrNotFound, "outside a container a manifest means nothing")
}
