package hadoopfs

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"
	"syscall"
)

// Rename moves a file or folder to the name to, and makes missing parents. A file
// replaces a file. If anything else is in the way, the error matches [fs.ErrExist].
//
// On a [RenameFS] the move is one step. Elsewhere each file is copied and the
// originals are removed last, so a failure can leave copies but loses nothing.
// What was added or changed meanwhile stays where it is, and the error names it.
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
	copied, err := copyTree(ctx, fsys, from, to)
	if err != nil {
		return err
	}
	var kept error
	for _, o := range slices.Backward(copied) { // A folder's content goes before the folder.
		err := o.remove(ctx, fsys)
		switch {
		case errors.Is(err, errChanged) || errors.Is(err, syscall.ENOTEMPTY):
			kept = cmp.Or(kept, fmt.Errorf("%s stays, because not all that it holds was copied to %s", fsys.URL(o.name), fsys.URL(to)))
		case err != nil && !errors.Is(err, fs.ErrNotExist):
			return err
		}
	}
	return kept
}

var errChanged = errors.New("it has changed")

// An original is a file or folder as it was just before it was copied.
type original struct {
	name string
	info FileInfo
}

// copyTree returns what it has copied, each folder before its content.
func copyTree(ctx context.Context, fsys FS, from, to string) (copied []original, err error) {
	err = Walk(ctx, fsys, from, func(name string, info FileInfo, err error) error {
		if err != nil {
			return err
		}
		target := to + strings.TrimPrefix(name, from)
		if info.IsDir() {
			copied = append(copied, original{name, info})
			return fsys.MkdirAll(ctx, target, info.Mode.Perm())
		}
		if info, err = fsys.Stat(ctx, name); err != nil { // The listing may be old by now.
			return err
		}
		content, err := fsys.Open(ctx, name, 0, -1)
		if err != nil {
			return err
		}
		defer content.Close()
		copied = append(copied, original{name, info})
		return fsys.Create(ctx, target, content, info.Mode.Perm())
	})
	return copied, err
}

// emptyRemover is a store whose folders can hold more than ReadDir shows, as on S3.
type emptyRemover interface {
	// RemoveEmpty removes a folder, or fails with [syscall.ENOTEMPTY].
	RemoveEmpty(ctx context.Context, name string) error
}

// remove removes a file only if it is unchanged, and a folder only if it is empty.
func (o original) remove(ctx context.Context, fsys FS) error {
	if !o.info.IsDir() {
		now, err := fsys.Stat(ctx, o.name)
		if err != nil {
			return err
		}
		if now.IsDir() || now.Size != o.info.Size || !now.ModTime.Equal(o.info.ModTime) {
			return errChanged
		}
		return fsys.RemoveAll(ctx, o.name)
	}
	if remover, ok := fsys.(emptyRemover); ok {
		return remover.RemoveEmpty(ctx, o.name)
	}
	entries, err := fsys.ReadDir(ctx, o.name)
	if err != nil {
		return err
	}
	if len(entries) > 0 {
		return syscall.ENOTEMPTY
	}
	return fsys.RemoveAll(ctx, o.name)
}
