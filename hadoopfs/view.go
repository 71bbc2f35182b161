package hadoopfs

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/yarnkit/yarnkit/hadoopfs/internal/viewfs"
	"github.com/yarnkit/yarnkit/internal/pace"
	"github.com/yarnkit/yarnkit/internal/wire/location"
	"github.com/yarnkit/yarnkit/yarnconf"
)

// view is viewfs: it hands each call to the file system that the mount table names.
type view struct {
	table   *viewfs.Table
	conf    *yarnconf.Config
	options Options

	// targets are opened at their first use, so that a link to a scheme that this
	// program lacks spoils no other link.
	targets sync.Map // from the location of a root to its FS
}

func openView(conf *yarnconf.Config, authority string, options Options) (FS, error) {
	table, err := viewfs.Load(conf, authority)
	if err != nil {
		return nil, err
	}
	return &view{table: table, conf: conf, options: options}, nil
}

// URL returns the target's URL where there is one, since a NodeManager's own
// configuration may lack the table.
func (v *view) URL(name string) string {
	if target, mountPoint := v.table.Resolve(name); mountPoint != "" {
		return target.String()
	}
	return v.ownURL(name)
}

func (v *view) ownURL(name string) string { return "viewfs://" + v.table.Name + name }

func (v *view) Home(context.Context) (string, error) {
	return path.Join(v.table.Homes, v.options.Credentials.User()), nil
}

func (v *view) target(root location.Location) (FS, error) {
	if fsys, opened := v.targets.Load(root); opened {
		return fsys.(FS), nil
	}
	fsys, _, err := Open(v.conf, root.String(), v.options)
	if err != nil {
		return nil, err
	}
	if earlier, lost := v.targets.LoadOrStore(root, fsys); lost {
		return earlier.(FS), fsys.Close()
	}
	return fsys, nil
}

// follow returns the file system that stores name, and the name there.
func (v *view) follow(op, name string) (FS, string, error) {
	target, mountPoint := v.table.Resolve(name)
	if mountPoint == "" {
		return nil, "", &fs.PathError{Op: op, Path: v.ownURL(name), Err: fmt.Errorf("%w: no link of the mount table covers it", fs.ErrNotExist)}
	}
	fsys, err := v.target(target.Root())
	return fsys, target.Path, err
}

// followToChange is follow for a call that makes, replaces, moves or removes name.
func (v *view) followToChange(op, name string) (FS, string, error) {
	_, mountPoint := v.table.Resolve(name)
	var reason string
	switch {
	case mountPoint == path.Clean(name) || v.isAboveLinks(name):
		reason = "it is part of the mount table, which is read-only"
	case mountPoint == "":
		reason = "no link of the mount table covers it; the links are under /" + strings.Join(v.table.Children("/"), ", /")
	default:
		return v.follow(op, name)
	}
	return nil, "", &fs.PathError{Op: op, Path: v.ownURL(name), Err: fmt.Errorf("%w: %s", fs.ErrPermission, reason)}
}

func (v *view) isAboveLinks(name string) bool { return len(v.table.Children(name)) > 0 }

// tableFolder describes a folder that only the mount table knows.
func tableFolder(name string) FileInfo {
	return FileInfo{Name: path.Base(name), Mode: fs.ModeDir | 0o555}
}

func (v *view) Stat(ctx context.Context, name string) (info FileInfo, err error) {
	fsys, there, err := v.follow("stat", name)
	if err == nil {
		info, err = fsys.Stat(ctx, there)
	}
	switch {
	case errors.Is(err, fs.ErrNotExist) && v.isAboveLinks(name):
		return tableFolder(name), nil
	case err != nil:
		return FileInfo{}, err
	}
	info.Name = path.Base(name)
	return info, nil
}

func (v *view) ReadDir(ctx context.Context, name string) (entries []FileInfo, err error) {
	fsys, there, err := v.follow("list", name)
	if err == nil {
		entries, err = fsys.ReadDir(ctx, there)
	}
	children := v.table.Children(name)
	if len(children) == 0 || err != nil && !errors.Is(err, fs.ErrNotExist) {
		return entries, err
	}
	entries = slices.DeleteFunc(entries, func(entry FileInfo) bool { return slices.Contains(children, entry.Name) })
	for _, child := range children {
		info, err := v.Stat(ctx, path.Join(name, child))
		if err != nil { // The link is there all the same, and whoever enters it gets the error.
			info = tableFolder(child)
		}
		entries = append(entries, info)
	}
	if err := pace.ContextError(ctx); err != nil {
		return nil, err
	}
	slices.SortFunc(entries, func(a, b FileInfo) int { return strings.Compare(a.Name, b.Name) })
	return entries, nil
}

