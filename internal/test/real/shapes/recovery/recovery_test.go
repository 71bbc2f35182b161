//go:build hadoop

// Package recovery cuts a node off, kills a NodeManager and stops HDFS under running pools and gangs.
package recovery

import (
	"io/fs"
	"log"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/yarnkit/yarnkit/internal/test/hadoop"
	"github.com/yarnkit/yarnkit/internal/test/real/rig"
)

const sumOfSquares = "167480"

func TestMain(m *testing.M) {
	if err := hadoop.Isolate(); err != nil {
		log.Fatal(err)
	}
	os.Exit(m.Run())
}

// The parts share a cluster, and each leaves it as the next needs it.
func TestRecovery(t *testing.T) {
	c := hadoop.Start(t, hadoop.Options{
		Name: "recovery", Hosts: true, HDFS: true, Nodes: make([]hadoop.Node, 2),
		Settings: hadoop.Settings{"yarn.nodemanager.resource.memory-mb": "8192"},
	})
	both := submit(t, c, "both")
	home := slices.IndexFunc(c.NodeManagers, func(nm *hadoop.Daemon) bool { return nm.Host == both.read("master") })
	near, far := c.NodeManagers[home], c.NodeManagers[1-home]

	// A node gets no containers while its heartbeats are missing, so all go to the other.
	near.Freeze(t)
	time.Sleep(3 * time.Second) // Nothing tells when the scheduler has missed two of them.
	both.signal("go")
	rig.Until(t, func(c *assert.CollectT) { assert.Equal(c, map[string]int{far.Host: 5}, both.tally("running/*")) })
	near.Thaw(t)

	// The ResourceManager would take ten minutes to miss the node.
	far.CutOff(t)
	cut := time.Now()
	require.NoError(t, os.RemoveAll(filepath.Join(both.dir, "running")))
	for pattern, count := range map[string]int{"running/task*": 2, "running/rank*": 3} {
		rig.Until(t, func(c *assert.CollectT) { assert.Equal(c, map[string]int{near.Host: count}, both.tally(pattern)) })
	}
	t.Logf("the tasks and the gang ran elsewhere %v after the cut", time.Since(cut).Round(time.Second))

	// The old workers are left with no NodeManager to kill them.
	far.Kill(t)
	assert.EqualValues(t, 1, both.finish())
	assert.Equal(t, sumOfSquares, both.read("sum"))
	require.NoError(t, os.RemoveAll(filepath.Join(both.dir, "left")))
	far.Reconnect(t)
	t.Run("workers without a NodeManager leave", func(t *testing.T) {
		start := time.Now()
		rig.Until(t, func(c *assert.CollectT) {
			assert.Equal(c, 2, countInLogs(far, "leaving, as the application has ended"))
			assert.GreaterOrEqual(c, both.tally("left/*")["<nil>"], 2)
		})
		t.Logf("they left after %v", time.Since(start).Round(time.Second))
	})

	t.Run("an outage of HDFS is waited for", func(t *testing.T) {
		pool, gang := submit(t, c, "pool"), submit(t, c, "gang")
		pool.signal("go")
		rig.Until(t, func(c *assert.CollectT) { assert.Equal(c, 40, pool.recorded(c)) })
		c.NameNode.Kill(t)
		pool.killMaster()
		gang.signal("go")
		pool.awaitExplanation("waits for its file system, while reading the journal")
		gang.awaitExplanation("waits for its file system, while recording generation 1")
		c.NameNode.Start(t)

		assert.EqualValues(t, 2, pool.finish())
		assert.Equal(t, []string{sumOfSquares, "40"}, []string{pool.read("sum"), pool.read("replayed")})
		assert.EqualValues(t, 1, gang.finish())
		assert.Positive(t, countInLogs(near, "the file system is back"))
	})
}

// countInLogs counts a phrase in the yarnkit.log of a node's containers.
func countInLogs(nm *hadoop.Daemon, phrase string) (count int) {
	_ = filepath.WalkDir(nm.Dir, func(name string, _ fs.DirEntry, _ error) error {
		if filepath.Base(name) == "yarnkit.log" {
			text, _ := os.ReadFile(name) // The node may be clearing it away.
			count += strings.Count(string(text), phrase)
		}
		return nil
	})
	return count
}
