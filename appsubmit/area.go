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
	"github.com/yarnkit/yarnkit/internal/files/staging"
	"github.com/yarnkit/yarnkit/yarnconf"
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
	return stagingArea{location: cmp.Or(spec.StagingDir, rm.Config().Get(staging.Key))}
}

func (a stagingArea) disabled() bool { return a.location == staging.Off }

// stagingRoot is an opened stagingArea.
type stagingRoot struct {
	hadoopfs.FS
	dir string
}

func (a stagingArea) open(ctx context.Context, rm *client.Client) (root *stagingRoot, err error) {
	root = &stagingRoot{borrowed{a.custom}, a.location}
	switch {
	case a.custom == nil:
		root.FS, root.dir, err = staging.Open(ctx, rm.Config(), a.location, caller.Options(rm.Options()).ForStorage())
	case a.location == "":
		root.dir, err = staging.InHome(ctx, a.custom)
	}
	if err != nil {
		return nil, err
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

func (r *stagingRoot) makePrivate(ctx context.Context, dir string) (owner string, err error) {
	return staging.MakePrivate(ctx, r.FS, r.dir, dir)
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
		return "", fmt.Errorf("%s is %q: %w", staging.Key, staging.Off, errors.ErrUnsupported)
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