func (v *view) Open(ctx context.Context, name string, offset, length int64) (io.ReadCloser, error) {
	fsys, there, err := v.follow("open", name)
	if err != nil {
		return nil, err
	}
	return fsys.Open(ctx, there, offset, length)
}

func (v *view) Create(ctx context.Context, name string, content io.Reader, perm fs.FileMode) error {
	fsys, there, err := v.followToChange("create", name)
	if err != nil {
		return err
	}
	return fsys.Create(ctx, there, content, perm)
}

func (v *view) MkdirAll(ctx context.Context, name string, perm fs.FileMode) error {
	follow := v.follow
	if _, mountPoint := v.table.Resolve(name); mountPoint == "" {
		if v.isAboveLinks(name) {
			return nil
		}
		follow = v.followToChange // which explains the refusal
	}
	fsys, there, err := follow("mkdir", name)
	if err != nil {
		return err
	}
	return fsys.MkdirAll(ctx, there, perm)
}

func (v *view) RemoveAll(ctx context.Context, name string) error {
	if _, mountPoint := v.table.Resolve(name); mountPoint == "" && !v.isAboveLinks(name) {
		return nil
	}
	fsys, there, err := v.followToChange("remove", name)
	if err != nil {
		return err
	}
	return fsys.RemoveAll(ctx, there)
}

func (v *view) Rename(ctx context.Context, from, to string) error {
	fsys, source, err := v.followToChange("rename", from)
	if err != nil {
		return err
	}
	_, target, err := v.followToChange("rename to", to)
	if err != nil {
		return err
	}
	_, fromLink := v.table.Resolve(from)
	if _, toLink := v.table.Resolve(to); toLink != fromLink {
		return &fs.PathError{Op: "rename", Path: v.ownURL(from), Err: fmt.Errorf(
			"%w: it is under the link %s, and %s is under %s; copy it instead", errors.ErrUnsupported, fromLink, to, toLink)}
	}
	return move(ctx, fsys, source, target)
}

func (v *view) Blocks(ctx context.Context, name string) ([]Block, error) {
	fsys, there, err := v.follow("find the blocks of", name)
	if err != nil {
		return nil, err
	}
	return blocksOf(ctx, fsys, there)
}

func (v *view) HasPermissions(name string) bool {
	fsys, there, err := v.follow("stat", name)
	return err != nil || HasPermissions(fsys, there)
}

// HasTrash passes the question of "yarnkit fs rm" on to a target that is HDFS.
func (v *view) HasTrash(ctx context.Context, name string) (bool, error) {
	fsys, there, err := v.followToChange("remove", name)
	if hdfs, ok := fsys.(builtIn); ok {
		return hdfs.HasTrash(ctx, there)
	}
	return false, err
}

// TokenIssuers asks all targets at once, so that one that is down cannot use up the others' time.
func (v *view) TokenIssuers(ctx context.Context) (map[string]TokenIssuer, error) {
	roots := v.table.Roots()
	found, errs := make([]map[string]TokenIssuer, len(roots)), make([]error, len(roots))
	var asking sync.WaitGroup
	for i, root := range roots {
		fsys, err := v.target(root)
		if err == nil {
			asking.Go(func() { found[i], errs[i] = TokenIssuers(ctx, fsys) })
		} else if !errors.Is(err, errors.ErrUnsupported) { // This program has no use for a scheme that it lacks.
			errs[i] = err
		}
	}
	asking.Wait()
	issuers := map[string]TokenIssuer{}
	for _, some := range found {
		maps.Copy(issuers, some)
	}
	return issuers, errors.Join(errs...)
}

func (v *view) Close() (err error) {
	for _, fsys := range v.targets.Range {
		err = errors.Join(err, fsys.(FS).Close())
	}
	v.targets.Clear()
	return err
}
