//go:build hadoop

package storage

import (
	"bytes"
	"crypto/rand"
	"fmt"
	"io"
	"io/fs"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"
	"testing/iotest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"github.com/yarnkit/yarnkit/hadoopfs"
	_ "github.com/yarnkit/yarnkit/hadoopfs/s3"
	"github.com/yarnkit/yarnkit/internal/test/conformance/filesystem"
	"github.com/yarnkit/yarnkit/internal/test/hadoop"
	"github.com/yarnkit/yarnkit/yarn"
	"github.com/yarnkit/yarnkit/yarnconf"
)

func TestS3(t *testing.T) {
	var server *exec.Cmd
	dir := t.TempDir()
	settings, err := hadoop.ServeS3(dir, "bucket", func(cmd *exec.Cmd) error {
		server, cmd.SysProcAttr = cmd, &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
		return cmd.Start()
	})
	require.NoError(t, err)
	stop := sync.OnceFunc(func() { _, _ = server.Process.Kill(), server.Wait() })
	t.Cleanup(stop)
	conf := yarnconf.New(settings)
	fsys := open(t, conf, "s3a://bucket", nil)

	t.Run("contract", func(t *testing.T) { filesystem.Check(t, fsys, "/contract") })
	t.Run("contract behind viewfs", func(t *testing.T) {
		filesystem.Check(t, open(t, conf.With("fs.viewfs.mounttable.c.link./cloud", "s3://bucket/linked"), "viewfs://c", nil), "/cloud/root")
	})
	t.Run("uploads in parts", func(t *testing.T) {
		ctx, content := patiently(t), make([]byte, 24<<20+1)
		rand.Read(content)
		for _, size := range []int{8<<20 - 1, 8 << 20, len(content)} {
			require.NoError(t, fsys.Create(ctx, "/large", bytes.NewReader(content[:size]), 0))
			got, err := read(ctx, fsys, "/large")
			require.NoError(t, err)
			assert.True(t, bytes.Equal(content[:size], got), "%d bytes came back changed", size)
		}
		cut := io.MultiReader(bytes.NewReader(content[:17<<20]), iotest.ErrReader(io.ErrUnexpectedEOF))
		assert.ErrorIs(t, fsys.Create(ctx, "/cut", cut, 0), io.ErrUnexpectedEOF)
		_, err := fsys.Stat(ctx, "/cut")
		assert.ErrorIs(t, err, fs.ErrNotExist)
		parts, err := filepath.Glob(dir + "/data/.minio.sys/multipart/*/*")
		require.NoError(t, err)
		assert.Empty(t, parts)
	})
	t.Run("a folder of several pages", func(t *testing.T) {
		var group errgroup.Group
		group.SetLimit(8)
		ctx := patiently(t)
		for i := range 1100 {
			group.Go(func() error { return fsys.Create(ctx, fmt.Sprint("/pages/many/", i), strings.NewReader(""), 0) })
		}
		require.NoError(t, group.Wait())
		entries, err := fsys.ReadDir(ctx, "/pages/many")
		require.NoError(t, err)
		assert.Len(t, entries, 1100)
		require.NoError(t, fsys.RemoveAll(ctx, "/pages/many"))
		entries, err = fsys.ReadDir(ctx, "/pages")
		assert.NoError(t, err, "a folder outlives its last object")
		assert.Empty(t, entries)
	})
	t.Run("variables alone", func(t *testing.T) {
		t.Setenv("AWS_ENDPOINT_URL", "http://"+settings["fs.s3a.endpoint"])
		t.Setenv("AWS_ACCESS_KEY_ID", hadoop.S3AccessKey)
		t.Setenv("AWS_SECRET_ACCESS_KEY", hadoop.S3SecretKey)
		_, err := open(t, yarnconf.New(nil), "s3://bucket", nil).Stat(patiently(t), "/large")
		assert.NoError(t, err)
	})
	t.Run("an assumed role", func(t *testing.T) {
		assuming := conf.With("fs.s3a.aws.credentials.provider", "org.apache.hadoop.fs.s3a.auth.AssumedRoleCredentialProvider").
			With("fs.s3a.assumed.role.arn", "arn:aws:iam::000000000000:role/reader").
			With("fs.s3a.assumed.role.sts.endpoint", settings["fs.s3a.endpoint"]).
			With("fs.s3a.assumed.role.policy", `{"Version":"2012-10-17","Statement":[{"Effect":"Allow","Action":["s3:GetObject"],"Resource":["arn:aws:s3:::*"]}]}`)
		reader := open(t, assuming, "s3a://bucket", nil)
		_, err := reader.Stat(patiently(t), "/large")
		assert.NoError(t, err)
		assert.ErrorIs(t, reader.Create(patiently(t), "/new", strings.NewReader(""), 0), fs.ErrPermission)
	})
	t.Run("bad days", func(t *testing.T) {
		_, err := open(t, conf.With("fs.s3a.bucket.bucket.secret.key", "mistyped"), "s3a://bucket", nil).Stat(patiently(t), "/large")
		assert.ErrorIs(t, err, fs.ErrPermission)
		assert.ErrorContains(t, err, "SignatureDoesNotMatch")
		_, err = open(t, conf, "s3a://missing", nil).Stat(patiently(t), "/a")
		assert.ErrorContains(t, err, "NoSuchBucket")

		stream, err := fsys.Open(patiently(t), "/large", 0, -1)
		require.NoError(t, err)
		defer stream.Close()
		stop()
		_, err = io.ReadAll(stream)
		assert.ErrorIs(t, err, yarn.ErrUnreachable)
		_, err = hadoopfs.Glob(patiently(t), fsys, "/*")
		assert.ErrorIs(t, err, yarn.ErrUnreachable)
	})
}
