package hadoopfs

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"time"

	"github.com/yarnkit/yarnkit/hadoopfs/internal/store"
	"github.com/yarnkit/yarnkit/internal/pace"
	"github.com/yarnkit/yarnkit/yarnconf"
)

// Local returns this machine's file system. A cluster can use its files only if
// every node sees them under the same path: on one machine, or a shared mount.
func Local() FS { return local{} }

type local struct{}

func openLocal(_ *yarnconf.Config, host string, _ Options) (FS, error) {
	if host != "" && host != "localhost" {
		return nil, fmt.Errorf("it names the host %q: a local path takes three slashes, as in file:///tmp", host)
	}
	return Local(), nil
}

func (local) URL(name string) string { return "file://" + name }

func (local) Home(context.Context) (string, error) {
	home, err := os.UserHomeDir()
	return filepath.ToSlash(home), err
}

func (local) Stat(_ context.Context, name string) (FileInfo, error) {
	info, err := os.Stat(name)
	if err != nil {
		return FileInfo{}, err
	}
	return localInfo(info), nil
}

func (local) ReadDir(_ context.Context, name string) ([]FileInfo, error) {
	entries, err := os.ReadDir(name)
	if err != nil {
		return nil, err
	}
	infos := make([]FileInfo, 0, len(entries))
	for _, entry := range entries {
		if store.IsTemporary(entry.Name()) {
			continue
		}
		info, err := entry.Info()
		if errors.Is(err, fs.ErrNotExist) {
			continue // removed since the listing
		}
		if err != nil {
			return nil, err
		}
		infos = append(infos, localInfo(info))
	}
	return infos, nil
}

func localInfo(info fs.FileInfo) FileInfo {
	return FileInfo{Name: info.Name(), Size: info.Size(), ModTime: info.ModTime().Truncate(time.Millisecond), Mode: info.Mode()}
}

func (local) Open(ctx context.Context, name string, offset, length int64) (io.ReadCloser, error) {
	file, err := os.Open(name)
	if err != nil {
		return nil, err
	}
	if _, err := file.Seek(offset, io.SeekStart); err != nil {
		return nil, errors.Join(err, file.Close())
	}
	content := store.WithContext(ctx, file)
	if length >= 0 {
		content = io.LimitReader(content, length)
	}
	return struct {
		io.Reader
		io.Closer
	}{content, file}, nil
}

func (local) Create(ctx context.Context, name string, content io.Reader, perm fs.FileMode) error {
	if err := os.MkdirAll(path.Dir(name), 0o755); err != nil {
		return err
	}
	temporary := store.TemporaryName(name)
	file, err := os.OpenFile(temporary, os.O_WRONLY|os.O_CREATE|os.O_EXCL, perm)
	if err != nil {
		return err
	}
	err = fill(ctx, file, content)
	// The umask has narrowed perm, and HDFS would not have.
	if err = errors.Join(err, file.Chmod(perm), file.Close()); err == nil {
		err = os.Rename(temporary, name)
	}
	if err != nil {
		return errors.Join(err, os.Remove(temporary))
	}
	return nil
}

// copyStep is how much the kernel copies between two looks at the context.
const copyStep = 4 << 20

// fill copies content to file until ctx ends. A regular file is not wrapped in
// another reader, which would hide it from the kernel's own file-to-file copy.
func fill(ctx context.Context, file *os.File, content io.Reader) error {
	if !isRegularFile(content) {
		_, err := io.Copy(file, store.WithContext(ctx, content))
		return err
	}
	for ctx.Err() == nil {
		if n, err := file.ReadFrom(io.LimitReader(content, copyStep)); err != nil || n < copyStep {
			return err
		}
	}
	return pace.ContextError(ctx)
}

func isRegularFile(r io.Reader) bool {
	file, ok := r.(*os.File)
	if !ok {
		return false
	}
	info, err := file.Stat()
	return err == nil && info.Mode().IsRegular()
}

func (local) MkdirAll(_ context.Context, name string, perm fs.FileMode) error {
	return os.MkdirAll(name, perm)
}

func (local) RemoveAll(_ context.Context, name string) error { return os.RemoveAll(name) }

func (local) Rename(_ context.Context, from, to string) error { return os.Rename(from, to) }

func (local) HasPermissions(string) bool { return runtime.GOOS != "windows" }

func (local) Close() error { return nil }
