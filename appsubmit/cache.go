package appsubmit

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/yarnkit/yarnkit/hadoopfs"
	"github.com/yarnkit/yarnkit/internal/files/staging"
	"github.com/yarnkit/yarnkit/internal/wire/launch"
	"github.com/yarnkit/yarnkit/yarn"
)

// cache keeps a user's files from one application to the next, each in a folder
// named after the hash of its content.
//
// An entry is never replaced, as a new modification time would fail the
// applications that use it. So each upload has a name of its own, and two that
// race leave two good copies.
type cache struct {
	root *stagingRoot
	dir  string

	// claimed holds the hashes that this application uses. A NodeManager links
	// each source only once, so a second file with the same content needs a copy.
	claimed sync.Map
	// missed says that a file of this application was not there.
	missed atomic.Bool
}

func newCache(root *stagingRoot, user string, bounded bool) *cache {
	prefix := "cache-"
	if bounded {
		prefix = "recent-"
	}
	return &cache{root: root, dir: path.Join(root.dir, prefix+staging.PlainName(user))}
}

// place stages s from the cache, after adding it if need be. It reports false
// if s has to be uploaded in the ordinary way.
func (c *cache) place(ctx context.Context, s *source) (bool, error) {
	if _, err := c.root.makePrivate(ctx, c.dir); err != nil {
		return false, err
	}
	if err := s.digest.await(ctx); err != nil {
		return false, err
	}
	if _, taken := c.claimed.LoadOrStore(s.digest.sum, true); taken {
		return false, nil
	}
	dir := path.Join(c.dir, s.digest.sum)
	entries, err := c.root.ReadDir(ctx, dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return false, fmt.Errorf("look for %q in the cache: %w", s.Name, err)
	}
	if slices.ContainsFunc(entries, isEvictionMark) {
		c.missed.Store(true)
		return false, nil
	}
	s.Visibility = yarn.VisibilityPrivate
	for _, entry := range entries {
		if s.canUse(entry) {
			s.record(c.root.URL(path.Join(dir, entry.Name)), entry)
			s.meter.stored.Store(entry.Size)
			return true, nil
		}
	}
	c.missed.Store(true)
	return true, s.upload(ctx, c.root, path.Join(dir, rand.Text()+"-"+staging.PlainName(s.base())))
}

// canUse passes over uploads under way, and names by which a NodeManager would unpack wrongly.
func (s *source) canUse(entry hadoopfs.FileInfo) bool {
	sameKind := launch.IsArchive(entry.Name) && strings.EqualFold(path.Ext(entry.Name), path.Ext(s.base()))
	return !strings.HasPrefix(entry.Name, ".") && entry.Size == s.size() && (sameKind || !s.Unpack)
}
