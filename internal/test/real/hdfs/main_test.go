//go:build hadoop

// Package hdfs tests the native HDFS client against real daemons, with no YARN.
package hdfs

import (
	"os"
	"testing"

	"github.com/yarnkit/yarnkit/internal/test/hadoop"
	"github.com/yarnkit/yarnkit/internal/test/real/hdfsrig"
)

const mb = hdfsrig.MB

type settings = hadoop.Settings

// bigBlocks outgrow what a writer holds in memory and what sockets hold for a reader, so that a
// failure has to be mended in the middle of a block.
const bigBlocks = "64m"

// plain has two NameNodes and three DataNodes. A test that kills or changes a daemon restores it before it ends.
var plain = hadoop.Share(hadoop.Options{
	Name: "hdfs", HDFS: true, NoYARN: true, NameNodeHA: true, DataNodes: make([]hadoop.Node, 3),
	Settings: settings{
		"dfs.replication":           "2",
		"dfs.blocksize":             "1m",
		"dfs.client.socket-timeout": "5000",
		"dfs.heartbeat.interval":    "1",
		"fs.trash.interval":         "1440",
		// Otherwise one that is busy with a test's writes is passed over.
		"dfs.namenode.redundancy.considerLoad": "false",
	},
})

func TestMain(m *testing.M) { os.Exit(plain.Run(m)) }

func open(t *testing.T, s settings) *hdfsrig.Client {
	t.Helper()
	return hdfsrig.Open(t, plain.Cluster(t), nil, s)
}

func fault(after int64, do func()) hdfsrig.Fault { return hdfsrig.Fault{After: after, Do: do} }

// kill ends a daemon until the test does.
func kill(t *testing.T, d *hadoop.Daemon) {
	d.Kill(t)
	t.Cleanup(func() { d.Start(t) })
}
