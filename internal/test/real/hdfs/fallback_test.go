//go:build hadoop

package hdfs

import (
	"io/fs"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/yarnkit/yarnkit/hadoopfs"
	"github.com/yarnkit/yarnkit/internal/test/faultnet"
	"github.com/yarnkit/yarnkit/internal/test/hadoop"
	"github.com/yarnkit/yarnkit/internal/test/real/hdfsrig"
	"github.com/yarnkit/yarnkit/yarn"
)

func transport(t *testing.T, c *hdfsrig.Client) string {
	t.Helper()
	transport, err := hadoopfs.HDFSTransport(c.Ctx, c.FS)
	require.NoError(t, err)
	return transport
}

func TestOnlyTheWebPortsAreOpen(t *testing.T) {
	cluster := plain.Cluster(t)
	stored := open(t, nil).Write("/fallback/stored", 2*mb)
	for name, tc := range map[string]struct {
		fs        string
		closed    []*hadoop.Daemon
		close     func(*faultnet.Network, string)
		readFirst bool
	}{
		"refused":           {"hdfs://ns1", cluster.Daemons(), (*faultnet.Network).Refuse, false},
		"dropped":           {"hdfs://ns1", cluster.Daemons(), (*faultnet.Network).BlackHole, false},
		"one NameNode":      {"hdfs://" + cluster.NameNode.Address, cluster.Daemons(), (*faultnet.Network).Refuse, false},
		"data ports, write": {"hdfs://ns1", cluster.DataNodes, (*faultnet.Network).Refuse, false},
		"data ports, read":  {"hdfs://ns1", cluster.DataNodes, (*faultnet.Network).Refuse, true},
	} {
		t.Run(name, func(t *testing.T) {
			c := open(t, settings{"yarnkit.hdfs.transport": "", "fs.defaultFS": tc.fs})
			for _, d := range tc.closed {
				tc.close(c.Network, d.Address)
			}
			if tc.readFirst {
				assert.Equal(t, stored, c.Hash("/fallback/stored"))
			}
			c.RoundTrip("/fallback/file", 2*mb+1)
			assert.Equal(t, "webhdfs", transport(t, c))
			assert.Equal(t, 1, strings.Count(c.Warnings(), "\n"), c.Warnings())
			assert.Contains(t, c.Warnings(), "set yarnkit.hdfs.transport to webhdfs")
		})
	}
}

func TestTheSettingPicksEitherWay(t *testing.T) {
	cluster := plain.Cluster(t)
	web, native := open(t, settings{"yarnkit.hdfs.transport": "WebHDFS"}), open(t, settings{"yarnkit.hdfs.max-wait": "1"})
	web.Network.Record()
	_, err := web.Stat(web.Ctx, "/missing")
	assert.ErrorIs(t, err, fs.ErrNotExist)
	assert.NotContains(t, string(web.Network.Sent()), "hrpc")
	assert.Empty(t, web.Warnings())

	for _, d := range cluster.NameNodes {
		native.Network.Refuse(d.Address)
	}
	_, err = native.Stat(native.Ctx, "/")
	assert.ErrorIs(t, err, yarn.ErrUnreachable)
}

func TestWithEveryPortClosedTheWayStaysOpen(t *testing.T) {
	nameNode := plain.Cluster(t).NameNode
	c := open(t, settings{"yarnkit.hdfs.transport": "auto", "fs.defaultFS": "hdfs://" + nameNode.Address})
	c.Network.Refuse(nameNode.Address)
	c.Network.Refuse(nameNode.WebAddress)
	_, err := c.Stat(c.Ctx, "/")
	assert.ErrorIs(t, err, yarn.ErrUnreachable)
	assert.ErrorContains(t, err, nameNode.Address)
	assert.ErrorContains(t, err, nameNode.WebAddress)

	c.Network.Heal(nameNode.Address)
	c.Network.Heal(nameNode.WebAddress)
	assert.Equal(t, "native", transport(t, c))
}
