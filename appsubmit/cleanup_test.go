package appsubmit_test

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/yarnkit/yarnkit/appsubmit"
	"github.com/yarnkit/yarnkit/auth"
	"github.com/yarnkit/yarnkit/client"
	"github.com/yarnkit/yarnkit/hadoopfs"
	"github.com/yarnkit/yarnkit/yarn"
	"github.com/yarnkit/yarnkit/yarntest"
)

// owned is a file system on which all is ada's, but for the entries named in others.
type owned struct {
	hadoopfs.FS
	others map[string]string
}

func (o owned) Stat(ctx context.Context, name string) (hadoopfs.FileInfo, error) {
	info, err := o.FS.Stat(ctx, name)
	info.Owner = "ada"
	return info, err
}

func (o owned) ReadDir(ctx context.Context, name string) ([]hadoopfs.FileInfo, error) {
	entries, err := o.FS.ReadDir(ctx, name)
	for i, entry := range entries {
		entries[i].Owner = cmp.Or(o.others[entry.Name], "ada")
	}
	return entries, err
}

func TestTheSweepLeavesAFolderThatAnotherUserOwns(t *testing.T) {
	r := newRig(t, yarntest.Options{Run: idle})
	own, bobs := r.submit(withFiles()).ID(), r.submit(withFiles()).ID()
	require.NoError(t, r.rm.Kill(t.Context(), own, ""))
	require.NoError(t, r.rm.Kill(t.Context(), bobs, ""))

	spec := withFiles()
	spec.FileSystem, spec.StagingDir = owned{hadoopfs.Local(), map[string]string{bobs.String(): "bob"}}, r.staging
	next := r.submit(spec).ID()
	assert.ElementsMatch(t, []string{bobs.String(), next.String()}, r.staged())
}

func TestWhereFoldersHaveNoOwnersTheSweepGoesByTheApplicationsUser(t *testing.T) {
	r := newRig(t, yarntest.Options{Run: idle})
	bob, err := client.New(r.Config(), client.Options{Credentials: auth.New("bob"), Dial: r.Dial})
	require.NoError(t, err)
	defer bob.Close()
	bobs, err := appsubmit.Submit(t.Context(), bob, withFiles())
	require.NoError(t, err)
	require.NoError(t, bob.Kill(t.Context(), bobs.ID(), ""))

	next := r.submit(withFiles()).ID()
	assert.ElementsMatch(t, []string{bobs.ID().String(), next.String()}, r.staged())
}

func TestTheSweepSparesAnUnknownApplicationWhileItsAttemptsCannotBeListed(t *testing.T) {
	r := newRig(t, yarntest.Options{Run: idle})
	unknown := yarn.ApplicationID{Cluster: r.submit(withFiles()).ID().Cluster, Seq: 900}
	dir := filepath.Join(r.staging, unknown.String())
	require.NoError(t, os.Mkdir(dir, 0o700))
	require.NoError(t, os.Chtimes(dir, time.Time{}, time.Now().Add(-48*time.Hour)))

	outage := &yarn.RemoteError{Class: "org.apache.hadoop.yarn.exceptions.YarnException", Message: "no sub-cluster answers"}
	require.NoError(t, r.Inject(yarntest.Fault{Method: "getApplicationAttempts", Times: -1, Err: outage}))
	r.submit(withFiles())
	assert.DirExists(t, dir)

	r.ClearFaults()
	r.submit(withFiles())
	assert.NoDirExists(t, dir)
}
