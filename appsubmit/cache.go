package appsubmit

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"hash"
	"io"
	"io/fs"
	"path"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/yarnkit/yarnkit/hadoopfs"
	"github.com/yarnkit/yarnkit/internal/files/staging"
	"github.com/yarnkit/yarnkit/internal/pace"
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
	sum, err := s.hash(ctx)
	if err != nil {
		return false, err
	}
	if _, taken := c.claimed.LoadOrStore(sum, true); taken {
		return false, nil
	}
	if _, err := c.root.makePrivate(ctx, c.dir); err != nil {
		return false, err
	}
	dir := path.Join(c.dir, sum)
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
	s.sum = sum
	return true, s.upload(ctx, c.root, path.Join(dir, rand.Text()+"-"+staging.PlainName(s.base())))
}

// canUse passes over uploads under way, and names by which a NodeManager would unpack wrongly.
func (s *source) canUse(entry hadoopfs.FileInfo) bool {
	sameKind := launch.IsArchive(entry.Name) && strings.EqualFold(path.Ext(entry.Name), path.Ext(s.base()))
	return !strings.HasPrefix(entry.Name, ".") && entry.Size == s.size() && (sameKind || !s.Unpack)
}

func (s *source) hash(ctx context.Context) (string, error) {
	content, err := s.open()
	if err != nil {
		return "", err
	}
	defer content.Close()
	defer context.AfterFunc(ctx, func() { _ = content.Close() })() // Gigabytes take a while.
	h := sha256.New()
	if _, err := io.Copy(h, content); err != nil {
		return "", cmp.Or(pace.ContextError(ctx), err)
	}
	return hex.EncodeToString(h.Sum(nil)), nil
}

// verifier fails at the end of content that is not what was hashed, so that
// the cache never holds a file under the wrong hash.
type verifier struct {
	content io.Reader
	hash    hash.Hash
	want    string
}

func (v verifier) Read(p []byte) (int, error) {
	n, err := v.content.Read(p)
	v.hash.Write(p[:n])
	if errors.Is(err, io.EOF) && hex.EncodeToString(v.hash.Sum(nil)) != v.want {
		err = errors.New("the file changed while it was being staged")
	}
	return n, err
}
