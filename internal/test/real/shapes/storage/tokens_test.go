//go:build hadoop

package storage

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/yarnkit/yarnkit/auth"
	"github.com/yarnkit/yarnkit/internal/test/hadoop"
	"github.com/yarnkit/yarnkit/internal/test/real/sample"
	"github.com/yarnkit/yarnkit/yarnconf"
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
	second, secondSettings, secondProcess := startSecondNameNode(t, c)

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

	submit := func(t *testing.T, changes hadoop.Settings, args ...string) *sample.Run {
		maps.Copy(changes, secondSettings)
		return sample.StartWith(t, c, []string{"KRB5CCNAME=" + cache, "HADOOP_CONF_DIR=" + c.ConfDirWith(t, changes)}, append(args, "-num_containers", "1")...)
	}
	t.Run("viewfs gives containers one for each name service", func(t *testing.T) {
		withSecond, err := yarnconf.LoadDir(c.ConfDirWith(t, secondSettings))
		require.NoError(t, err)
		admin := open(t, withSecond, second, login("hdfs/localhost"))
		awaitService(t, admin)
		require.NoError(t, admin.MkdirAll(patiently(t), "/shared", 0o777))
		run := submit(t, hadoop.Settings{
			"fs.defaultFS":                        "viewfs://c",
			"fs.viewfs.mounttable.c.link./user":   first + "/user",
			"fs.viewfs.mounttable.c.link./second": second + "/shared",
		}, "-shell_command", c.Build(t, "cmd/yarnkit")+" fs mkdir /second/made /user/alice/made && echo done")
		assert.Equal(t, []string{"done"}, run.Succeed())
		assert.NotContains(t, run.Stderr(), "delegation token")
		made, err := admin.Stat(patiently(t), "/shared/made")
		assert.NoError(t, err)
		assert.Equal(t, "alice", made.Owner)
	})

	require.NoError(t, secondProcess.Kill())
	t.Run("a log file system that is down is a warning", func(t *testing.T) {
		run := submit(t, hadoop.Settings{"yarn.nodemanager.remote-app-log-dir": second + "/logs"}, "-shell_command", "echo done")
		assert.Equal(t, []string{"done"}, run.Succeed())
		assert.Regexp(t, "submitting without a delegation token.*"+second, run.Stderr())
		t.Log(run.Stderr())
	})
}

// startSecondNameNode returns at once, with its URL and the settings that describe it.
func startSecondNameNode(t *testing.T, c *hadoop.Cluster) (string, hadoop.Settings, *os.Process) {
	rpc, web := hadoop.FreeAddress(c.Host), hadoop.FreeAddress(c.Host)
	own := []string{"-Dfs.defaultFS=hdfs://" + rpc, "-Ddfs.namenode.https-address=" + web, "-Dhadoop.tmp.dir=" + filepath.Join(c.Dir, "second")}
	nameNode := func(args ...string) hadoop.Program {
		program := c.Java(c.NameNode.Class, slices.Concat(own, args)...)
		program.ConfDir = c.NameNode.ConfDir()
		return program
	}
	nameNode("-format", "-force").Run(t)
	settings := hadoop.Settings{"dfs.nameservices": "second", "dfs.namenode.rpc-address.second": rpc, "dfs.namenode.https-address.second": web}
	return "hdfs://" + rpc, settings, spawn(t, c, nameNode()).Process
}
