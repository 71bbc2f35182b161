// Package flat registers the scheme "flat", a store with as little as a
// hadoopfs.FS may have: no rename, no permissions, no owners, and no times for
// folders. It uses only what a user's own file system could.
//
// Each object is a file in the folder that the setting fs.flat.dir names, so
// several processes can share a store.
package flat

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"net/url"
	"path"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/yarnkit/yarnkit/hadoopfs"
	"github.com/yarnkit/yarnkit/yarn"
	"github.com/yarnkit/yarnkit/yarnconf"
)

const (
	// KeyDir is the setting that names the local folder behind the stores.
	KeyDir = "fs.flat.dir"
	// Down is the authority of a store that gives no token.
	Down = "down"
	// TokenKind is that of the stores' tokens, whose service is the authority.
	TokenKind = "FLAT"
)

func init() {
	hadoopfs.Register("flat", func(conf *yarnconf.Config, authority string, _ hadoopfs.Options) (hadoopfs.FS, error) {
		if conf.Get(KeyDir) == "" {
			return nil, errors.New(KeyDir + " is not set")
		}
		return store{authority, path.Join(conf.Get(KeyDir), authority)}, nil
	})
}

type store struct{ authority, dir string }

var disk = hadoopfs.Local()

// file returns where an object is kept. A folder is the keys that start with its name and a slash.
func (s store) file(key string) string { return path.Join(s.dir, url.PathEscape(key)) }

func folderKey(name string) string { return strings.TrimSuffix(name, "/") + "/" }

// objects returns those whose keys start with prefix, named by the rest of the key.
func (s store) objects(ctx context.Context, prefix string) ([]hadoopfs.FileInfo, error) {
	files, err := disk.ReadDir(ctx, s.dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	var found []hadoopfs.FileInfo
	for _, file := range files {
		key, _ := url.PathUnescape(file.Name)
		if rest, ok := strings.CutPrefix(key, prefix); ok {
			found = append(found, hadoopfs.FileInfo{Name: rest, Size: file.Size, ModTime: file.ModTime, Mode: 0o666})
		}
	}
	return found, err
}

func (s store) fail(op, name string, err error) error {
	return &fs.PathError{Op: op, Path: s.URL(name), Err: err}
}

func (s store) URL(name string) string             { return "flat://" + s.authority + name }
func (store) Home(context.Context) (string, error) { return "/home", nil }
func (store) HasPermissions(string) bool           { return false }
func (store) Close() error                         { return nil }

func (s store) Stat(ctx context.Context, name string) (hadoopfs.FileInfo, error) {
	if file, err := disk.Stat(ctx, s.file(name)); err == nil && name != "/" {
		return hadoopfs.FileInfo{Name: path.Base(name), Size: file.Size, ModTime: file.ModTime, Mode: 0o666}, nil
	}
	below, err := s.objects(ctx, folderKey(name))
	if err == nil && len(below) == 0 && name != "/" {
		err = s.fail("stat", name, fs.ErrNotExist)
	}
	return hadoopfs.FileInfo{Name: path.Base(name), Mode: fs.ModeDir | 0o777}, err
}

func (s store) ReadDir(ctx context.Context, name string) ([]hadoopfs.FileInfo, error) {
	if info, err := s.Stat(ctx, name); err != nil {
		return nil, err
	} else if !info.IsDir() {
		return nil, s.fail("list", name, syscall.ENOTDIR)
	}
	entries, err := s.objects(ctx, folderKey(name))
	for i, entry := range entries {
		if folder, _, nested := strings.Cut(entry.Name, "/"); nested {
			entries[i] = hadoopfs.FileInfo{Name: folder, Mode: fs.ModeDir | 0o777}
		}
	}
	entries = slices.DeleteFunc(entries, func(entry hadoopfs.FileInfo) bool { return entry.Name == "" })
	slices.SortFunc(entries, func(a, b hadoopfs.FileInfo) int { return strings.Compare(a.Name, b.Name) })
	return slices.Compact(entries), err
}

func (s store) Open(ctx context.Context, name string, offset, length int64) (io.ReadCloser, error) {
	return disk.Open(ctx, s.file(name), offset, length)
}

func (s store) Create(ctx context.Context, name string, content io.Reader, _ fs.FileMode) error {
	if info, err := s.Stat(ctx, name); err == nil && info.IsDir() {
		return s.fail("create", name, fs.ErrExist)
	}
	return disk.Create(ctx, s.file(name), content, 0o600)
}

func (s store) MkdirAll(ctx context.Context, name string, _ fs.FileMode) error {
	if info, err := s.Stat(ctx, name); err == nil && !info.IsDir() {
		return s.fail("mkdir", name, fs.ErrExist)
	}
	return disk.Create(ctx, s.file(folderKey(name)), strings.NewReader(""), 0o600)
}

func (s store) RemoveAll(ctx context.Context, name string) error {
	below, err := s.objects(ctx, folderKey(name))
	for _, object := range below {
		err = errors.Join(err, disk.RemoveAll(ctx, s.file(folderKey(name)+object.Name)))
	}
	return errors.Join(err, disk.RemoveAll(ctx, s.file(name)))
}

func (s store) DelegationToken(_ context.Context, renewer string) (yarn.Token, error) {
	if s.authority == Down {
		return yarn.Token{}, yarn.ErrUnreachable
	}
	return yarn.Token{Kind: TokenKind, Service: s.authority, Identifier: []byte(renewer)}, nil
}

func (store) RenewToken(context.Context, yarn.Token) (time.Time, error) {
	return time.Now().Add(time.Hour), nil
}

func (store) CancelToken(context.Context, yarn.Token) error { return nil }
