package hadoopfs

import (
	"context"
	"errors"
	"io/fs"
	"path"

	"github.com/yarnkit/yarnkit/internal/pace"
)

// A WalkFunc is called by [Walk] with the absolute name of each file and folder.
//
// If the root cannot be examined, or a folder that was just visited cannot be
// listed, it is called with that error, and may return nil to carry on. Returning
// [fs.SkipDir] skips a folder, or for a file the rest of its folder. [fs.SkipAll]
// ends the walk, and any other error ends it with that error.
type WalkFunc func(name string, info FileInfo, err error) error

// Walk visits root and everything below it, in the order of their names, and each
// folder before its content. It follows no symbolic link below root.
func Walk(ctx context.Context, fsys FS, root string, visit WalkFunc) error {
	root = path.Clean(root)
	info, err := fsys.Stat(ctx, root)
	if err != nil {
		err = visit(root, info, err)
	} else {
		err = walk(ctx, fsys, root, info, visit)
	}
	if errors.Is(err, fs.SkipDir) || errors.Is(err, fs.SkipAll) {
		return nil
	}
	return err
}

func walk(ctx context.Context, fsys FS, name string, info FileInfo, visit WalkFunc) error {
	if err := pace.ContextError(ctx); err != nil {
		return err
	}
	if err := visit(name, info, nil); err != nil || !info.IsDir() {
		return err
	}
	entries, err := fsys.ReadDir(ctx, name)
	if err != nil {
		return visit(name, info, err)
	}
	for _, entry := range entries {
		err := walk(ctx, fsys, path.Join(name, entry.Name), entry, visit)
		if skipped := entry.IsDir() && errors.Is(err, fs.SkipDir); err != nil && !skipped {
			return err
		}
	}
	return nil
}
