package yarntest

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/yarnkit/yarnkit/hadoopfs"
	"github.com/yarnkit/yarnkit/internal/pace"
)

// A memoryFS keeps files and folders by their clean paths.
type memoryFS struct {
	mu    sync.Mutex
	files map[string]memoryFile
}

type memoryFile struct {
	info    hadoopfs.FileInfo
	content []byte // never changed
}

func newMemoryFS() *memoryFS {
	return &memoryFS{files: map[string]memoryFile{"/": {info: hadoopfs.FileInfo{Name: "/", Mode: fs.ModeDir | 0o755}}}}
}

// do calls op with the lock held and the name cleaned, and gives its error the usual shape.
func (m *memoryFS) do(ctx context.Context, what, name string, op func(name string) error) error {
	err := pace.ContextError(ctx)
	if !path.IsAbs(name) {
		err = fmt.Errorf("the path is not absolute: %w", fs.ErrInvalid)
	}
	if err == nil {
		m.mu.Lock()
		defer m.mu.Unlock()
		err = op(path.Clean(name))
	}
	if err != nil {
		return &fs.PathError{Op: what, Path: m.URL(name), Err: err}
	}
	return nil
}

func (m *memoryFS) find(name string) (memoryFile, error) {
	file, found := m.files[name]
	if !found {
		return file, fs.ErrNotExist
	}
	return file, nil
}

func (m *memoryFS) put(name string, mode fs.FileMode, content []byte) {
	info := hadoopfs.FileInfo{Name: path.Base(name), Size: int64(len(content)), ModTime: time.Now().Truncate(time.Millisecond), Mode: mode}
	m.files[name] = memoryFile{info, content}
}

func (m *memoryFS) mkdirAll(name string, perm fs.FileMode) error {
	if file, found := m.files[name]; found {
		if !file.info.IsDir() {
			return syscall.ENOTDIR
		}
		return nil
	}
	err := m.mkdirAll(path.Dir(name), perm)
	if err == nil {
		m.put(name, fs.ModeDir|perm, nil)
	}
	return err
}

func (m *memoryFS) URL(name string) string               { return "memory://" + name }
func (m *memoryFS) Home(context.Context) (string, error) { return "/user/test", nil }
func (m *memoryFS) Close() error                         { return nil }

func (m *memoryFS) Stat(ctx context.Context, name string) (info hadoopfs.FileInfo, err error) {
	err = m.do(ctx, "stat", name, func(name string) error {
		file, err := m.find(name)
		info = file.info
		return err
	})
	return info, err
}

func (m *memoryFS) ReadDir(ctx context.Context, name string) (list []hadoopfs.FileInfo, err error) {
	err = m.do(ctx, "list", name, func(name string) error {
		if dir, err := m.find(name); !dir.info.IsDir() {
			return cmp.Or(err, error(syscall.ENOTDIR))
		}
		for _, other := range slices.Sorted(maps.Keys(m.files)) {
			if path.Dir(other) == name && other != name {
				list = append(list, m.files[other].info)
			}
		}
		return nil
	})
	return list, err
}

func (m *memoryFS) Open(ctx context.Context, name string, offset, length int64) (content io.ReadCloser, err error) {
	err = m.do(ctx, "open", name, func(name string) error {
		file, err := m.find(name)
		switch {
		case err != nil:
			return err
		case file.info.IsDir():
			return syscall.EISDIR
		case offset < 0:
			return fmt.Errorf("the offset %d is negative: %w", offset, fs.ErrInvalid)
		}
		part := file.content[min(offset, file.info.Size):]
		if length >= 0 {
			part = part[:min(length, int64(len(part)))]
		}
		content = io.NopCloser(bytes.NewReader(part))
		return nil
	})
	return content, err
}

func (m *memoryFS) Create(ctx context.Context, name string, content io.Reader, perm fs.FileMode) error {
	var data bytes.Buffer
	var err error
	for err == nil && ctx.Err() == nil {
		_, err = io.CopyN(&data, content, 1<<20)
	}
	return m.do(ctx, "create", name, func(name string) error {
		if err != io.EOF { //nolint:errorlint // One that wraps io.EOF is a failure.
			return err
		}
		if m.files[name].info.IsDir() {
			return fs.ErrExist
		}
		if err := m.mkdirAll(path.Dir(name), 0o755); err != nil {
			return err
		}
		m.put(name, perm, data.Bytes())
		return nil
	})
}

func (m *memoryFS) MkdirAll(ctx context.Context, name string, perm fs.FileMode) error {
	return m.do(ctx, "mkdir", name, func(name string) error { return m.mkdirAll(name, perm) })
}

func (m *memoryFS) RemoveAll(ctx context.Context, name string) error {
	return m.do(ctx, "remove", name, func(name string) error {
		if name == "/" {
			return fs.ErrInvalid
		}
		maps.DeleteFunc(m.files, func(other string, _ memoryFile) bool { return other == name || strings.HasPrefix(other, name+"/") })
		return nil
	})
}
