//go:build hadoop

package storage

import (
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/user"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"github.com/yarnkit/yarnkit/auth"
	"github.com/yarnkit/yarnkit/hadoopfs"
	"github.com/yarnkit/yarnkit/internal/test/conformance/filesystem"
	"github.com/yarnkit/yarnkit/internal/test/hadoop"
	"github.com/yarnkit/yarnkit/internal/test/real/programs"
)

const webURL = "webhdfs://" + hadoop.NameService

func webHDFS(t *testing.T, c *hadoop.Cluster, gatewayURL string) {
	conf := config(t, c)
	fsys := open(t, conf, webURL, nil)
	require.NoError(t, fsys.MkdirAll(patiently(t), "/open", 0o777))

	t.Run("contract", func(t *testing.T) {
		t.Parallel()
		filesystem.Check(t, fsys, "/contract")
	})
	t.Run("contract through HttpFS", func(t *testing.T) {
		t.Parallel()
		gateway := open(t, conf, gatewayURL, nil)
		awaitService(t, gateway)
		filesystem.Check(t, gateway, "/gateway")
	})
	t.Run("user names", func(t *testing.T) {
		t.Parallel()
		for i, user := range []string{"ada lovelace", "zoë", `CORP\bob`, "a+b", "machine$"} {
			name, theirs := fmt.Sprint("/open/", i), open(t, conf, webURL, auth.New(user))
			assert.NoError(t, theirs.Create(patiently(t), name, strings.NewReader("x"), 0o600))
			info, err := fsys.Stat(patiently(t), name)
			_, readErr := read(patiently(t), theirs, name)
			assert.NoError(t, errors.Join(err, readErr))
			assert.Equal(t, user, info.Owner)
		}
		_, err := open(t, conf, webURL, auth.New("700123")).Stat(patiently(t), "/")
		assert.ErrorContains(t, err, "dfs.webhdfs.user.provider.user.pattern")
	})
	for _, origin := range []string{webURL, "hdfs://" + hadoop.NameService} {
		scheme, _, _ := strings.Cut(origin, ":")
		t.Run("command line on "+scheme, func(t *testing.T) {
			t.Parallel()
			commandLine(t, c, fsys, origin)
		})
	}
}

// webHDFSFaults ends with a DataNode dead and a NameNode frozen.
func webHDFSFaults(t *testing.T, c *hadoop.Cluster) {
	fsys, content := open(t, config(t, c), webURL, nil), make([]byte, 40<<20)
	rand.Read(content)
	require.NoError(t, fsys.Create(patiently(t), "/large", bytes.NewReader(content), 0o644))
	t.Run("splits", func(t *testing.T) {
		splits, err := hadoopfs.Splits(patiently(t), fsys, "/large", 0)
		require.NoError(t, err)
		hosts := []string{c.Host, c.Host}
		assert.Equal(t, []hadoopfs.Split{
			{Name: "/large", Length: 16 << 20, Hosts: hosts},
			{Name: "/large", Offset: 16 << 20, Length: 16 << 20, Hosts: hosts},
			{Name: "/large", Offset: 32 << 20, Length: 8 << 20, Hosts: hosts},
		}, splits)
	})
	t.Run("dead DataNode", func(t *testing.T) { deadDataNode(t, c, content) })
	t.Run("frozen NameNode", func(t *testing.T) {
		c.NameNodes[0].Freeze(t)
		c.ActivateNameNode(t, c.NameNodes[1])
		info, err := fsys.Stat(patiently(t), "/large")
		require.NoError(t, err)
		assert.EqualValues(t, len(content), info.Size)
	})
}

func superuser(t *testing.T) string {
	current, err := user.Current()
	require.NoError(t, err)
	return current.Username
}

