//go:build hadoop

package hdfs

import (
	"bytes"
	"io"
	"io/fs"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/yarnkit/yarnkit/auth"
	"github.com/yarnkit/yarnkit/internal/test/hadoop"
	"github.com/yarnkit/yarnkit/internal/test/real/hdfsrig"
	"github.com/yarnkit/yarnkit/yarn"
)

// showsContent reports whether any part of the content of this size passed through c in plain text.
func showsContent(t *testing.T, c *hdfsrig.Client, size int64) bool {
	content, err := io.ReadAll(hdfsrig.Content(size))
	require.NoError(t, err)
	wire := append(c.Network.Sent(), c.Network.Received()...)
	require.Greater(t, int64(len(wire)), 2*size)
	for at := 0; at+16 <= len(content); at += 1000 {
		if bytes.Contains(wire, content[at:at+16]) {
			return true
		}
	}
	return false
}

// This cluster has no Kerberos. Its first DataNode offers AES, and its second only RC4.
func TestEncryptedTransferZonesAndLeases(t *testing.T) {
	const leaseLimit = 8 * time.Second
	var kms *hadoop.KMS
	cluster := hadoop.Start(t, hadoop.Options{
		Name: "hdfs-encrypted", HDFS: true, NoYARN: true,
		DataNodes: []hadoop.Node{
			{Extras: hadoop.Extras{Settings: settings{"dfs.encrypt.data.transfer.cipher.suites": "AES/CTR/NoPadding"}}},
			{},
		},
		Settings: settings{
			"dfs.blocksize": "1m", "dfs.replication": "1", "dfs.client.socket-timeout": "6000",
			"dfs.namenode.lease-hard-limit-sec": "8", "dfs.namenode.redundancy.considerLoad": "false",
		},
		Prepare: func(c *hadoop.Cluster) (err error) {
			for _, d := range c.Daemons() { // Clients must learn of it from the NameNode.
				d.Settings["dfs.encrypt.data.transfer"], d.Settings["dfs.block.access.token.enable"] = "true", "true"
				d.Settings["dfs.encrypt.data.transfer.algorithm"] = "rc4"
			}
			kms, err = hadoop.StartKMS(c, nil, "alice")
			return err
		},
	})
	require.NoError(t, kms.CreateKey("key"))
	admin := hdfsrig.Open(t, cluster, nil, nil)
	require.NoError(t, admin.MkdirAll(admin.Ctx, "/open/zone", 0o777))
	hdfsrig.Java(t, cluster, "zone /open/zone key")

	t.Run("nothing shows on the wire", func(t *testing.T) {
		for _, closed := range cluster.DataNodes {
			c := hdfsrig.Open(t, cluster, nil, nil)
			c.Network.Refuse(closed.Address)
			c.Network.Record()
			c.RoundTrip("/open/wire", mb+1)
			assert.False(t, showsContent(t, c, mb+1))
		}
		hdfsrig.Open(t, cluster, nil, settings{"dfs.replication": "2"}).RoundTrip("/open/both", 2*mb)
	})

	t.Run("a zone", func(t *testing.T) {
		alice, java := hdfsrig.Open(t, cluster, auth.New("alice"), nil), cluster.Java("")
		java.Env = append(java.Env, "HADOOP_USER_NAME=alice")
		alice.Exchange(t, java, "/open/zone")
		alice.CheckRanges(t, "/open/zone/ranges")
		assert.NotEqual(t, alice.Hash("/open/zone/go-512"), admin.Hash("/.reserved/raw/open/zone/go-512"), "it is stored encrypted")

		bob := hdfsrig.Open(t, cluster, auth.New("bob"), nil)
		_, readErr := bob.TryHash("/open/zone/go-512")
		_, writeErr := bob.TryWrite("/open/zone/bobs", 1)
		for _, err := range []error{readErr, writeErr} {
			assert.ErrorIs(t, err, fs.ErrPermission)
			assert.ErrorContains(t, err, `the key "key" as bob`)
		}
		alice.Network.Refuse(kms.Address)
		_, err := alice.TryHash("/open/zone/go-512")
		assert.ErrorIs(t, err, yarn.ErrUnreachable)
		assert.ErrorContains(t, err, "KMS")
	})

	t.Run("a writer that outwaits its lease and its DataNode", func(t *testing.T) {
		// The control believes in a longer limit, and so does not renew in time.
		control := hdfsrig.Open(t, cluster, nil, settings{"dfs.namenode.lease-hard-limit-sec": "1200"})
		c := hdfsrig.Open(t, cluster, nil, nil)
		var controlErr error
		hash := c.Write("/open/slow", 3*mb, fault(mb+mb/2+1, func() {
			_, controlErr = control.TryWrite("/open/expired", 3*mb, fault(mb+mb/2+1, func() {
				assert.Eventually(t, func() bool { return strings.Contains(cluster.NameNode.Log(), "has expired hard limit") },
					10*leaseLimit, 100*time.Millisecond)
			}))
		}))
		assert.Error(t, controlErr)
		assert.Equal(t, hash, c.Hash("/open/slow"))
		assert.Empty(t, c.Warnings())
	})
}
