//go:build hadoop

package hdfs

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/yarnkit/yarnkit/hadoopfs"
	"github.com/yarnkit/yarnkit/internal/test/real/hdfsrig"
	"github.com/yarnkit/yarnkit/yarn"
)

func TestACallWhoseReplyIsLostTakesEffectOnce(t *testing.T) {
	c := open(t, nil)
	for _, method := range []string{"create", "addBlock", "complete", "rename2", "getBlockLocations"} {
		c.Network.LoseReply(method)
		c.RoundTrip("/lost/"+method, mb+1)
		assert.Zero(t, c.Network.PendingLosses(), method)
	}

	c.Network.LoseReply("rename2")
	require.NoError(t, c.FS.(hadoopfs.RenameFS).Rename(c.Ctx, "/lost/create", "/lost/moved"))
	c.Network.LoseReply("delete")
	require.NoError(t, c.RemoveAll(c.Ctx, "/lost/moved"))
	assert.Zero(t, c.Network.PendingLosses())
	// The audit log has a line for each call that the NameNode carried out, and none for one that it knew.
	audit := plain.Cluster(t).NameNode.Log()
	assert.Equal(t, 1, strings.Count(audit, "cmd=delete\tsrc=/lost/moved"))
	assert.Equal(t, 5, strings.Count(audit, "cmd=create\tsrc=/lost/"))
}

// writeMeanwhile starts a write, and returns a function that waits for it and checks the file.
func writeMeanwhile(t *testing.T, c *hdfsrig.Client, name string) (finish func()) {
	var hash string
	done := make(chan error, 1)
	go func() {
		var err error
		hash, err = c.TryWrite(name, 2*mb)
		done <- err
	}()
	return func() {
		require.NoError(t, <-done)
		assert.Equal(t, hash, c.Hash(name))
	}
}

func TestSafeModeIsWaitedFor(t *testing.T) {
	cluster := plain.Cluster(t)
	safeMode := func(action string) {
		_, err := cluster.DFSAdmin("-safemode", action)
		require.NoError(t, err)
	}
	safeMode("enter")
	c := open(t, nil)
	finish := writeMeanwhile(t, c, "/safe-mode")
	_, err := open(t, settings{"yarnkit.hdfs.max-wait": "1"}).TryWrite("/impatient", 1)
	assert.ErrorIs(t, err, yarn.ErrUnreachable)
	assert.ErrorContains(t, err, "safe mode")
	assert.Eventually(t, func() bool { return strings.Contains(c.Warnings(), "safe mode") }, time.Minute, 10*time.Millisecond)
	safeMode("leave")
	finish()
}

// One test goes through all the states, since each change of state takes seconds.
func TestCallsFindTheActiveNameNode(t *testing.T) {
	cluster := plain.Cluster(t)
	first, second := cluster.NameNodes[0], cluster.NameNodes[1]

	t.Log("the active NameNode freezes in the middle of a write")
	c := open(t, settings{"yarnkit.hdfs.transport": "auto", "ipc.client.rpc-timeout.ms": "3600000"})
	hash := c.Write("/failover/frozen", 6*mb, fault(3*mb+5, func() {
		first.Freeze(t)
		cluster.ActivateNameNode(t, second)
	}))
	assert.Equal(t, hash, c.Hash("/failover/frozen"))
	fresh := open(t, settings{"yarnkit.hdfs.transport": "auto"})
	assert.Equal(t, hash, fresh.Hash("/failover/frozen"))
	assert.Equal(t, "native", transport(t, fresh))

	t.Log("the first is dead")
	first.Kill(t)
	open(t, nil).RoundTrip("/failover/dead", mb)

	t.Log("the first is a standby, and then an observer")
	first.Start(t)
	standby := open(t, nil)
	standby.RoundTrip("/failover/standby", mb)
	assert.Empty(t, standby.Warnings())
	require.NoError(t, cluster.HAAdmin("-transitionToObserver", first.Name))
	open(t, nil).RoundTrip("/failover/observer", mb)
	require.NoError(t, cluster.HAAdmin("-transitionToStandby", first.Name))

	t.Log("none is active: the second dies, starts again, and the first takes over")
	second.Kill(t)
	finish := writeMeanwhile(t, c, "/failover/none")
	second.Start(t)
	cluster.ActivateNameNode(t, first)
	finish()
}
