package tarball_test

import (
	"archive/tar"
	"bytes"
	"os"
	"path/filepath"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/require"

	"github.com/yarnkit/yarnkit/internal/files/tarball"
)

func pack(t testing.TB, dir string, followLinks bool) []byte {
	var archive bytes.Buffer
	packer := tarball.NewPacker(&archive)
	packer.FollowLinks = followLinks
	require.NoError(t, packer.Add(t.Context(), ".", dir))
	require.NoError(t, packer.Close())
	return archive.Bytes()
}

func tree(t testing.TB) string {
	dir := t.TempDir()
	require.NoError(t, os.CopyFS(dir, fstest.MapFS{"a b/é.sh": {Data: []byte("echo"), Mode: 0o755}, "empty": {Mode: os.ModeDir}}))
	require.NoError(t, os.Symlink("a b/é.sh", filepath.Join(dir, "link")))
	return dir
}

func TestAFolderComesBackAsItWas(t *testing.T) {
	from, to := tree(t), filepath.Join(t.TempDir(), "new")
	require.Equal(t, pack(t, from, true), pack(t, from, true))
	require.NoError(t, tarball.Unpack(bytes.NewReader(pack(t, from, true)), to))

	require.DirExists(t, filepath.Join(to, "empty"))
	for _, name := range []string{"a b/é.sh", "link"} {
		info, err := os.Lstat(filepath.Join(to, name))
		require.NoError(t, err)
		require.True(t, info.Mode().IsRegular() && info.Mode()&0o100 != 0 && info.Size() == 4, name)
	}
}

func TestUnpackStaysInItsFolder(t *testing.T) {
	require.ErrorContains(t, tarball.Unpack(bytes.NewReader(pack(t, tree(t), false)), t.TempDir()), `"link" is not a regular file`)

	var archive bytes.Buffer
	require.NoError(t, tar.NewWriter(&archive).WriteHeader(&tar.Header{Name: "../outside", Typeflag: tar.TypeReg}))
	dir := t.TempDir()
	require.Error(t, tarball.Unpack(&archive, filepath.Join(dir, "inside")))
	require.NoFileExists(t, filepath.Join(dir, "outside"))
}

func FuzzUnpack(f *testing.F) {
	f.Add(pack(f, tree(f), true))
	f.Fuzz(func(t *testing.T, archive []byte) {
		dir := t.TempDir()
		_ = tarball.Unpack(bytes.NewReader(archive), filepath.Join(dir, "inside"))
		entries, err := os.ReadDir(dir)
		require.NoError(t, err)
		require.Len(t, entries, 1)
	})
}
