package hdfs

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"

	"github.com/yarnkit/yarnkit/hadoopfs/internal/store"
)

var _ store.FS = (*FS)(nil)

// call runs an operation on name in the way that reaches the cluster.
func call[T any](ctx context.Context, f *FS, op, name string, native func(name string) (T, error), web func(store.FS) (T, error)) (result T, err error) {
	cleaned, err := cleanName(name)
	var useWeb bool
	if err == nil {
		useWeb, err = f.chooseWay(ctx)
	}
	if err == nil && !useWeb {
		if result, err = native(cleaned); !errors.Is(err, errErasureCoded) && !errors.Is(err, errNoDataPort) {
			return result, f.native.pathError(op, name, err)
		}
		useWeb = errors.Is(err, errErasureCoded) || f.native.transport == transportAuto
	}
	if !useWeb {
		return result, f.native.pathError(op, name, err)
	}

	obstacle := err
	fsys, err := f.webFS()
	if err == nil && obstacle != nil {
		// The client's site files may not say so. A failure to ask costs only a warning.
		if defaults, _ := f.native.serverDefaults(ctx); defaults.GetEncryptDataTransfer() {
			fsys.ExpectEncryption()
		}
	}
	if err == nil {
		result, err = web(fsys)
	}
	switch {
	case err != nil && obstacle != nil:
		return result, fmt.Errorf("%w (through WebHDFS, because %w)", err, obstacle)
	case errors.Is(obstacle, errNoDataPort):
		f.switchToWeb(ctx, obstacle)
	}
	return result, err
}

// do is [call] for an operation with no result.
func (f *FS) do(ctx context.Context, op, name string, native func(name string) error, web func(store.FS) error) error {
	_, err := call(ctx, f, op, name,
		func(name string) (struct{}, error) { return struct{}{}, native(name) },
		func(fsys store.FS) (struct{}, error) { return struct{}{}, web(fsys) })
	return err
}

// URL implements [store.FS].
func (f *FS) URL(name string) string { return f.native.url(name) }

// Home implements [store.FS].
func (f *FS) Home(context.Context) (string, error) {
	return path.Join(cmp.Or(f.native.conf.Get("dfs.user.home.dir.prefix"), "/user"), f.native.options.Credentials.User()), nil
}

// Stat implements [store.FS].
func (f *FS) Stat(ctx context.Context, name string) (store.Info, error) {
	return call(ctx, f, "stat", name,
		func(name string) (store.Info, error) { return f.native.stat(ctx, name) },
		func(web store.FS) (store.Info, error) { return web.Stat(ctx, name) })
}

// ReadDir implements [store.FS].
func (f *FS) ReadDir(ctx context.Context, name string) ([]store.Info, error) {
	return call(ctx, f, "list", name,
		func(name string) ([]store.Info, error) { return f.native.list(ctx, name) },
		func(web store.FS) ([]store.Info, error) { return web.ReadDir(ctx, name) })
}

// Open implements [store.FS].
func (f *FS) Open(ctx context.Context, name string, offset, length int64) (io.ReadCloser, error) {
	return call(ctx, f, "open", name,
		func(name string) (io.ReadCloser, error) { return f.native.open(ctx, name, offset, length) },
		func(web store.FS) (io.ReadCloser, error) { return web.Open(ctx, name, offset, length) })
}

// Create implements [store.FS].
func (f *FS) Create(ctx context.Context, name string, content io.Reader, perm fs.FileMode) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel() // stops the source
	source := &source{content: content}
	return f.do(ctx, "create", name,
		func(name string) error { return f.native.create(ctx, name, source, perm) },
		func(web store.FS) error { return web.Create(ctx, name, source, perm) })
}

// MkdirAll implements [store.FS].
func (f *FS) MkdirAll(ctx context.Context, name string, perm fs.FileMode) error {
	return f.do(ctx, "mkdir", name,
		func(name string) error { return f.native.mkdirAll(ctx, name, perm) },
		func(web store.FS) error { return web.MkdirAll(ctx, name, perm) })
}

// RemoveAll implements [store.FS].
func (f *FS) RemoveAll(ctx context.Context, name string) error {
	return f.do(ctx, "remove", name,
		func(name string) error { return f.native.removeAll(ctx, name) },
		func(web store.FS) error { return web.RemoveAll(ctx, name) })
}

// Rename implements [store.FS].
func (f *FS) Rename(ctx context.Context, from, to string) error {
	return f.do(ctx, "rename", from,
		func(from string) error {
			to, err := cleanName(to)
			if err != nil {
				return err
			}
			return f.native.rename(ctx, from, to, 0)
		},
		func(web store.FS) error { return web.Rename(ctx, from, to) })
}

// Blocks implements [store.FS].
func (f *FS) Blocks(ctx context.Context, name string) ([]store.Block, error) {
	return call(ctx, f, "find the blocks of", name,
		func(name string) ([]store.Block, error) { return f.native.blocks(ctx, name) },
		func(web store.FS) ([]store.Block, error) { return web.Blocks(ctx, name) })
}

// HasTrash implements [store.FS].
func (f *FS) HasTrash(ctx context.Context, name string) (bool, error) {
	return call(ctx, f, "find the trash for", name,
		func(string) (bool, error) {
			defaults, err := f.native.serverDefaults(ctx)
			return defaults.GetTrashInterval() > 0, err
		},
		func(web store.FS) (bool, error) { return web.HasTrash(ctx, name) })
}
