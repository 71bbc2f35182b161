package store

import (
	"context"
	"crypto/rand"
	"io"
	"path"
	"regexp"

	"github.com/yarnkit/yarnkit/internal/pace"
)

// TemporaryName returns an unused name beside name, for a file that is being
// written. It starts with a dot, which hides it from Hadoop's jobs.
func TemporaryName(name string) string {
	return path.Join(path.Dir(name), "."+rand.Text()+".tmp")
}

var temporary = regexp.MustCompile(`^\.[A-Z2-7]{26,}\.tmp$`)

// IsTemporary reports whether the last element of a path comes from
// [TemporaryName]. Listings leave such files out: their writer is still at work,
// or was killed.
func IsTemporary(base string) bool { return temporary.MatchString(base) }

// WithContext returns a reader that fails once ctx has ended, to stop a long copy.
func WithContext(ctx context.Context, r io.Reader) io.Reader { return contextReader{ctx, r} }

type contextReader struct {
	ctx context.Context
	r   io.Reader
}

func (r contextReader) Read(p []byte) (int, error) {
	if err := pace.ContextError(r.ctx); err != nil {
		return 0, err
	}
	return r.r.Read(p)
}
