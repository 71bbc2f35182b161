//go:build hadoop

// Package hdfs tests the native HDFS client on clusters that are too slow or too unusual for every run.
package hdfs

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"github.com/yarnkit/yarnkit/hadoopfs"
	"github.com/yarnkit/yarnkit/internal/test/conformance/filesystem"
	"github.com/yarnkit/yarnkit/internal/test/hadoop"
	"github.com/yarnkit/yarnkit/internal/test/real/hdfsrig"
)

const mb = hdfsrig.MB

type settings = hadoop.Settings

func fault(after int64, do func()) hdfsrig.Fault { return hdfsrig.Fault{After: after, Do: do} }

// awaitRouter waits until the Router behind c has found the active NameNode.
func awaitRouter(t *testing.T, c *hdfsrig.Client) {
	t.Helper()
	require.EventuallyWithT(t, func(attempt *assert.CollectT) {
		assert.NoError(attempt, c.MkdirAll(c.Ctx, "/user", 0o777))
	}, time.Minute, 200*time.Millisecond)
}

func TestLargeAndRouted(t *testing.T) {
	var router *hadoop.Daemon
	cluster := hadoop.Start(t, hadoop.Options{
		Name: "hdfs-large", HDFS: true, NoYARN: true, NameNodeHA: true, DataNodes: make([]hadoop.Node, 3),
		Settings: settings{"dfs.replication": "2", "dfs.heartbeat.interval": "1", "dfs.namenode.redundancy.considerLoad": "false"},
		Prepare: func(c *hadoop.Cluster) (err error) {
			for _, nn := range c.NameNodes {
				nn.Files["log4j.properties"] = quietAudit
			}
			router, err = hadoop.StartHDFSRouter(c, nil)
			return err
		},
	})
	throughRouter := settings{"fs.defaultFS": "hdfs://" + router.Address}

	t.Run("a Router", func(t *testing.T) {
		c := hdfsrig.Open(t, cluster, nil, throughRouter)
		awaitRouter(t, c)
		filesystem.Check(t, c.FS, "/contract")
		// This Router does not pass a call's ids on, so the NameNode takes a repeat for a new call.
		for _, method := range []string{"create", "addBlock", "complete", "rename2"} {
			c.Network.LoseReply(method)
			c.RoundTrip("/routed/"+method, mb)
		}
		c.Network.LoseReply("rename2")
		assert.NoError(t, c.FS.(hadoopfs.RenameFS).Rename(c.Ctx, "/routed/create", "/routed/moved"))
		assert.Zero(t, c.Network.PendingLosses())
	})

	t.Run("a Router that has lost its NameNodes", func(t *testing.T) {
		c := hdfsrig.Open(t, cluster, nil, throughRouter)
		overHTTP := hdfsrig.Open(t, cluster, nil, settings{"fs.defaultFS": "webhdfs://" + router.WebAddress})
		awaitRouter(t, overHTTP)
		const size = 64 * mb // more than the client holds back, so the block has been granted by the end
		sent, killed := make(chan struct{}), make(chan struct{})
		var writers errgroup.Group
		var hash string
		writers.Go(func() (err error) {
			hash, err = c.TryWrite("/routed/outage", size, fault(size, func() { close(sent); <-killed }))
			return err
		})
		select {
		case <-sent:
		case <-c.Ctx.Done():
			require.FailNow(t, "the content was not sent", "%v", writers.Wait())
		}
		for _, nn := range cluster.NameNodes {
			nn.Kill(t)
		}
		before := len(router.Log())
		close(killed)
		writers.Go(func() error { return overHTTP.MkdirAll(c.Ctx, "/routed/folder", 0o755) })
		// The Router words its refusal another way once it has noticed, and the write must meet both.
		assert.Eventually(t, func() bool {
			return strings.Contains(router.Log()[before:], "Cannot locate a registered namenode for BP-")
		}, time.Minute, 200*time.Millisecond)
		for _, nn := range cluster.NameNodes {
			nn.Start(t)
		}
		cluster.ActivateNameNode(t, cluster.NameNodes[0])
		require.NoError(t, writers.Wait())
		assert.Equal(t, hash, c.Hash("/routed/outage"))
		_, err := c.Stat(c.Ctx, "/routed/folder")
		assert.NoError(t, err)
	})

	t.Run("a gigabyte through a failover and a death", func(t *testing.T) {
		first, second := cluster.NameNodes[0], cluster.NameNodes[1]
		c := hdfsrig.Open(t, cluster, nil, nil)
		var dead *hadoop.Daemon
		killDataNode := func() {
			dead = c.LastDataNode()
			dead.Kill(t)
		}
		hash := c.Write("/gigabyte", 1024*mb,
			fault(300*mb, func() {
				first.Kill(t)
				cluster.ActivateNameNode(t, second)
			}),
			fault(600*mb, killDataNode))
		warnings := c.Warnings()
		assert.Contains(t, warnings, "the DataNode at "+dead.Address)
		dead.Start(t)
		first.Start(t)
		assert.Equal(t, hash, c.Hash("/gigabyte",
			fault(300*mb, func() { cluster.ActivateNameNode(t, first) }),
			fault(600*mb, killDataNode)))
		assert.Contains(t, c.Warnings()[len(warnings):], "the DataNode at "+dead.Address)
		assert.Equal(t, []string{hash}, hdfsrig.Java(t, cluster, "hash /gigabyte"))
	})

	t.Run("100,000 entries", func(t *testing.T) {
		const count = 100_000
		c := hdfsrig.Open(t, cluster, nil, nil)
		// HDFS sorts the names that start with é before the others, and Go after them.
		name := func(i int) string { return fmt.Sprintf("%s%06d", []string{"e", "é"}[2*i/count], i) }
		var makers errgroup.Group
		makers.SetLimit(64)
		for i := range count {
			makers.Go(func() error { return c.MkdirAll(c.Ctx, "/crowd/"+name(i), 0o755) })
		}
		require.NoError(t, makers.Wait())
		entries, err := c.ReadDir(c.Ctx, "/crowd")
		require.NoError(t, err)
		require.Equal(t, count, len(entries)) //nolint:testifylint // Len would print them all.
		for i, entry := range entries {
			require.Equal(t, name(i), entry.Name)
		}
	})
}

// quietAudit spares a NameNode a line for each call.
const quietAudit = `log4j.rootLogger=INFO,console
log4j.appender.console=org.apache.log4j.ConsoleAppender
log4j.appender.console.layout=org.apache.log4j.SimpleLayout
log4j.logger.org.apache.hadoop.hdfs.server.namenode.FSNamesystem.audit=WARN
`
