package store

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"time"

	"github.com/yarnkit/yarnkit/internal/files/staging"
	"github.com/yarnkit/yarnkit/service/internal/plan"
)

const (
	filesDir = "files"
	// unusedAfter tells a file that no plan needs any more from one whose request is still to come.
	unusedAfter = 24 * time.Hour
)

// Upload copies a local file into the folder unless it is there, and returns its URL.
func (f Folder) Upload(ctx context.Context, local string) (url string, err error) {
	file, err := os.Open(local)
	if err != nil {
		return "", err
	}
	defer file.Close()
	hash := sha256.New()
	size, err := io.Copy(hash, file)
	if err != nil {
		return "", err
	}
	name := path.Join(f.Dir, filesDir, fmt.Sprintf("%x-%s", hash.Sum(nil)[:16], staging.PlainName(filepath.Base(local))))
	if _, err = f.FS.Stat(ctx, name); errors.Is(err, fs.ErrNotExist) {
		err = f.FS.Create(ctx, name, io.NewSectionReader(file, 0, size), 0o600)
	}
	return f.FS.URL(name), err
}

// RemoveUnusedFiles removes old uploads that p does not use.
func (f Folder) RemoveUnusedFiles(ctx context.Context, now time.Time, p *plan.Service) error {
	entries, err := f.FS.ReadDir(ctx, path.Join(f.Dir, filesDir))
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	for _, entry := range entries {
		used := slices.ContainsFunc(p.Components, func(c plan.Component) bool {
			return slices.ContainsFunc(c.Container.Files, func(file plan.File) bool { return path.Base(file.URL) == entry.Name })
		})
		if !used && now.Sub(entry.ModTime) > unusedAfter {
			err = errors.Join(err, f.Remove(ctx, path.Join(filesDir, entry.Name)))
		}
	}
	return err
}
