//go:build hadoop

package hdfs

import (
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/yarnkit/yarnkit/auth"
	"github.com/yarnkit/yarnkit/hadoopfs"
	"github.com/yarnkit/yarnkit/internal/test/hadoop"
	"github.com/yarnkit/yarnkit/internal/test/real/hdfsrig"
	"github.com/yarnkit/yarnkit/internal/test/real/sample"
)

// Here everything is hard at once. The cluster has Kerberos and privacy, one of its two DataNodes is
// dead, and clients cannot reach its web ports. Alice's home, where she stages, is a zone whose key only
// she may use. Her containers have nothing but tokens.
func TestContainersOnAHardCluster(t *testing.T) {
	var kdc *hadoop.KDC
	var kms *hadoop.KMS
	var router *hadoop.Daemon
	cluster := hadoop.Start(t, hadoop.Options{
		Name: "hdfs-hard", HDFS: true, NameNodeHA: true, DataNodes: make([]hadoop.Node, 2), Nodes: []hadoop.Node{{Host: "localhost"}},
		Settings: settings{
			"dfs.replication": "2", "dfs.blocksize": "8m", "dfs.namenode.redundancy.considerLoad": "false",
			"dfs.data.transfer.protection": "privacy", "dfs.encrypt.data.transfer.cipher.suites": "AES/CTR/NoPadding",
			"dfs.client.failover.sleep.base.millis": "100",
		},
		Prepare: func(c *hadoop.Cluster) (err error) {
			if kdc, err = hadoop.Secure(c); err != nil {
				return err
			}
			for _, d := range c.Daemons() {
				d.Settings["dfs.data.transfer.protection"] = "privacy"
			}
			if kms, err = hadoop.StartKMS(c, kdc, "alice"); err != nil {
				return err
			}
			router, err = hadoop.StartHDFSRouter(c, kdc)
			return err
		},
	})
	t.Setenv("KRB5_CONFIG", kdc.Config)
	cache := filepath.Join(t.TempDir(), "krb5cc")
	kdc.Kinit(t, "alice", cache)
	t.Setenv("KRB5CCNAME", cache)
	superuser, err := auth.FromKeytab("", kdc.Keytab("hdfs/localhost"))
	require.NoError(t, err)
	admin, alice := hdfsrig.Open(t, cluster, superuser, nil), hdfsrig.Open(t, cluster, nil, nil)
	require.NoError(t, admin.MkdirAll(admin.Ctx, "/user", 0o777))
	require.NoError(t, alice.MkdirAll(alice.Ctx, "/user/alice", 0o700))
	require.NoError(t, kms.CreateKey("key"))
	hdfsrig.Java(t, cluster, "zone /user/alice key")
	hash := alice.Write("/user/alice/input", 20*mb)

	t.Run("the KMS's token", func(t *testing.T) { checkKMSToken(t, cluster, alice, kms, hash) })

	cluster.DataNodes[0].Kill(t)
	copier := cluster.Build(t, "internal/test/real/shapes/hdfs/copier")
	// copyInContainer has a container copy the input, between before and after.
	copyInContainer := func(t *testing.T, changes settings, before, after func()) {
		changes["yarnkit.hdfs.transport"] = "native"
		for key := range cluster.Settings {
			if strings.HasPrefix(key, "dfs.namenode.http") {
				changes[key] = hadoop.FreeAddress(cluster.Host)
			}
		}
		// A shell command gets the node's settings, not the submitter's, unless it is told where those are.
		gates, conf, ended := sample.NewGates(t), cluster.ConfDirWith(t, changes), filepath.Join(t.TempDir(), "ended")
		run := sample.StartWith(t, cluster, []string{"KRB5CCNAME=" + cache, "HADOOP_CONF_DIR=" + conf}, "-shell_command",
			fmt.Sprintf("%s; HADOOP_CONF_DIR='%s' %s /user/alice/input /user/alice/output; touch '%s'", gates.Command(), conf, copier, ended))
		gates.AwaitStarted(run, 1)
		before()
		gates.OpenAll()
		run.Await("the copy", func() bool {
			_, err := os.Stat(ended)
			return err == nil
		})
		after()
		assert.Contains(t, run.Succeed(), `principal="" hash=`+hash, run.Stderr())
	}

	t.Run("through a Router", func(t *testing.T) {
		through := settings{"fs.defaultFS": "hdfs://" + router.Address}
		awaitRouter(t, hdfsrig.Open(t, cluster, nil, maps.Clone(through)))
		copyInContainer(t, through, func() {}, func() {})
	})
	t.Run("through viewfs with a frozen NameNode", func(t *testing.T) {
		copyInContainer(t, settings{"fs.defaultFS": "viewfs://all", "fs.viewfs.mounttable.all.link./user": "hdfs://ns1/user"}, func() {
			cluster.NameNodes[0].Freeze(t)
			cluster.ActivateNameNode(t, cluster.NameNodes[1])
		}, func() {
			cluster.NameNodes[0].Kill(t) // The NodeManager would wait two minutes for it before it listed logs.
		})
	})
}

func checkKMSToken(t *testing.T, cluster *hadoop.Cluster, alice *hdfsrig.Client, kms *hadoop.KMS, hash string) {
	issuers, err := alice.FS.(hadoopfs.TokensFS).TokenIssuers(alice.Ctx)
	require.NoError(t, err)
	require.Len(t, issuers, 2)
	holder := auth.New("nobody")
	read := func() (string, error) { return hdfsrig.Open(t, cluster, holder, nil).TryHash("/user/alice/input") }

	own, err := issuers["hdfs://ns1/"].DelegationToken(alice.Ctx, "alice")
	require.NoError(t, err)
	holder.AddToken(own)
	_, err = read()
	assert.ErrorContains(t, err, "KMS", "the token of HDFS is not enough")

	token, err := issuers[kms.URI].DelegationToken(alice.Ctx, "alice")
	require.NoError(t, err)
	holder.AddToken(token)
	got, err := read()
	require.NoError(t, err)
	assert.Equal(t, hash, got)

	expiry, err := issuers[kms.URI].RenewToken(alice.Ctx, token)
	require.NoError(t, err)
	assert.WithinDuration(t, time.Now().Add(24*time.Hour), expiry, time.Hour)
	require.NoError(t, issuers[kms.URI].CancelToken(alice.Ctx, token))
	_, err = read()
	assert.ErrorIs(t, err, fs.ErrPermission)
}
