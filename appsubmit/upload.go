package appsubmit

import (
	"context"
	"fmt"
	"io"
	"os"
	"path"

	"golang.org/x/sync/errgroup"

	"github.com/yarnkit/yarnkit/hadoopfs"
	"github.com/yarnkit/yarnkit/internal/files/staging"
)

// parallelism is how many files are uploaded, examined or removed at once.
const parallelism = 8

// uploadAll copies the sources that are not used in place into dir, or into the cache.
func uploadAll(ctx context.Context, root *stagingRoot, dir string, cache *cache, sources []*source) error {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(parallelism)
	for i, s := range sources {
		if s.inPlace() {
			continue
		}
		// The number keeps files of one name from different folders apart.
		name := path.Join(dir, fmt.Sprintf("%d-%s", i, staging.PlainName(s.base())))
		group.Go(func() error {
			if s.Cached {
				if placed, err := cache.place(ctx, s); placed || err != nil {
					return err
				}
			}
			return s.upload(ctx, root, name)
		})
	}
	return group.Wait()
}

func (s *source) upload(ctx context.Context, fsys hadoopfs.FS, name string) error {
	file, err := s.open()
	if err != nil {
		return err
	}
	defer file.Close()
	switch local := file.(type) {
	case *os.File:
		s.meter.reading.Store(local)
	case strippedFile:
		s.meter.reading.Store(local.whole)
	}
	var content io.Reader = file
	if s.Cached {
		content = &verifier{content: content, want: s.digest.check}
	}
	// A NodeManager makes its copy executable, whatever the permissions here.
	if err := fsys.Create(ctx, name, content, 0o600); err != nil {
		return fmt.Errorf("upload %q: %w", s.Name, err)
	}
	info, err := fsys.Stat(ctx, name)
	if err != nil {
		return fmt.Errorf("upload %q: %w", s.Name, err)
	}
	s.record(fsys.URL(name), info)
	s.meter.stored.Store(info.Size)
	return nil
}
