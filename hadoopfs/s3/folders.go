package s3

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"iter"
	"net/http"
	"path"
	"slices"
	"strings"
	"syscall"

	"github.com/minio/minio-go/v7"

	"github.com/yarnkit/yarnkit/hadoopfs"
)

// list yields objects and, unless it is recursive, prefixes. An error is in the last of them.
func (b *bucket) list(ctx context.Context, name string, options minio.ListObjectsOptions) iter.Seq[minio.ObjectInfo] {
	options.Prefix, options.FetchOwner = prefixOf(name), new(false)
	return func(yield func(minio.ObjectInfo) bool) {
		for object := range b.client.ListObjectsIter(ctx, b.name, options) {
			if !yield(object) || object.Err != nil {
				return
			}
		}
		if err := ctx.Err(); err != nil { // The library ends a cancelled listing as if it were whole.
			yield(minio.ObjectInfo{Err: err})
		}
	}
}

func (b *bucket) isFolder(ctx context.Context, name string) (bool, error) {
	for object := range b.list(ctx, name, minio.ListObjectsOptions{MaxKeys: 2}) {
		return object.Err == nil, object.Err
	}
	return keyOf(name) == "", nil
}

func (b *bucket) Stat(ctx context.Context, name string) (hadoopfs.FileInfo, error) {
	if key := keyOf(name); key != "" {
		object, err := b.client.StatObject(ctx, b.name, key, minio.StatObjectOptions{ServerSideEncryption: b.encryption})
		if err == nil {
			return fileInfo(path.Base(name), object), nil
		}
		if !hasStatus(err, http.StatusNotFound) {
			// The reply to a HEAD has no body, so only a listing can say that the keys are wrong.
			if hasStatus(err, http.StatusForbidden) {
				_, listErr := b.isFolder(ctx, name)
				err = cmp.Or(listErr, err)
			}
			return hadoopfs.FileInfo{}, b.pathError(ctx, "stat", name, err)
		}
	}
	found, err := b.isFolder(ctx, name)
	if !found {
		return hadoopfs.FileInfo{}, b.pathError(ctx, "stat", name, cmp.Or(err, fs.ErrNotExist))
	}
	return folderInfo(path.Base(name)), nil
}

func (b *bucket) ReadDir(ctx context.Context, name string) ([]hadoopfs.FileInfo, error) {
	var entries []hadoopfs.FileInfo
	found := false
	for object := range b.list(ctx, name, minio.ListObjectsOptions{}) {
		if object.Err != nil {
			return nil, b.pathError(ctx, "list", name, object.Err)
		}
		found = true
		switch base, folder := strings.CutSuffix(strings.TrimPrefix(object.Key, prefixOf(name)), "/"); {
		case base == "" || base == "." || base == "..": // the folder's own marker, or a key that no path can name
		case folder:
			entries = append(entries, folderInfo(base))
		default:
			entries = append(entries, fileInfo(base, object))
		}
	}
	if !found {
		info, err := b.Stat(ctx, name)
		if err == nil && !info.IsDir() {
			err = b.pathError(ctx, "list", name, syscall.ENOTDIR)
		}
		return nil, err
	}
	// A store may hold both "a" and "a/b". As for Stat, the file wins: it has the smaller mode.
	slices.SortFunc(entries, func(x, y hadoopfs.FileInfo) int {
		return cmp.Or(strings.Compare(x.Name, y.Name), cmp.Compare(x.Mode, y.Mode))
	})
	return slices.CompactFunc(entries, func(x, y hadoopfs.FileInfo) bool { return x.Name == y.Name }), nil
}

func (b *bucket) MkdirAll(ctx context.Context, name string, _ fs.FileMode) error {
	name = path.Join("/", name)
	for dir := name; ; dir = path.Dir(dir) {
		info, err := b.Stat(ctx, dir)
		switch {
		case errors.Is(err, fs.ErrNotExist) && dir != "/":
			continue
		case err == nil && !info.IsDir():
			return b.pathError(ctx, "mkdir", dir, fs.ErrExist)
		case dir == name, err != nil && !errors.Is(err, fs.ErrPermission): // A policy may hide the folders above.
			return err
		}
		return b.pathError(ctx, "mkdir", name, b.put(ctx, prefixOf(name), nil))
	}
}

func (b *bucket) RemoveAll(ctx context.Context, name string) error {
	if keyOf(name) == "" {
		return b.pathError(ctx, "remove", name, errors.New("it is the root of the bucket"))
	}
	info, err := b.Stat(ctx, name)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil
	case err != nil:
		return err
	case info.IsDir():
		err = b.removeFolder(ctx, name)
	default:
		err = b.client.RemoveObject(ctx, b.name, keyOf(name), minio.RemoveObjectOptions{})
	}
	if err != nil {
		return b.pathError(ctx, "remove", name, err)
	}
	b.keepParent(ctx, name)
	return nil
}

// RemoveEmpty serves [hadoopfs.Rename]. It deletes only the folder's marker, so no other object can be lost.
func (b *bucket) RemoveEmpty(ctx context.Context, name string) error {
	for object := range b.list(ctx, name, minio.ListObjectsOptions{Recursive: true}) {
		if object.Err != nil {
			return b.pathError(ctx, "remove", name, object.Err)
		}
		if object.Key != prefixOf(name) {
			return &fs.PathError{Op: "remove", Path: b.URL(name), Err: syscall.ENOTEMPTY}
		}
	}
	if err := b.client.RemoveObject(ctx, b.name, prefixOf(name), minio.RemoveObjectOptions{}); err != nil {
		return b.pathError(ctx, "remove", name, err)
	}
	b.keepParent(ctx, name)
	return nil
}

// keepParent marks a folder that would vanish with its last object. If that fails, only an empty folder is lost.
func (b *bucket) keepParent(ctx context.Context, name string) {
	parent := path.Dir(path.Clean(name))
	if found, err := b.isFolder(ctx, parent); err == nil && !found {
		_ = b.put(ctx, prefixOf(parent), nil)
	}
}

func (b *bucket) removeFolder(ctx context.Context, name string) (err error) {
	var listErr error
	objects := func(yield func(minio.ObjectInfo) bool) {
		for object := range b.list(ctx, name, minio.ListObjectsOptions{Recursive: true}) {
			if listErr = object.Err; listErr != nil || !yield(object) {
				return
			}
		}
	}
	results, err := b.client.RemoveObjectsWithIter(ctx, b.name, objects, minio.RemoveObjectsOptions{})
	if err != nil {
		return err
	}
	for result := range results {
		if err == nil {
			err = result.Err
		}
	}
	return cmp.Or(listErr, err, ctx.Err())
}
