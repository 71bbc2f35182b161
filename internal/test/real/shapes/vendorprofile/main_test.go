//go:build hadoop

package vendorprofile

import (
	"context"
	"errors"
	"fmt"
	"log"
	"maps"
	"net"
	"os"
	"testing"

	"github.com/yarnkit/yarnkit/auth"
	"github.com/yarnkit/yarnkit/hadoopfs"
	"github.com/yarnkit/yarnkit/internal/test/hadoop"
	"github.com/yarnkit/yarnkit/internal/test/real/programs"
	"github.com/yarnkit/yarnkit/yarnconf"
)

// roomPerNode is how many containers of 1 GB fit on a node.
const roomPerNode = 3

// kdc and kcm are set once the cluster has started.
var (
	kdc *hadoop.KDC
	kcm *hadoop.KCM
)

// shared has at once what vendors' clusters have: Kerberos with privacy for calls and for data,
// two ResourceManagers, two NameNodes, HTTPS under a private authority, logs aggregated as IFile,
// and tickets in a KCM server. Each of three hosts runs a NodeManager and a DataNode, and the first
// resolves its own name to 127.0.1.1. No setting of yarnkit's own is made.
var shared = hadoop.Share(hadoop.Options{
	Name:       "vendor",
	Hosts:      true,
	HA:         true,
	HDFS:       true,
	NameNodeHA: true,
	Nodes:      []hadoop.Node{{LoopbackName: true}, {}, {}},
	DataNodes:  []hadoop.Node{{Host: "node1.yarnkit.test"}, {Host: "node2.yarnkit.test"}, {Host: "node3.yarnkit.test"}},
	Settings: hadoop.Settings{
		"dfs.replication":                         "3",
		"dfs.encrypt.data.transfer.cipher.suites": "AES/CTR/NoPadding",
		"yarn.nodemanager.resource.memory-mb":     fmt.Sprint(roomPerNode * 1024),
		"yarn.log-aggregation-enable":             "true",
		"yarn.log-aggregation.file-formats":       "IFile,TFile",
		"yarn.log-aggregation.file-controller.IFile.class": "org.apache.hadoop.yarn.logaggregation.filecontroller.ifile." +
			"LogAggregationIndexedFileController",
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
	strict := hadoop.Settings{
		"hadoop.rpc.protection":           "privacy",
		"dfs.data.transfer.protection":    "privacy",
		"dfs.datanode.kerberos.principal": "hdfs/_HOST@" + hadoop.Realm,
	}
	maps.Copy(c.Settings, strict)
	for _, d := range c.Daemons() {
		maps.Copy(d.Settings, strict)
	}
	for _, nn := range c.NameNodes { // A node makes its log folder as it starts, before any test could allow that.
		nn.Settings["dfs.permissions.superusergroup"] = "daemons"
		nn.Settings["hadoop.user.group.static.mapping.overrides"] = "yarn=daemons"
	}
	if kcm, err = kdc.StartKCM(); err != nil {
		return err
	}
	return errors.Join(os.Setenv("KRB5_CONFIG", kcm.Config), os.Unsetenv("KRB5CCNAME"))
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

// alice returns a user who has run kinit and nothing else. The test's own clients are hers too.
func alice(t *testing.T) programs.User {
	t.Helper()
	c := shared.Cluster(t)
	kcm.Kinit(t, "alice")
	return programs.User{Cluster: c, Env: []string{"KRB5_CONFIG=" + kcm.Config}}
}
