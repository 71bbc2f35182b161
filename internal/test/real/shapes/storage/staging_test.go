//go:build hadoop

package storage

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/yarnkit/yarnkit/appsubmit"
	"github.com/yarnkit/yarnkit/client"
	"github.com/yarnkit/yarnkit/hadoopfs"
	"github.com/yarnkit/yarnkit/internal/test/hadoop"
	"github.com/yarnkit/yarnkit/internal/test/real/programs"
	"github.com/yarnkit/yarnkit/yarn"
)

func staging(t *testing.T, c *hadoop.Cluster) {
	hdfs, conf := c.Settings["fs.defaultFS"], config(t, c)

	t.Run("files and logs on S3", func(t *testing.T) {
		t.Parallel()
		ctx, bucket := patiently(t), open(t, conf, "s3a://bucket", nil)
		require.NoError(t, bucket.Create(ctx, "/data/in put.txt", strings.NewReader("from the bucket\n"), 0))
		rm, err := client.New(conf, client.Options{Dial: dialLoopback})
		require.NoError(t, err)
		defer rm.Close()
		app, err := appsubmit.Submit(ctx, rm, appsubmit.Spec{
			StagingDir: "s3a://bucket/staging", MaxAttempts: 1,
			Master: appsubmit.Master{Script: "cat ./*.txt; exit 1"},
			Files: []appsubmit.File{
				{Path: "s3a://bucket/data/in put.txt", Visibility: yarn.VisibilityPublic},
				{Name: "uploaded.txt", Content: []byte("and staged\n"), Cached: true},
			},
		})
		require.NoError(t, err)
		manifest, err := read(ctx, bucket, "/staging/"+app.ID().String()+"/yarnkit-manifest.json")
		require.NoError(t, err)
		assert.Contains(t, string(manifest), "fs.s3a.endpoint")
		assert.NotContains(t, string(manifest), hadoop.S3SecretKey)
		assert.NotContains(t, string(manifest), hadoop.S3AccessKey)
		_, err = app.Wait(ctx)
		t.Log(err)
		_, err = bucket.Stat(ctx, "/staging/"+app.ID().String())
		assert.ErrorIs(t, err, os.ErrNotExist)

		require.Eventually(t, func() bool {
			report, err := rm.Application(ctx, app.ID())
			return err == nil && report.LogStatus == yarn.LogsSucceeded
		}, time.Minute, 200*time.Millisecond)
		stored, err := hadoopfs.Glob(ctx, bucket, "/logs/*/*/*/"+app.ID().String()+"/*")
		require.NoError(t, err)
		assert.Len(t, stored, 1)
		assert.Contains(t, programs.User{Cluster: c}.Yarnkit(t, "logs", app.ID().String()), "from the bucket\nand staged\n")
	})

	for name, test := range map[string]struct {
		settings hadoop.Settings
		// input is as the user types it, and homes is where staging is then stored.
		input, stored, homes string
	}{
		"S3":                        {hadoop.Settings{"fs.defaultFS": "s3a://bucket"}, "s3a:/words", "s3a://bucket/words", "s3a://bucket/user"},
		"a NameNode's bare address": {hadoop.Settings{"fs.defaultFS": c.NameNode.Address}, "hdfs:/words", hdfs + "/words", hdfs + "/user"},
		"viewfs": {hadoop.Settings{
			"fs.defaultFS":                       "viewfs://c",
			"fs.viewfs.mounttable.c.link./user":  hdfs + "/homes",
			"fs.viewfs.mounttable.c.link./input": hdfs + "/linked",
		}, "viewfs:/input/words", hdfs + "/linked/words", hdfs + "/homes"},
	} {
		t.Run("a pool where the default file system is "+name, func(t *testing.T) {
			t.Parallel()
			confDir, local := c.ConfDirWith(t, test.settings), filepath.Join(t.TempDir(), "file")
			user := programs.User{Cluster: c, Env: []string{"HADOOP_CONF_DIR=" + confDir}}
			require.NoError(t, os.WriteFile(local, []byte("one two two"), 0o600))
			user.Yarnkit(t, "fs", "put", local, test.stored+"/")
			assert.ElementsMatch(t, []string{"one\t1\n", "two\t2\n"}, slices.Collect(strings.Lines(user.Run(t, "examples/wordcount", test.input))))
			assert.NotContains(t, user.Yarnkit(t, "fs", "ls", test.homes+"/"+superuser(t)+"/.yarnkit-staging"), "application_")

			control := c.Java("org.apache.hadoop.fs.FsShell", "-cat", test.input+"/file")
			control.ConfDir = confDir
			if name != "S3" { // There the NodeManager is the control, and only it has the jars.
				assert.Equal(t, "one two two", control.Run(t))
			}
		})
	}
}
