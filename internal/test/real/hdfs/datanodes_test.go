//go:build hadoop

package hdfs

import (
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/yarnkit/yarnkit/hadoopfs"
	"github.com/yarnkit/yarnkit/internal/test/hadoop"
	"github.com/yarnkit/yarnkit/internal/test/real/hdfsrig"
	"github.com/yarnkit/yarnkit/yarn"
)

func other(cluster *hadoop.Cluster, than *hadoop.Daemon) *hadoop.Daemon {
	return cluster.DataNodes[(slices.Index(cluster.DataNodes, than)+1)%len(cluster.DataNodes)]
}

func TestADataNodeDiesUnderAWriteAndStaysDead(t *testing.T) {
	cluster := plain.Cluster(t)
	var before []string
	for i := range 40 {
		before = append(before, open(t, nil).Write(fmt.Sprint("/dead/before-", i), int64(1000+i)))
	}

	c := open(t, settings{"dfs.blocksize": bigBlocks})
	hash := c.Write("/dead/under", 70*mb, fault(30*mb, func() { kill(t, c.LastDataNode()) }))
	assert.Contains(t, c.Warnings(), "a DataNode failed")
	assert.NotContains(t, c.Warnings(), "could not add")
	assert.Equal(t, []string{hash}, hdfsrig.Java(t, cluster, "hash /dead/under"))
	assert.Contains(t, cluster.NameNode.Log(), "updatePipeline(")
	var logs string
	for _, d := range cluster.DataNodes {
		logs += d.Log()
	}
	assert.Contains(t, logs, "Convert ", "the third node got a copy of the unfinished block")

	// The NameNode still hands the dead node out, and each new client has to find that out for itself.
	for i, hash := range before {
		assert.Equal(t, hash, open(t, settings{"yarnkit.hdfs.transport": "auto"}).Hash(fmt.Sprint("/dead/before-", i)))
		open(t, settings{"yarnkit.hdfs.transport": "auto"}).RoundTrip(fmt.Sprint("/dead/after-", i), int64(1000+i))
	}
}

func TestADataNodeDiesUnderARead(t *testing.T) {
	c := open(t, settings{"dfs.blocksize": bigBlocks})
	hash := c.Write("/dies-under-read", 60*mb)
	assert.Equal(t, hash, c.Hash("/dies-under-read", fault(mb+7, func() { kill(t, c.LastDataNode()) })))
	assert.Contains(t, c.Warnings(), "a DataNode failed")
}

func TestADataNodeFreezesUnderARead(t *testing.T) {
	c := open(t, settings{"dfs.blocksize": bigBlocks})
	hash := c.Write("/freezes-under-read", 60*mb)
	assert.Equal(t, hash, c.Hash("/freezes-under-read", fault(mb, func() { c.LastDataNode().Freeze(t) })))
	assert.Contains(t, c.Warnings(), "no answer within")
}

func TestADataNodeFurtherDownThePipelineFreezes(t *testing.T) {
	c := open(t, settings{"dfs.blocksize": bigBlocks, "dfs.replication": "3"})
	var frozen *hadoop.Daemon
	hash := c.Write("/freezes-under-write", 50*mb, fault(20*mb, func() {
		frozen = other(plain.Cluster(t), c.LastDataNode())
		frozen.Freeze(t)
	}))
	assert.Contains(t, c.Warnings(), "the DataNode at "+frozen.Address)
	assert.Equal(t, hash, c.Hash("/freezes-under-write"))
}

func TestBrokenConnectionsAtAnyPointOfAWrite(t *testing.T) {
	for _, replication := range []string{"1", "3"} {
		c := open(t, settings{"dfs.blocksize": "16m", "dfs.replication": replication})
		var cuts []hdfsrig.Fault
		// Early in a block, in its middle, at its end, and at the end of the file.
		for _, after := range []int64{3 * mb, 13 * mb, 16 * mb, 32*mb + 1, 44*mb + 5} {
			cuts = append(cuts, fault(after, c.Network.Cut))
		}
		hash := c.Write("/cut", 44*mb+5, cuts...)
		assert.Equal(t, hash, c.Hash("/cut", cuts[:4]...), "replication %s", replication)
	}
}

