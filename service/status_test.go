package service

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/yarnkit/yarnkit/hadoopfs"
	"github.com/yarnkit/yarnkit/service/internal/store"
	"github.com/yarnkit/yarnkit/yarn"
)

func TestTheStatusOfAServiceStoredInVersion1(t *testing.T) {
	dir, err := filepath.Abs("internal/store/testdata/v1")
	require.NoError(t, err)
	view, err := store.Folder{FS: hadoopfs.Local(), Dir: filepath.ToSlash(dir)}.Read(t.Context(), store.View{})
	require.NoError(t, err)

	running, err := statusOf(view, yarn.ApplicationReport{ID: view.Application, State: yarn.AppRunning})
	require.NoError(t, err)
	assert.Equal(t, StateUpgrading, running.State)
	assert.Equal(t, "1.11", running.Version)
	web := running.Components[1]
	assert.Equal(t, "exec lib/web --port $PORT_HTTP --fast", web.Command)
	assert.Equal(t, 2, web.Ready)
	assert.Equal(t, "it waits for db", web.Reason)
	assert.Equal(t, "it is draining", running.Components[0].Instances[0].Reason)

	forgotten, err := statusOf(view, yarn.ApplicationReport{})
	require.NoError(t, err)
	assert.Equal(t, StateStopped, forgotten.State)
	assert.Equal(t, 3, forgotten.Components[1].Count, "a request that waits counts at the next start")
	assert.Empty(t, forgotten.Components[1].Instances)
}
