package appsubmit

import (
	"context"
	"crypto/sha256"
	"fmt"
	"io"
	"path"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/yarnkit/yarnkit/hadoopfs"
)

// parallelism is how many files are uploaded, examined or removed at once.
const parallelism = 8

// uploadAll copies the sources that are not used in place into dir, or into the cache.
func uploadAll(ctx context.Context, root *stagingRoot, dir string, cache *cache, sources []*source, meter *meter) error {
	defer meter.finish()
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(parallelism)
	for i, s := range sources {
		if s.inPlace() {
			continue
		}
		// The number keeps files of one name from different folders apart.
		name := path.Join(dir, fmt.Sprintf("%d-%s", i, plainName(s.base())))
		group.Go(func() error {
			if s.Cached {
				if placed, err := cache.place(ctx, s, meter); placed || err != nil {
					return err
				}
			}
			return s.upload(ctx, root, name, meter)
		})
	}
	return group.Wait()
}

func (s *source) upload(ctx context.Context, fsys hadoopfs.FS, name string, meter io.Writer) error {
	file, err := s.open()
	if err != nil {
		return err
	}
	defer file.Close()
	content := io.TeeReader(file, meter)
	if s.sum != "" {
		content = verifier{content, sha256.New(), s.sum}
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
	return nil
}

// meter counts the bytes written to it, for [Spec.OnUpload].
type meter struct {
	mu       sync.Mutex
	report   func(Upload) // nil once finished
	progress Upload
	reported time.Time
}

func newMeter(sources []*source, report func(Upload)) *meter {
	m := &meter{report: report}
	for _, s := range sources {
		m.progress.Total += s.size()
	}
	m.tell()
	return m
}

func (m *meter) Write(p []byte) (int, error) {
	m.add(int64(len(p)))
	return len(p), nil
}

func (m *meter) add(bytes int64) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.progress.Sent += bytes
	m.progress.Total = max(m.progress.Total, m.progress.Sent) // A file may have grown.
	if m.progress.Sent < m.progress.Total && time.Since(m.reported) >= 100*time.Millisecond {
		m.tell()
	}
}

// finish also silences the meter: an HTTP transport may read on after a failure.
func (m *meter) finish() {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.tell()
	m.report = nil
}

func (m *meter) tell() {
	if m.report != nil {
		m.report(m.progress)
		m.reported = time.Now()
	}
}
