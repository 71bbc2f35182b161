package hadoopfs

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"strings"
)

// Rename moves a file or folder to the name to, and makes missing parents. A file
// replaces a file. If anything else is in the way, the error matches [fs.ErrExist].
//
// On a [RenameFS] the move is one step. Elsewhere each file is copied and the
// originals are removed last, so a failure can leave copies but loses nothing.
func Rename(ctx context.Context, fsys FS, from, to string) error {
	from, to = path.Clean(from), path.Clean(to)
	source, err := fsys.Stat(ctx, from)
	if err != nil || from == to {
		return err
	}
	if from == "/" || strings.HasPrefix(to, from+"/") {
		return &fs.PathError{Op: "rename", Path: fsys.URL(from), Err: fmt.Errorf("%s is inside it: %w", to, fs.ErrInvalid)}
	}
	target, err := fsys.Stat(ctx, to)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		err = fsys.MkdirAll(ctx, path.Dir(to), 0o755)
	case err == nil && (source.IsDir() || target.IsDir()):
		err = &fs.PathError{Op: "rename to", Path: fsys.URL(to), Err: fs.ErrExist}
	}
	if err != nil {
		return err
	}
	return move(ctx, fsys, from, to)
}

// move is [Rename] after its checks.
func move(ctx context.Context, fsys FS, from, to string) error {
	if renamer, ok := fsys.(RenameFS); ok {
		return renamer.Rename(ctx, from, to)
	}
	err := Walk(ctx, fsys, from, func(name string, info FileInfo, err error) error {
		if err != nil {
			return err
		}
		target := to + strings.TrimPrefix(name, from)
		if info.IsDir() {
			return fsys.MkdirAll(ctx, target, info.Mode.Perm())
		}
		content, err := fsys.Open(ctx, name, 0, -1)
		if err != nil {
			return err
		}
		defer content.Close()
		return fsys.Create(ctx, target, content, info.Mode.Perm())
	})
	if err != nil {
		return err
	}
	return fsys.RemoveAll(ctx, from)
}