func TestABrokenConnectionAroundTheLastPacketOfABlock(t *testing.T) {
	for _, size := range []int64{mb + 1, 10*mb + 1} { // The writer still holds all of the first.
		for _, replication := range []string{"1", "3"} {
			for _, after := range []bool{false, true} {
				c := open(t, settings{"dfs.blocksize": "16m", "dfs.replication": replication})
				c.CutAtEndOfBlock(after)
				c.RoundTrip("/cut-at-end", size)
				assert.Contains(t, c.Warnings(), "a DataNode failed")
			}
		}
	}
}

// replicasOfSize returns the files in which the DataNodes keep blocks of this size, by DataNode.
func replicasOfSize(t *testing.T, cluster *hadoop.Cluster, size int64) map[*hadoop.Daemon]string {
	found := map[*hadoop.Daemon]string{}
	for _, d := range cluster.DataNodes {
		require.NoError(t, filepath.Walk(d.Dir, func(path string, info fs.FileInfo, err error) error {
			if err == nil && strings.HasPrefix(info.Name(), "blk_") && info.Size() == size {
				found[d] = path
			}
			return nil // Other blocks come and go meanwhile.
		}))
	}
	return found
}

func damage(t *testing.T, replica string, at int) {
	content, err := os.ReadFile(replica)
	require.NoError(t, err)
	content[at] ^= 1
	require.NoError(t, os.WriteFile(replica, content, 0o644))
}

func TestADamagedReplicaIsPassedOverAndReported(t *testing.T) {
	const size = 900_001
	cluster, c := plain.Cluster(t), open(t, nil)
	hash := c.Write("/damaged", size)
	replicas := replicasOfSize(t, cluster, size)
	require.Len(t, replicas, 2)
	// Neither is whole, but between them they have every byte.
	at := 300_000
	for _, replica := range replicas {
		damage(t, replica, at)
		at *= 2
	}
	assert.Equal(t, hash, c.Hash("/damaged"))
	assert.Contains(t, c.Warnings(), "checksum does not match")
	assert.Contains(t, cluster.NameNode.Log(), "reportBadBlocks")
}

func TestAFileWithNoGoodReplicaFailsWhereItIsDamaged(t *testing.T) {
	const size = 900_002
	c := open(t, nil)
	c.Write("/ruined", size)
	for _, replica := range replicasOfSize(t, plain.Cluster(t), size) {
		damage(t, replica, 500_000)
	}
	r, err := c.Open(c.Ctx, "/ruined", 0, -1)
	require.NoError(t, err)
	defer r.Close()
	got, err := io.ReadAll(r)
	assert.ErrorContains(t, err, "checksum does not match at byte 499712")
	assert.NotErrorIs(t, err, yarn.ErrUnreachable)
	assert.Less(t, len(got), 500_000)
}

func TestWithNoDataNodeATransferFailsAsAnOutage(t *testing.T) {
	c := open(t, settings{"yarnkit.hdfs.max-wait": "1", "yarnkit.hdfs.transport": "auto"})
	c.Write("/outage/file", mb)
	for _, d := range plain.Cluster(t).DataNodes {
		c.Network.Refuse(d.Address)
	}
	_, readErr := c.TryHash("/outage/file")
	_, writeErr := c.TryWrite("/outage/other", mb)
	for _, err := range []error{readErr, writeErr} {
		assert.ErrorIs(t, err, yarn.ErrUnreachable)
		assert.ErrorContains(t, err, "the DataNode at 127.0.0.1:")
		assert.NotErrorIs(t, err, io.EOF)
	}

	patient := open(t, nil)
	node := plain.Cluster(t).DataNodes[0]
	for _, d := range plain.Cluster(t).DataNodes {
		patient.Network.Refuse(d.Address)
	}
	time.AfterFunc(time.Second, func() { patient.Network.Heal(node.Address) })
	patient.RoundTrip("/outage/later", mb)
	blocks, err := patient.FS.(hadoopfs.BlockFS).Blocks(patient.Ctx, "/outage/later")
	require.NoError(t, err)
	assert.Equal(t, []hadoopfs.Block{{Length: mb, Hosts: []string{"127.0.0.1"}}}, blocks)
}
