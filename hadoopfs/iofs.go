package hadoopfs

import (
	"context"
	"io"
	"io/fs"
	"path"
	"syscall"
	"time"
)

// DirFS returns the tree below dir as a read-only [fs.FS], for code such as
// [fs.WalkDir] and [net/http.FileServerFS]. Its files have the methods of a
// [Reader]. The context governs every call, and fsys must stay open.
func DirFS(ctx context.Context, fsys FS, dir string) fs.FS { return dirFS{ctx, fsys, dir} }

type dirFS struct {
	ctx  context.Context
	fsys FS
	dir  string
}

func (d dirFS) Open(name string) (fs.File, error) {
	info, err := d.Stat(name)
	if err != nil {
		return nil, err
	}
	if info.IsDir() {
		return &openFolder{tree: d, name: name, info: info}, nil
	}
	return openFile{&Reader{ctx: d.ctx, fsys: d.fsys, name: path.Join(d.dir, name), size: info.Size()}, info}, nil
}

func (d dirFS) Stat(name string) (fs.FileInfo, error) {
	if !fs.ValidPath(name) {
		return nil, &fs.PathError{Op: "stat", Path: name, Err: fs.ErrInvalid}
	}
	info, err := d.fsys.Stat(d.ctx, path.Join(d.dir, name))
	if err != nil {
		return nil, err
	}
	info.Name = path.Base(name)
	return standardInfo{info}, nil
}

func (d dirFS) ReadDir(name string) ([]fs.DirEntry, error) {
	if !fs.ValidPath(name) {
		return nil, &fs.PathError{Op: "list", Path: name, Err: fs.ErrInvalid}
	}
	infos, err := d.fsys.ReadDir(d.ctx, path.Join(d.dir, name))
	entries := make([]fs.DirEntry, len(infos))
	for i, info := range infos {
		entries[i] = fs.FileInfoToDirEntry(standardInfo{info})
	}
	return entries, err
}

type openFile struct {
	*Reader
	info fs.FileInfo
}

func (f openFile) Stat() (fs.FileInfo, error) { return f.info, nil }

type openFolder struct {
	tree   dirFS
	name   string
	info   fs.FileInfo
	listed bool
	unread []fs.DirEntry
}

func (f *openFolder) Stat() (fs.FileInfo, error) { return f.info, nil }

func (f *openFolder) Close() error { return nil }

func (f *openFolder) Read([]byte) (int, error) {
	return 0, &fs.PathError{Op: "read", Path: f.name, Err: syscall.EISDIR}
}

func (f *openFolder) ReadDir(n int) (entries []fs.DirEntry, err error) {
	if !f.listed {
		if f.unread, err = f.tree.ReadDir(f.name); err != nil {
			return nil, err
		}
		f.listed = true
	}
	if n > 0 && len(f.unread) == 0 {
		return nil, io.EOF
	}
	if n <= 0 || n > len(f.unread) {
		n = len(f.unread)
	}
	entries, f.unread = f.unread[:n:n], f.unread[n:]
	return entries, nil
}

// standardInfo is a FileInfo as an [fs.FileInfo].
type standardInfo struct{ info FileInfo }

func (s standardInfo) Name() string       { return s.info.Name }
func (s standardInfo) Size() int64        { return s.info.Size }
func (s standardInfo) Mode() fs.FileMode  { return s.info.Mode }
func (s standardInfo) ModTime() time.Time { return s.info.ModTime }
func (s standardInfo) IsDir() bool        { return s.info.IsDir() }
func (s standardInfo) Sys() any           { return s.info }
