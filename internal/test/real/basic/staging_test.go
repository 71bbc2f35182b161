//go:build hadoop

package basic

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"context"
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/yarnkit/yarnkit/appsubmit"
	"github.com/yarnkit/yarnkit/auth"
	"github.com/yarnkit/yarnkit/client"
	"github.com/yarnkit/yarnkit/hadoopfs"
	"github.com/yarnkit/yarnkit/yarn"
	"github.com/yarnkit/yarnkit/yarnconf"
)

// stager submits as a user who is not HDFS's superuser, and stages in a folder of its own.
type stager struct {
	*testing.T
	ctx  context.Context
	rm   *client.Client
	hdfs hadoopfs.FS
	root hadoopfs.FS // as the superuser
	dir  string      // open to everyone; staging is below it
}

func newStager(t *testing.T) *stager {
	conf, err := yarnconf.LoadDir(cluster(t).ConfDir)
	require.NoError(t, err)
	ctx, cancel := context.WithTimeout(context.Background(), 3*time.Minute)
	t.Cleanup(cancel)
	s := &stager{T: t, ctx: ctx, dir: "/staging-" + rand.Text()}
	conf = conf.With("yarnkit.staging-dir", s.dir+"/my apps 100%")

	carol := auth.New("carol")
	s.rm, err = client.New(conf, client.Options{Credentials: carol})
	require.NoError(t, err)
	s.hdfs, _, err = hadoopfs.Open(conf, "/", hadoopfs.Options{Credentials: carol})
	require.NoError(t, err)
	s.root, _, err = hadoopfs.Open(conf, "/", hadoopfs.Options{})
	require.NoError(t, err)
	require.NoError(t, s.root.MkdirAll(ctx, s.dir, 0o777))
	t.Cleanup(func() {
		assert.NoError(t, errors.Join(s.root.RemoveAll(ctx, s.dir), s.root.Close(), s.hdfs.Close(), s.rm.Close()))
	})
	return s
}

func (s *stager) submit(spec appsubmit.Spec) *appsubmit.App {
	s.Helper()
	spec.MaxAttempts = 1
	app, err := appsubmit.Submit(s.ctx, s.rm, spec)
	require.NoError(s, err)
	s.Cleanup(func() { assert.NoError(s, s.rm.Kill(s.ctx, app.ID(), "")) })
	return app
}

func (s *stager) staged() []hadoopfs.FileInfo {
	s.Helper()
	entries, err := s.hdfs.ReadDir(s.ctx, s.rm.Config().Get("yarnkit.staging-dir"))
	if !errors.Is(err, fs.ErrNotExist) {
		require.NoError(s, err)
	}
	return entries
}

func (s *stager) local(name, content string) string {
	path := filepath.Join(s.TempDir(), name)
	require.NoError(s, os.WriteFile(path, []byte(content), 0o600))
	return path
}

func (s *stager) remote(name, content string, perm fs.FileMode) string {
	require.NoError(s, s.hdfs.Create(s.ctx, s.dir+"/"+name, strings.NewReader(content), perm))
	return s.hdfs.URL(s.dir + "/" + name)
}

func packed(t *testing.T, content string) (zipped, tarred string) {
	files := fstest.MapFS{"inner.txt": {Data: []byte(content), Mode: 0o644}}
	var z, g bytes.Buffer
	zw, gw := zip.NewWriter(&z), gzip.NewWriter(&g)
	tw := tar.NewWriter(gw)
	require.NoError(t, errors.Join(zw.AddFS(files), zw.Close(), tw.AddFS(files), tw.Close(), gw.Close()))
	return z.String(), g.String()
}

func TestStagedFilesReachTheContainer(t *testing.T) {
	s := newStager(t)
	zipped, tarred := packed(t, "packed ")
	old := s.local("old.txt", "old ")
	require.NoError(t, os.Chtimes(old, time.Time{}, time.Unix(1e9, 123456789)))
	s.remote("short", "hostless ", 0o600)
	out := filepath.Join(t.TempDir(), "out")

	app := s.submit(appsubmit.Spec{
		Master: appsubmit.Master{
			Executable: s.local("my $cript", "#!/bin/bash\ncat \"${@:2}\" > \"$1\"; echo -n $HADOOP_USER_NAME >> \"$1\"\n"),
			Args: []string{out, "old.txt", "é 100% #1?'.txt", "a/b/same", "same", "empty", "z/inner.txt", "t (1).tgz/inner.txt",
				"in place %20 é.txt", "public/inner.txt", "short"},
		},
		Files: []appsubmit.File{
			{Path: old},
			{Path: s.local("é 100% #1?'.txt", "odd ")},
			{Path: s.local("same", "one "), Name: "a/b/same"},
			{Content: []byte("two "), Name: "same"},
			{Name: "empty"},
			{Path: s.local("a:$b.ZIP", zipped), Name: "z", Unpack: true},
			{Path: s.local("t (1).tgz", tarred), Unpack: true},
			{Path: s.remote("in place %20 é.txt", "remote ", 0o600), Visibility: yarn.VisibilityPrivate},
			{Path: s.remote("p.tar.gz", tarred, 0o644), Name: "public", Unpack: true, Visibility: yarn.VisibilityPublic},
			{Path: "hdfs://" + s.dir + "/short"},
		},
	})
	_, err := app.Wait(s.ctx)
	require.ErrorContains(t, err, "its ApplicationMaster exited without unregistering")

	got, err := os.ReadFile(out)
	require.NoError(t, err)
	assert.Equal(t, "old odd one two packed packed remote packed hostless carol", string(got))
	assert.Empty(t, s.staged(), "Wait cleans up")
	_, err = s.hdfs.Stat(s.ctx, s.dir+"/p.tar.gz")
	assert.NoError(t, err, "a file used in place stays")
}

