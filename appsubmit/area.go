package appsubmit

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/yarnkit/yarnkit/client"
	"github.com/yarnkit/yarnkit/hadoopfs"
	"github.com/yarnkit/yarnkit/internal/caller"
	"github.com/yarnkit/yarnkit/yarnconf"
)

const (
	stagingKey = "yarnkit.staging-dir"
	// noStaging is the value of stagingKey for a cluster that has no file system.
	noStaging = "none"
)

// stagingArea says where the folders of applications are, without touching them.
type stagingArea struct {
	location string      // empty for the default in the home folder
	custom   hadoopfs.FS // nil for a built-in file system
}

func areaOf(rm *client.Client, spec Spec) stagingArea {
	if spec.FileSystem != nil {
		return stagingArea{spec.StagingDir, spec.FileSystem}
	}
	return stagingArea{location: cmp.Or(spec.StagingDir, rm.Config().Get(stagingKey))}
}

func (a stagingArea) disabled() bool { return a.location == noStaging }

// stagingRoot is an opened stagingArea.
type stagingRoot struct {
	hadoopfs.FS
	dir string
}

func (a stagingArea) open(ctx context.Context, rm *client.Client) (*stagingRoot, error) {
	root := &stagingRoot{borrowed{a.custom}, a.location}
	if a.custom == nil {
		var err error
		if root.FS, root.dir, err = openFS(rm, cmp.Or(a.location, "/")); err != nil {
			return nil, fmt.Errorf("the staging folder: %w", err)
		}
	}
	if a.location == "" {
		home, err := root.Home(ctx)
		if err != nil {
			return nil, errors.Join(fmt.Errorf("find the home folder to stage in: %w", err), root.Close())
		}
		root.dir = path.Join(home, ".yarnkit-staging")
	}
	return root, nil
}

// borrowed is a file system that its owner closes.
type borrowed struct{ hadoopfs.FS }

func (borrowed) Close() error { return nil }

// HasPermissions is the one optional method that staging needs.
func (b borrowed) HasPermissions(name string) bool { return hadoopfs.HasPermissions(b.FS, name) }

// openFS reaches a file system with the identity, logger and dialer of rm.
func openFS(rm *client.Client, location string) (hadoopfs.FS, string, error) {
	return hadoopfs.Open(rm.Config(), location, caller.Options(rm.Options()).ForStorage())
}

// withSchemeSettings has containers get the settings of every scheme that this program knows.
func withSchemeSettings(conf *yarnconf.Config) *yarnconf.Config {
	const key = "yarnkit.container-settings"
	prefixes := conf.Strings(key)
	for _, scheme := range hadoopfs.Schemes() {
		prefixes = append(prefixes, "fs."+scheme+".")
	}
	slices.Sort(prefixes)
	return conf.With(key, strings.Join(slices.Compact(prefixes), ","))
}

// locate is openFS, except that it prefers the user's own file system for a URL on it.
func locate(rm *client.Client, custom hadoopfs.FS, url string) (hadoopfs.FS, string, error) {
	if custom != nil {
		if name, ok := strings.CutPrefix(url, custom.URL("/")); ok && custom.URL("/"+name) == url { // viewfs may link the name elsewhere
			return borrowed{custom}, "/" + name, nil
		}
	}
	return openFS(rm, url)
}

// makePrivate makes a folder that only its owner can enter, and returns that owner.
// On a store without permissions the folder has no owner, and the store's own rules guard it.
func (r *stagingRoot) makePrivate(ctx context.Context, dir string) (owner string, err error) {
	// What lies above the area, such as /user on a new cluster, must stay open to others.
	if err = r.MkdirAll(ctx, path.Dir(r.dir), 0o755); err == nil {
		err = r.MkdirAll(ctx, dir, 0o700)
	}
	if err != nil {
		return "", fmt.Errorf("cannot stage in %s: %w; set %s to a folder that you can write to", r.URL(r.dir), err, stagingKey)
	}
	if !hadoopfs.HasPermissions(r.FS, dir) {
		return "", nil
	}
	// Application ids are predictable, so in a shared area someone else may have made it first.
	info, err := r.Stat(ctx, dir)
	if err != nil {
		return "", err
	}
	if info.Mode.Perm()&0o077 != 0 {
		return "", fmt.Errorf("cannot stage in %s: it has the permissions %v, and must be open to its owner alone", r.URL(dir), info.Mode)
	}
	return info.Owner, nil
}

// CheckStaging tries what [Submit] would do in the configured staging folder,
// with a small file that it removes again. It returns the folder's URL. If
// staging is turned off, the error matches [errors.ErrUnsupported].
func CheckStaging(ctx context.Context, rm *client.Client) (url string, err error) {
	if rm == nil {
		return "", caller.ErrNoClient
	}
	area := areaOf(rm, Spec{})
	if area.disabled() {
		return "", fmt.Errorf("%s is %q: %w", stagingKey, noStaging, errors.ErrUnsupported)
	}
	root, err := area.open(ctx, rm)
	if err != nil {
		return "", err
	}
	defer root.Close()
	dir := path.Join(root.dir, "check-"+rand.Text())
	if _, err = root.makePrivate(ctx, dir); err == nil {
		// An empty file would not need a DataNode.
		err = root.Create(ctx, path.Join(dir, "small"), strings.NewReader("check"), 0o600)
	}
	ctx, cancel := cleanupContext(ctx)
	defer cancel()
	return root.URL(root.dir), cmp.Or(err, root.RemoveAll(ctx, dir))
}
