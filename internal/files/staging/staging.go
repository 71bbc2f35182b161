// Package staging finds the area in which a user's applications and services keep their files, and
// makes private folders in it.
package staging

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"regexp"

	"github.com/yarnkit/yarnkit/hadoopfs"
	"github.com/yarnkit/yarnkit/yarnconf"
)

const (
	// Key is the setting that names the area.
	Key = "yarnkit.staging-dir"
	// Off is the value of Key for a cluster that has no file system.
	Off = "none"
)

// Open returns the area at location, or if that is empty the one in the user's home folder. The
// caller closes the file system.
func Open(ctx context.Context, conf *yarnconf.Config, location string, options hadoopfs.Options) (hadoopfs.FS, string, error) {
	fsys, dir, err := hadoopfs.Open(conf, cmp.Or(location, "/"), options)
	if err != nil {
		return nil, "", fmt.Errorf("the staging folder: %w", err)
	}
	if location == "" {
		if dir, err = InHome(ctx, fsys); err != nil {
			return nil, "", errors.Join(err, fsys.Close())
		}
	}
	return fsys, dir, nil
}

// InHome returns the default area on fsys.
func InHome(ctx context.Context, fsys hadoopfs.FS) (string, error) {
	home, err := fsys.Home(ctx)
	if err != nil {
		return "", fmt.Errorf("find the home folder to stage in: %w", err)
	}
	return path.Join(home, ".yarnkit-staging"), nil
}

// MakePrivate makes a folder within area that only its owner can enter, and returns that owner.
// On a store without permissions the folder has no owner, and the store's own rules guard it.
func MakePrivate(ctx context.Context, fsys hadoopfs.FS, area, dir string) (owner string, err error) {
	// What lies above the area, such as /user on a new cluster, must stay open to others.
	if err = fsys.MkdirAll(ctx, path.Dir(area), 0o755); err == nil {
		err = fsys.MkdirAll(ctx, dir, 0o700)
	}
	if err != nil {
		return "", fmt.Errorf("cannot stage in %s: %w; set %s to a folder that you can write to", fsys.URL(area), err, Key)
	}
	if !hadoopfs.HasPermissions(fsys, dir) {
		return "", nil
	}
	// The names are predictable, so in a shared area someone else may have made it first.
	info, err := fsys.Stat(ctx, dir)
	if err != nil {
		return "", err
	}
	if info.Mode.Perm()&0o077 != 0 {
		return "", fmt.Errorf("cannot stage in %s: it has the permissions %v, and must be open to its owner alone", fsys.URL(dir), info.Mode)
	}
	return info.Owner, nil
}

var awkward = regexp.MustCompile(`[^A-Za-z0-9._-]`)

// PlainName keeps the end of name, whose suffix tells a NodeManager how to
// unpack, in characters that no shell or file system minds.
func PlainName(name string) string {
	const longest = 100
	name = awkward.ReplaceAllString(name, "_")
	return name[max(0, len(name)-longest):]
}
