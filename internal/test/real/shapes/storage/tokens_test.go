//go:build hadoop

package storage

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/yarnkit/yarnkit/appsubmit"
	"github.com/yarnkit/yarnkit/auth"
	"github.com/yarnkit/yarnkit/client"
	"github.com/yarnkit/yarnkit/internal/test/hadoop"
	"github.com/yarnkit/yarnkit/internal/test/real/sample"
)

// TestTokens has Kerberos, and a second NameNode that has no DataNode.
func TestTokens(t *testing.T) {
	var kdc *hadoop.KDC
	c := hadoop.Start(t, hadoop.Options{
		Name: "tokens", HDFS: true, Nodes: []hadoop.Node{{Host: "localhost"}},
		Prepare: func(c *hadoop.Cluster) (err error) {
			kdc, err = hadoop.Secure(c)
			return err
		},
	})
	t.Setenv("KRB5_CONFIG", kdc.Config)
	cache := filepath.Join(t.TempDir(), "krb5cc")
	kdc.Kinit(t, "alice", cache)
	t.Setenv("KRB5CCNAME", cache)
	login := func(name string) *auth.Credentials {
		credentials, err := auth.FromKeytab("", kdc.Keytab(name))
		require.NoError(t, err)
		return credentials
	}
	conf, first := config(t, c), c.Settings["fs.defaultFS"]
	require.NoError(t, open(t, conf, "/", login("hdfs/localhost")).MkdirAll(patiently(t), "/user", 0o777))
	second, secondProcess := startSecondNameNode(t, c)

	t.Run("WebHDFS leaves none behind", func(t *testing.T) {
		count := func(line string) int { return strings.Count(c.NameNode.Log(), line) }
		issued, cancelled := count("Creating password for identifier"), count("Token cancellation requested")
		fsys := open(t, conf, "swebhdfs://localhost"+strings.TrimPrefix(c.NameNode.WebAddress, c.Host), login("alice"))
		for i := range 5 {
			name := fmt.Sprint("/user/alice/", i)
			require.NoError(t, fsys.Create(patiently(t), name, strings.NewReader(name), 0o600))
			got, err := read(patiently(t), fsys, name)
			require.NoError(t, err)
			assert.Equal(t, name, string(got))
		}
		require.NoError(t, fsys.Close())
		assert.Equal(t, issued+1, count("Creating password for identifier"))
		assert.Equal(t, cancelled+1, count("Token cancellation requested"))
	})

	t.Run("viewfs gives containers one for each name service", func(t *testing.T) {
		view := conf.With("fs.defaultFS", "viewfs://c").
			With("fs.viewfs.mounttable.c.link./user", first+"/user").With("fs.viewfs.mounttable.c.link./second", second+"/shared")
		admin := open(t, conf, second, login("hdfs/localhost"))
		awaitService(t, admin)
		require.NoError(t, admin.MkdirAll(patiently(t), "/shared", 0o777))
		rm, err := client.New(view, client.Options{Credentials: login("alice")})
		require.NoError(t, err)
		defer rm.Close()
		// The node has no mount table, and the container has no ticket.
		app, err := appsubmit.Submit(patiently(t), rm, appsubmit.Spec{MaxAttempts: 1, Master: appsubmit.Master{
			Executable: c.Build(t, "cmd/yarnkit"), Script: "./yarnkit fs mkdir /second/made made && exit 42",
		}})
		require.NoError(t, err)
		_, err = app.Wait(patiently(t))
		assert.ErrorContains(t, err, "42")
		for _, made := range []string{"/second/made", "/user/alice/made"} {
			info, err := open(t, view, "/", login("alice")).Stat(patiently(t), made)
			assert.NoError(t, err)
			assert.Equal(t, "alice", info.Owner)
		}
	})

	require.NoError(t, secondProcess.Kill())
	t.Run("a log file system that is down is a warning", func(t *testing.T) {
		confDir := c.ConfDirWith(t, hadoop.Settings{"yarn.nodemanager.remote-app-log-dir": second + "/logs"})
		run := sample.StartWith(t, c, []string{"KRB5CCNAME=" + cache, "HADOOP_CONF_DIR=" + confDir}, "-num_containers", "1", "-shell_command", "echo done")
		assert.Equal(t, []string{"done"}, run.Succeed())
		assert.Regexp(t, "submitting without a delegation token.*"+second, run.Stderr())
		assert.Equal(t, 1, strings.Count(run.Stderr(), "submitting without"))
	})
}

// startSecondNameNode returns at once, with its URL.
func startSecondNameNode(t *testing.T, c *hadoop.Cluster) (string, *os.Process) {
	rpc, web := hadoop.FreeAddress(c.Host), hadoop.FreeAddress(c.Host)
	own := []string{"-Dfs.defaultFS=hdfs://" + rpc, "-Ddfs.namenode.https-address=" + web, "-Dhadoop.tmp.dir=" + filepath.Join(c.Dir, "second")}
	nameNode := func(args ...string) hadoop.Program {
		program := c.Java(c.NameNode.Class, slices.Concat(own, args)...)
		program.ConfDir = c.NameNode.ConfDir()
		return program
	}
	nameNode("-format", "-force").Run(t)
	return "hdfs://" + rpc, spawn(t, c, nameNode()).Process
}