func TestStagingIsPrivateAndIsCleanedByKillAndByTheNextSubmit(t *testing.T) {
	s := newStager(t)
	spec := appsubmit.Spec{Unmanaged: true, Files: []appsubmit.File{{Name: "a"}}}
	abandoned, running := s.submit(spec), s.submit(spec)

	require.Len(t, s.staged(), 2)
	assert.Equal(t, fs.ModeDir|0o700, s.staged()[0].Mode)
	assert.Equal(t, "carol", s.staged()[0].Owner)
	stranger, name, err := hadoopfs.Open(s.rm.Config(), running.Files()[0].URL, hadoopfs.Options{Credentials: auth.New("dave")})
	require.NoError(t, err)
	defer stranger.Close()
	_, err = stranger.Stat(s.ctx, name)
	require.ErrorIs(t, err, fs.ErrPermission)

	require.NoError(t, s.rm.Kill(s.ctx, abandoned.ID(), ""))
	next := s.submit(spec)
	require.Len(t, s.staged(), 2)
	assert.Equal(t, running.ID().String(), s.staged()[0].Name)

	require.NoError(t, next.Kill(s.ctx, ""))
	attached, err := appsubmit.Attach(s.ctx, s.rm, running.ID())
	require.NoError(t, err)
	require.NoError(t, attached.Kill(s.ctx, "enough"))
	assert.Empty(t, s.staged())
	_, err = running.Wait(s.ctx)
	assert.ErrorContains(t, err, "was killed")
	assert.ErrorContains(t, err, "enough")
}

func TestBadSubmissionsLeaveNothingBehind(t *testing.T) {
	s := newStager(t)
	master := appsubmit.Master{Executable: s.local("run", "#!/bin/sh\n")}
	with := func(file appsubmit.File) appsubmit.Spec {
		return appsubmit.Spec{Master: master, Files: []appsubmit.File{file}}
	}
	huge := master
	huge.Resource.MemoryMB = 1 << 20
	require.NoError(t, s.root.MkdirAll(s.ctx, s.dir+"/locked", 0o755))

	for fault, spec := range map[string]appsubmit.Spec{
		"nowhere":                     {Master: master, Queue: "nowhere"},
		"above the cluster's maximum": {Master: huge},
		"cannot stage in hdfs://":     {Master: master, StagingDir: s.dir + "/locked"},
		"gone.txt":                    with(appsubmit.File{Path: s.hdfs.URL(s.dir + "/gone.txt")}),
		"must be open to everyone":    with(appsubmit.File{Path: s.remote("mine", "x", 0o600), Visibility: yarn.VisibilityPublic}),
		"built for windows":           {Master: appsubmit.Master{Executable: s.remote("app.exe", "MZ\x90\x00", 0o700)}},
	} {
		_, err := appsubmit.Submit(s.ctx, s.rm, spec)
		t.Log(err)
		assert.ErrorContains(t, err, fault)
		assert.Empty(t, s.staged(), fault)
	}
}

func TestWaitExplainsAFailedApplicationMaster(t *testing.T) {
	s := newStager(t)
	missing := s.submit(appsubmit.Spec{Master: appsubmit.Master{Args: []string{"no-such-program"}}})
	crashing := s.submit(appsubmit.Spec{Master: appsubmit.Master{Script: "echo out of luck >&2; exit 3"}})

	_, err := missing.Wait(s.ctx)
	t.Log(err)
	assert.ErrorContains(t, err, "(exit code 127): the program was not found")
	assert.ErrorContains(t, err, "no-such-program")

	report, err := crashing.Wait(s.ctx)
	t.Logf("%q", report.Diagnostics)
	assert.EqualError(t, err, crashing.ID().String()+" failed: its ApplicationMaster failed (exit code 3): out of luck")
	assert.Empty(t, s.staged())
}
