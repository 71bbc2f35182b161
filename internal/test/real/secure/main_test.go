//go:build hadoop

package secure

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/yarnkit/yarnkit/auth"
	"github.com/yarnkit/yarnkit/client"
	"github.com/yarnkit/yarnkit/hadoopfs"
	"github.com/yarnkit/yarnkit/internal/test/hadoop"
	"github.com/yarnkit/yarnkit/yarnconf"
)

// kdc is set once the cluster has started.
var kdc *hadoop.KDC

// shared has Kerberos, HTTPS, two ResourceManagers, HDFS, log aggregation and one node.
//
// A test that kills or changes a daemon restores it before it ends.
var shared = hadoop.Share(hadoop.Options{
	Name:     "secure",
	HA:       true,
	HDFS:     true,
	Nodes:    []hadoop.Node{{Host: "localhost"}},
	Settings: hadoop.Settings{"yarn.log-aggregation-enable": "true"},
	// With log aggregation, an ended application's tokens are kept for as long as a silent node is.
	ResourceManager: hadoop.Extras{Settings: hadoop.Settings{
		"yarn.nm.liveness-monitor.expiry-interval-ms":                       "30000",
		"yarn.resourcemanager.delayed.delegation-token.removal-interval-ms": "500",
		// A connection that outlives a NameNode's restart fails the next renewal, and so the next submission.
		"ipc.client.connection.maxidletime": "500",
	}},
	Prepare: func(c *hadoop.Cluster) (err error) {
		if kdc, err = hadoop.Secure(c); err != nil {
			return err
		}
		// One daemon lacks privacy, and one ResourceManager picks a key of its own for each connection.
		c.DataNode.Settings["hadoop.rpc.protection"] = "authentication"
		c.ResourceManagers[1].Flags = append(c.ResourceManagers[1].Flags, "-Dsun.security.krb5.acceptor.subkey=true")
		// The node makes its log folder as it starts, before any test could allow that.
		c.NameNode.Settings["dfs.permissions.superusergroup"] = "daemons"
		c.NameNode.Settings["hadoop.user.group.static.mapping.overrides"] = "yarn=daemons"
		return os.Setenv("KRB5_CONFIG", kdc.Config)
	},
	Setup: makeHomes,
})

func TestMain(m *testing.M) { os.Exit(shared.Run(m)) }

func cluster(t testing.TB) *hadoop.Cluster {
	t.Helper()
	return shared.Cluster(t)
}

// patiently returns a context with room for a busy machine, so that a hang fails one test and not the whole run.
func patiently(t testing.TB) context.Context {
	ctx, cancel := context.WithTimeout(t.Context(), 3*time.Minute)
	t.Cleanup(cancel)
	return ctx
}

// makeHomes lets each user make a home folder.
func makeHomes(c *hadoop.Cluster) error {
	conf, confErr := yarnconf.LoadDir(c.ConfDir)
	superuser, loginErr := auth.FromKeytab("", kdc.Keytab("hdfs/localhost"))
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

// config returns the configuration of a client, which asks for privacy.
func config(t testing.TB) *yarnconf.Config {
	t.Helper()
	conf, err := yarnconf.LoadDir(cluster(t).ConfDir)
	require.NoError(t, err)
	return conf
}

// login returns the credentials of one of [hadoop.KDC]'s principals, named without its realm.
func login(t testing.TB, name string) *auth.Credentials {
	t.Helper()
	cluster(t)
	credentials, err := auth.FromKeytab("", kdc.Keytab(name))
	require.NoError(t, err)
	return credentials
}

// kinit returns the path of a new ticket cache.
func kinit(t testing.TB, principal string) string {
	t.Helper()
	cluster(t)
	cache := filepath.Join(t.TempDir(), "krb5cc")
	kdc.Kinit(t, principal, cache)
	return cache
}

func connect(t testing.TB, conf *yarnconf.Config, options client.Options) *client.Client {
	t.Helper()
	rm, err := client.New(conf, options)
	require.NoError(t, err)
	t.Cleanup(func() { rm.Close() })
	return rm
}

func openHDFS(t testing.TB, credentials *auth.Credentials) hadoopfs.FS {
	t.Helper()
	fsys, _, err := hadoopfs.Open(config(t), "/", hadoopfs.Options{Credentials: credentials})
	require.NoError(t, err)
	t.Cleanup(func() { fsys.Close() })
	return fsys
}
