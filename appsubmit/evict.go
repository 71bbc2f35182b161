package appsubmit

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"path"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/yarnkit/yarnkit/hadoopfs"
	"github.com/yarnkit/yarnkit/internal/format/manifest"
	"github.com/yarnkit/yarnkit/yarn"
)

const (
	// A bounded cache with more than cacheLimit entries is trimmed to cacheKept. The gap makes that rare.
	cacheLimit, cacheKept = 32, 16
	// evictionMark is an empty file in an entry that no further application may use.
	evictionMark = ".evicted"
)

func isEvictionMark(file hadoopfs.FileInfo) bool { return file.Name == evictionMark }

// A cacheEntry is the folder of one hash.
type cacheEntry struct {
	sum   string
	files []hadoopfs.FileInfo
	added time.Time
}

// trim bounds the cache. A failure is only logged, as the next upload tries again.
func (c *cache) trim(ctx context.Context, log *slog.Logger, owner string) {
	ctx, cancel := context.WithTimeout(ctx, sweepTimeout)
	defer cancel()
	if err := c.evict(ctx, owner); err != nil {
		log.DebugContext(ctx, "could not trim the cache", "error", err)
	}
}

// evict marks entries, and then looks again at what applications use. A submitter makes its
// application's folder before it looks in the cache, so it either sees the mark or is seen here.
func (c *cache) evict(ctx context.Context, owner string) error {
	entries, err := c.surplus(ctx)
	if err == nil {
		entries, err = c.unused(ctx, entries, owner)
	}
	if err != nil {
		return err
	}
	if err := forEach(ctx, entries, c.mark); err != nil {
		return err
	}
	if entries, err = c.unused(ctx, entries, owner); err != nil {
		return err
	}
	return forEach(ctx, entries, c.remove)
}

func forEach(ctx context.Context, entries []*cacheEntry, do func(context.Context, *cacheEntry) error) error {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(parallelism)
	for _, entry := range entries {
		group.Go(func() error { return do(ctx, entry) })
	}
	return group.Wait()
}

// surplus returns all but the newest entries of a cache that is over its limit.
func (c *cache) surplus(ctx context.Context) (entries []*cacheEntry, err error) {
	dirs, err := c.root.ReadDir(ctx, c.dir)
	for _, dir := range dirs {
		if dir.IsDir() {
			entries = append(entries, &cacheEntry{sum: dir.Name})
		}
	}
	if err != nil || len(entries) <= cacheLimit {
		return nil, err
	}
	if err := forEach(ctx, entries, c.list); err != nil {
		return nil, err
	}
	slices.SortFunc(entries, func(a, b *cacheEntry) int { return b.added.Compare(a.added) })
	return entries[cacheKept:], nil
}

func (c *cache) list(ctx context.Context, entry *cacheEntry) (err error) {
	entry.files, err = c.root.ReadDir(ctx, path.Join(c.dir, entry.sum))
	for _, file := range entry.files {
		if !isEvictionMark(file) && file.ModTime.After(entry.added) {
			entry.added = file.ModTime
		}
	}
	return err
}

func (c *cache) mark(ctx context.Context, entry *cacheEntry) error {
	return c.root.Create(ctx, path.Join(c.dir, entry.sum, evictionMark), strings.NewReader(""), 0o600)
}

// unused returns the entries that no manifest names. It fails while an application is being staged, which may use any.
func (c *cache) unused(ctx context.Context, entries []*cacheEntry, owner string) ([]*cacheEntry, error) {
	if len(entries) == 0 {
		return nil, nil
	}
	dirs, err := c.root.ReadDir(ctx, c.root.dir)
	if err != nil {
		return nil, err
	}
	for _, dir := range dirs {
		if _, err := yarn.ParseApplicationID(dir.Name); err != nil || !dir.IsDir() || owner != "" && dir.Owner != owner {
			continue
		}
		files, err := c.root.filesOf(ctx, dir.Name)
		if err != nil && (!errors.Is(err, fs.ErrNotExist) || !c.root.isOlder(ctx, dir, forgottenAge)) {
			return nil, fmt.Errorf("the files of %s are not known: %w", dir.Name, err)
		}
		for _, file := range files {
			entries = slices.DeleteFunc(entries, func(e *cacheEntry) bool { return strings.Contains(file.URL, e.sum) })
		}
	}
	return entries, nil
}

func (r *stagingRoot) filesOf(ctx context.Context, app string) ([]manifest.File, error) {
	content, err := r.Open(ctx, path.Join(r.dir, app, manifest.Name), 0, -1)
	if err != nil {
		return nil, err
	}
	defer content.Close()
	m, err := manifest.Read(content)
	if err != nil {
		return nil, err
	}
	return m.Files, nil
}

// remove leaves the mark until last, as few file systems remove a folder in one step.
func (c *cache) remove(ctx context.Context, entry *cacheEntry) error {
	dir := path.Join(c.dir, entry.sum)
	for _, file := range slices.DeleteFunc(entry.files, isEvictionMark) {
		if err := c.root.RemoveAll(ctx, path.Join(dir, file.Name)); err != nil {
			return err
		}
	}
	return c.root.RemoveAll(ctx, dir)
}