// commandLine meets a quota, a permission, and the remains of a killed writer.
func commandLine(t *testing.T, c *hadoop.Cluster, admin hadoopfs.FS, origin string) {
	dir := "/open/" + rand.Text()
	ada := programs.User{Cluster: c, Env: []string{"HADOOP_USER_NAME=ada"}}
	local := filepath.Join(t.TempDir(), "file")
	require.NoError(t, os.WriteFile(local, make([]byte, 3<<20), 0o644))
	ada.Yarnkit(t, "fs", "mkdir", origin+dir+"/full")
	ada.Yarnkit(t, "fs", "put", local, origin+dir)

	writer := c.Command(t, c.Build(t, "cmd/yarnkit"), "fs", "put", "-", origin+dir+"/killed")
	input, err := writer.StdinPipe()
	require.NoError(t, errors.Join(err, writer.Start()))
	_, err = input.Write(make([]byte, 20<<20))
	require.NoError(t, errors.Join(err, writer.Process.Kill()))
	require.Error(t, writer.Wait())
	entries, err := admin.ReadDir(patiently(t), dir)
	require.NoError(t, err)
	assert.Len(t, entries, 2)
	assert.Regexp(t, dir+`/\.\w+\.tmp`, c.Java("org.apache.hadoop.fs.FsShell", "-ls", dir).Run(t), "what Java lists")
	_, err = c.DFSAdmin("-setSpaceQuota", "1m", dir+"/full")
	require.NoError(t, err)

	for target, want := range map[string][]string{
		dir + "/full": {dir + "/full/file", "ada", "quota = 1048576"},
		"/":           {"/file", "user=ada", "drwxr-xr-x"},
	} {
		out, err := ada.Command(t, "cmd/yarnkit", "fs", "put", local, origin+target).CombinedOutput()
		assert.Error(t, err)
		t.Logf("%s", out)
		for _, part := range want {
			assert.Contains(t, string(out), part)
		}
	}
	assert.Len(t, ada.Yarnkit(t, "fs", "cat", origin+dir+"/f[i]*"), 3<<20)
	ada.Yarnkit(t, "fs", "mv", origin+dir+"/file", origin+dir+"/moved/")
	assert.Regexp(t, `^-rw-r--r-- +ada +3145728 .* `+origin+dir+"/moved/file\n$", ada.Yarnkit(t, "fs", "ls", origin+dir+"/moved"))
	ada.Yarnkit(t, "fs", "rm", "-r", origin+dir)
}

// deadDataNode kills the DataNode that is serving a read. The NameNode goes on offering it.
func deadDataNode(t *testing.T, c *hadoop.Cluster, content []byte) {
	ctx, conf := patiently(t), config(t, c)
	var serving atomic.Pointer[hadoop.Daemon]
	fsys, _, err := hadoopfs.Open(conf, webURL, hadoopfs.Options{Dial: func(ctx context.Context, network, address string) (net.Conn, error) {
		for _, node := range c.DataNodes {
			if node.WebAddress == address {
				serving.Store(node)
			}
		}
		return dialLoopback(ctx, network, address)
	}})
	require.NoError(t, err)
	defer fsys.Close()
	stream, err := fsys.Open(ctx, "/large", 0, -1)
	require.NoError(t, err)
	defer stream.Close()
	start := make([]byte, 1<<20)
	_, err = io.ReadFull(stream, start)
	require.NoError(t, err)
	victim := serving.Load()
	victim.Kill(t)
	rest, err := io.ReadAll(stream)
	assert.NoError(t, err)
	assert.True(t, bytes.Equal(content, append(start, rest...)), "the content came back changed")
	assert.NotSame(t, victim, serving.Load(), "the read was over before the DataNode died")

	// Each client is new, so each meets the dead DataNode for itself. Its content cannot seek.
	var group errgroup.Group
	group.SetLimit(8)
	for i := range 40 {
		fresh, name := open(t, conf, webURL, nil), fmt.Sprint("/after/", i)
		group.Go(func() error {
			if err := fresh.Create(ctx, name, io.MultiReader(strings.NewReader(name)), 0o600); err != nil {
				return err
			}
			got, err := read(ctx, fresh, name)
			assert.Equal(t, name, string(got))
			return err
		})
	}
	assert.NoError(t, group.Wait())
	for range 40 {
		part, err := hadoopfs.NewReader(ctx, open(t, conf, webURL, nil), "/large")
		require.NoError(t, err)
		_, err = part.ReadAt(start[:100], 0)
		assert.NoError(t, err)
	}
}
