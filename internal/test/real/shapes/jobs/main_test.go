//go:build hadoop

package jobs

import (
	"context"
	"errors"
	"log"
	"net"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/yarnkit/yarnkit/auth"
	"github.com/yarnkit/yarnkit/client"
	"github.com/yarnkit/yarnkit/hadoopfs"
	"github.com/yarnkit/yarnkit/internal/test/hadoop"
	"github.com/yarnkit/yarnkit/internal/test/real/programs"
	"github.com/yarnkit/yarnkit/internal/test/real/rig"
	"github.com/yarnkit/yarnkit/yarnconf"
)

// kdc is set once the cluster has started.
var kdc *hadoop.KDC

// shared has Kerberos, no log aggregation, and three hosts, each with a DataNode and room for three
// containers. HDFS keeps one copy of each block of 1 MiB.
var shared = hadoop.Share(hadoop.Options{
	Name:      "jobs",
	Hosts:     true,
	HDFS:      true,
	Nodes:     make([]hadoop.Node, 3),
	DataNodes: []hadoop.Node{{Host: "node1.yarnkit.test"}, {Host: "node2.yarnkit.test"}, {Host: "node3.yarnkit.test"}},
	Settings: hadoop.Settings{
		"dfs.replication":                     "1",
		"dfs.blocksize":                       "1048576",
		"yarn.nodemanager.resource.memory-mb": "3072",
	},
	Prepare: secure,
	Setup:   makeHomes,
})

func TestMain(m *testing.M) {
	if err := hadoop.Isolate(); err != nil {
		log.Fatal(err)
	}
	os.Exit(shared.Run(m))
}

func secure(c *hadoop.Cluster) (err error) {
	for _, dn := range c.DataNodes { // They listen on all addresses, as Hadoop's default has it.
		for _, key := range []string{"dfs.datanode.address", "dfs.datanode.http.address", "dfs.datanode.ipc.address"} {
			_, port, _ := net.SplitHostPort(dn.Settings[key])
			dn.Settings[key] = net.JoinHostPort("0.0.0.0", port)
		}
	}
	if kdc, err = hadoop.Secure(c); err != nil {
		return err
	}
	c.Settings["dfs.datanode.kerberos.principal"] = "hdfs/_HOST@" + hadoop.Realm
	c.Settings["dfs.data.transfer.protection"] = "authentication"
	return os.Setenv("KRB5_CONFIG", kdc.Config)
}

// makeHomes lets each user make a home folder.
func makeHomes(c *hadoop.Cluster) error {
	conf, confErr := yarnconf.LoadDir(c.ConfDir)
	superuser, loginErr := auth.FromKeytab("", kdc.Keytab("hdfs/"+c.Host))
	if err := errors.Join(confErr, loginErr); err != nil {
		return err
	}
	fsys, name, err := hadoopfs.Open(conf, "/user", hadoopfs.Options{Credentials: superuser})
	if err != nil {
		return err
	}
	defer fsys.Close()
	return fsys.MkdirAll(context.Background(), name, 0o777)
}

// alice returns a user who has run kinit, and a client of hers.
func alice(t *testing.T) (programs.User, *client.Client) {
	t.Helper()
	c, cache := shared.Cluster(t), filepath.Join(t.TempDir(), "krb5cc")
	kdc.Kinit(t, "alice", cache)
	credentials, err := auth.FromKeytab("", kdc.Keytab("alice"))
	require.NoError(t, err)
	return programs.User{Cluster: c, Env: []string{"KRB5CCNAME=FILE:" + cache}}, rig.ClientAs(t, c, credentials)
}
