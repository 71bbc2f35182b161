package amrmclient_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/yarnkit/yarnkit/internal/test/master"
	"github.com/yarnkit/yarnkit/yarn"
)

func TestImpossibleUpdatesAreRefusedAtOnce(t *testing.T) {
	master.Test(t, setup{}, func(t *testing.T, m *master.Master) {
		unstarted := m.Obtain(spec{})[0].ID
		running := m.Launch(spec{Resource: yarn.Resource{MemoryMB: 2048}}, master.Linger)[0].ID
		assert.ErrorIs(t, m.RM.Resize(unstarted, yarn.Resource{MemoryMB: 2048}), yarn.ErrContainerNotFound)
		assert.ErrorContains(t, m.RM.Resize(running, yarn.Resource{MemoryMB: 2048}), "already has")
		assert.ErrorContains(t, m.RM.Resize(running, yarn.Resource{MemoryMB: 1024, VCores: 2}), "both grows and shrinks")
		assert.ErrorContains(t, m.RM.Resize(running, yarn.Resource{MemoryMB: 1 << 20}), "above the maximum")
		assert.ErrorIs(t, m.RM.Resize(running, yarn.Resource{}.With("gpu", 1)), yarn.ErrUnknownResource)
		assert.ErrorContains(t, m.RM.Promote(running), "already GUARANTEED")
	})
}

func TestAnUpdateThatTheClusterCannotMakeFailsAlone(t *testing.T) {
	master.Test(t, setup{}, func(t *testing.T, m *master.Master) {
		running := m.Launch(spec{}, master.Linger)[0].ID
		require.NoError(t, m.RM.Resize(running, yarn.Resource{MemoryMB: 2048}))
		m.Obtain(spec{})
		m.RunFor(time.Minute)
		require.Len(t, m.Updates, 1)
		assert.ErrorContains(t, m.Updates[0].Err, "not supported")
		assert.Empty(t, m.Rejections)
	})
}
