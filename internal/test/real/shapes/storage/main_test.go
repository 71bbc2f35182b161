//go:build hadoop

// Package storage tests the file systems that need a cluster of their own shape: WebHDFS with
// faults, HttpFS, viewfs and S3. It needs the program "minio" on the PATH.
package storage

import (
	"context"
	"errors"
	"io"
	"maps"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/yarnkit/yarnkit/auth"
	"github.com/yarnkit/yarnkit/hadoopfs"
	"github.com/yarnkit/yarnkit/internal/test/hadoop"
	"github.com/yarnkit/yarnkit/yarnconf"
)

// TestWithoutKerberos has two NameNodes, two DataNodes, HttpFS, and a node that aggregates
// logs to S3 and knows no mount table.
func TestWithoutKerberos(t *testing.T) {
	s3a, err := hadoop.S3AJars()
	require.NoError(t, err)
	c := hadoop.Start(t, hadoop.Options{
		Name: "storage", HDFS: true, NameNodeHA: true, DataNodes: []hadoop.Node{{}, {}},
		Nodes: []hadoop.Node{{Extras: hadoop.Extras{Jars: s3a}}},
		Settings: hadoop.Settings{
			"dfs.replication": "2", "dfs.blocksize": "16m",
			"dfs.webhdfs.user.provider.user.pattern":      "^[^0-9].*$",
			"hadoop.proxyuser." + superuser(t) + ".hosts": "*",
			"hadoop.proxyuser." + superuser(t) + ".users": "*",
			"yarn.log-aggregation-enable":                 "true",
			"yarn.nodemanager.remote-app-log-dir":         "s3a://bucket/logs",
		},
		Prepare: func(c *hadoop.Cluster) error {
			c.Env = append(c.Env, "AWS_EC2_METADATA_DISABLED=true")
			settings, err := hadoop.ServeS3(filepath.Join(c.Dir, "s3"), "bucket", c.Spawn)
			maps.Copy(c.Settings, settings)
			return err
		},
	})
	gateway, err := hadoop.StartHTTPFS(c)
	require.NoError(t, err)
	t.Run("healthy", func(t *testing.T) {
		staging(t, c)
		webHDFS(t, c, "webhdfs://"+gateway.Address)
	})
	webHDFSFaults(t, c)
}

// patiently returns a context with room for a busy machine, so that a hang fails one test and not the whole run.
func patiently(t *testing.T) context.Context {
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
	t.Cleanup(cancel)
	return ctx
}

func config(t *testing.T, c *hadoop.Cluster) *yarnconf.Config {
	t.Helper()
	conf, err := yarnconf.LoadDir(c.ConfDir)
	require.NoError(t, err)
	return conf
}

// dialLoopback keeps a wrong default from reaching any other machine.
func dialLoopback(ctx context.Context, network, address string) (net.Conn, error) {
	if host, _, _ := net.SplitHostPort(address); host != "localhost" && !net.ParseIP(host).IsLoopback() {
		return nil, errors.New("the test does not dial " + address)
	}
	return new(net.Dialer).DialContext(ctx, network, address)
}

func open(t *testing.T, conf *yarnconf.Config, location string, credentials *auth.Credentials) hadoopfs.FS {
	t.Helper()
	fsys, _, err := hadoopfs.Open(conf, location, hadoopfs.Options{Credentials: credentials, Dial: dialLoopback})
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, fsys.Close()) })
	return fsys
}

func read(ctx context.Context, fsys hadoopfs.FS, name string) ([]byte, error) {
	content, err := fsys.Open(ctx, name, 0, -1)
	if err != nil {
		return nil, err
	}
	defer content.Close()
	return io.ReadAll(content)
}

// spawn starts a further daemon that ends with the cluster, and logs its output if the test fails.
func spawn(t *testing.T, c *hadoop.Cluster, program hadoop.Program) *exec.Cmd {
	t.Helper()
	cmd, err := program.Command(context.Background())
	require.NoError(t, err)
	log, err := os.Create(filepath.Join(t.TempDir(), "log"))
	require.NoError(t, err)
	defer log.Close()
	cmd.Stdout, cmd.Stderr = log, log
	require.NoError(t, c.Spawn(cmd))
	t.Cleanup(func() {
		if text, _ := os.ReadFile(log.Name()); t.Failed() {
			t.Logf("%s printed:\n%s", program.Class, text[max(0, len(text)-6000):])
		}
	})
	return cmd
}

// awaitService waits until the root of a file system can be examined.
func awaitService(t *testing.T, fsys hadoopfs.FS) {
	t.Helper()
	require.EventuallyWithT(t, func(c *assert.CollectT) {
		_, err := fsys.Stat(t.Context(), "/")
		assert.NoError(c, err)
	}, 90*time.Second, 200*time.Millisecond)
}
