package nmclient_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/yarnkit/yarnkit/internal/test/master"
	"github.com/yarnkit/yarnkit/yarn"
	"github.com/yarnkit/yarnkit/yarntest"
)

func TestACutDuringASignalFailsThatCallAlone(t *testing.T) {
	oneNode := yarntest.Options{Nodes: []yarntest.Node{{Resource: yarn.Resource{MemoryMB: 16384, VCores: 16}}}}
	master.Test(t, setup{Cluster: oneNode}, func(t *testing.T, m *master.Master) {
		running, queued := m.Launch(spec{}, master.Linger)[0], m.Obtain(spec{Count: 12})
		require.NoError(t, m.Cluster.Inject(yarntest.Fault{Method: "signalToContainer", Delay: time.Second, Drop: true}))
		require.NoError(t, m.Cluster.Inject(yarntest.Fault{Method: "startContainers", Delay: 2 * time.Second, Times: 3}))
		signalled := make(chan error, 1)
		go func() { signalled <- m.NM.Signal(t.Context(), running, yarn.SignalQuit) }()
		time.Sleep(time.Millisecond)
		for _, c := range queued {
			require.NoError(t, m.NM.StartAsync(c, master.Succeed))
		}

		assert.ErrorIs(t, <-signalled, yarn.ErrUnreachable)
		m.RunFor(10 * time.Second)
		for _, c := range queued {
			assert.Equal(t, ranToItsEnd, m.Stories[c.ID])
		}
	})
}
