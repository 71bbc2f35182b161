package hadoopfs_test

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/yarnkit/yarnkit/auth"
	"github.com/yarnkit/yarnkit/hadoopfs"
	"github.com/yarnkit/yarnkit/internal/test/conformance/filesystem"
	"github.com/yarnkit/yarnkit/yarnconf"
)

// openView takes the entries of a mount table, in which "DIR" stands for the URL of dir.
func openView(dir string, table map[string]string) (hadoopfs.FS, error) {
	settings := map[string]string{"fs.defaultFS": "viewfs://c"}
	for key, value := range table {
		settings["fs.viewfs.mounttable.c."+key] = strings.Replace(value, "DIR", "file://"+dir, 1)
	}
	fsys, _, err := hadoopfs.Open(yarnconf.New(settings), "/", hadoopfs.Options{Credentials: auth.New("ada")})
	return fsys, err
}

func entryNames(t *testing.T, fsys hadoopfs.FS, dir string) (names []string) {
	entries, err := fsys.ReadDir(t.Context(), dir)
	require.NoError(t, err)
	for _, entry := range entries {
		names = append(names, entry.Name)
	}
	return names
}

func TestViewKeepsTheContract(t *testing.T) {
	for _, entry := range []string{"link./data", "linkFallback", "linkMergeSlash"} {
		fsys, err := openView(filepath.ToSlash(t.TempDir()), map[string]string{entry: "DIR/target"})
		require.NoError(t, err)
		filesystem.Check(t, fsys, "/data/root")
		require.NoError(t, fsys.Close())
	}
}

func TestViewFollowsTheLongestLinkAndGuardsItsTable(t *testing.T) {
	ctx, dir := t.Context(), filepath.ToSlash(t.TempDir())
	fsys, err := openView(dir, map[string]string{
		"link./a/b": "DIR/one", "link./a/b/c.d/": "DIR/two", "link./cloud": "gs://bucket/", "homedir": "/a/b",
	})
	require.NoError(t, err)
	defer fsys.Close()
	for name, stored := range map[string]string{"/a/b/c.dx": "/one/c.dx", "/a/b/c.d/x": "/two/x"} {
		require.NoError(t, fsys.Create(ctx, name, strings.NewReader(""), 0o600))
		assert.FileExists(t, dir+stored)
		assert.Equal(t, "file://"+dir+stored, fsys.URL(name))
	}
	home, err := fsys.Home(ctx)
	require.NoError(t, err)
	assert.Equal(t, "/a/b/ada", home)
	assert.Equal(t, "viewfs://c/a", fsys.URL("/a"))
	assert.Equal(t, []string{"a", "cloud"}, entryNames(t, fsys, "/"))
	assert.Equal(t, []string{"c.d", "c.dx"}, entryNames(t, fsys, "/a/b"))

	assert.NoError(t, fsys.MkdirAll(ctx, "/a", 0o755))
	assert.NoError(t, fsys.RemoveAll(ctx, "/unlinked"))
	for _, name := range []string{"/", "/a", "/a/b", "/a/b/c.d"} {
		assert.ErrorIs(t, fsys.RemoveAll(ctx, name), fs.ErrPermission, name)
	}
	assert.ErrorContains(t, fsys.MkdirAll(ctx, "/tmp/x", 0o755), "the links are under /a, /cloud")
	assert.ErrorIs(t, hadoopfs.Rename(ctx, fsys, "/a/b/c.dx", "/a/b/c.d/y"), errors.ErrUnsupported)
	assert.FileExists(t, dir+"/two/x")
	_, err = fsys.Stat(ctx, "/a/bc")
	assert.ErrorIs(t, err, fs.ErrNotExist)
	_, err = fsys.Stat(ctx, "/cloud/x")
	assert.ErrorIs(t, err, errors.ErrUnsupported)
}

func TestViewListsItsFallBackBesideItsLinks(t *testing.T) {
	dir := filepath.ToSlash(t.TempDir())
	require.NoError(t, errors.Join(os.MkdirAll(dir+"/rest/data", 0o755), os.Mkdir(dir+"/rest/tmp", 0o755)))
	fsys, err := openView(dir, map[string]string{"link./data": "DIR/data", "link./logs/old": "DIR/logs", "linkFallback": "DIR/rest"})
	require.NoError(t, err)
	defer fsys.Close()
	assert.Equal(t, []string{"data", "logs", "tmp"}, entryNames(t, fsys, "/"))
	assert.Equal(t, "file://"+dir+"/rest/logs/new", fsys.URL("/logs/new"))
}

func TestBadMountTablesAreRefusedByName(t *testing.T) {
	for want, table := range map[string]map[string]string{
		`the mount table "c" is empty`: nil,
		"does not follow a linkRegex":  {"linkRegex.^/(a)": "DIR"},
		"does not follow a linkNfly":   {"linkNfly../a": "DIR"},
		"does not follow a linkMerge":  {"linkMerge./a": "DIR"},
		"not on viewfs":                {"link./a": "viewfs://c/a"},
		"must be a URL":                {"link./a": "/a"},
		"mounts / too":                 {"linkFallback": "DIR", "linkMergeSlash": "DIR"},
	} {
		_, err := openView("/nowhere", table)
		assert.ErrorContains(t, err, want)
	}
}
