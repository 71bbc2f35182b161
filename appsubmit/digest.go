package appsubmit

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"hash/crc32"
	"io"
	"sync"

	"github.com/yarnkit/yarnkit/internal/pace"
)

// A digest identifies the content of a cached file. Its fields are set once await has returned nil.
type digest struct {
	sum string // the SHA-256, which names its place in the cache
	// check notices a change before the upload's end, far more quickly than a second SHA-256 would.
	check uint32

	err   error
	ready chan struct{}
}

// hashAhead starts on the digests of the cached sources, so that they are made while the daemons are asked.
func hashAhead(ctx context.Context, sources []*source) (stop func()) {
	ctx, cancel := context.WithCancel(ctx)
	var hashing sync.WaitGroup
	slots := make(chan struct{}, parallelism)
	for _, s := range sources {
		if !s.Cached {
			continue
		}
		s.digest = &digest{ready: make(chan struct{})}
		hashing.Go(func() {
			slots <- struct{}{}
			s.digest.err = s.digest.compute(ctx, s)
			close(s.digest.ready)
			<-slots
		})
	}
	return func() {
		cancel()
		hashing.Wait()
	}
}

func (d *digest) compute(ctx context.Context, s *source) error {
	content, err := s.open()
	if err != nil {
		return err
	}
	defer content.Close()
	defer context.AfterFunc(ctx, func() { _ = content.Close() })() // Gigabytes take a while.
	sum, check := sha256.New(), crc32.NewIEEE()
	if _, err := io.Copy(io.MultiWriter(sum, check), content); err != nil {
		return cmp.Or(pace.ContextError(ctx), err)
	}
	d.sum, d.check = hex.EncodeToString(sum.Sum(nil)), check.Sum32()
	return nil
}

func (d *digest) await(ctx context.Context) error {
	select {
	case <-d.ready:
		return d.err
	case <-ctx.Done():
		return pace.ContextError(ctx)
	}
}

// verifier fails at the end of content that is not what was hashed, so that
// the cache never holds a file under the wrong hash.
type verifier struct {
	content   io.Reader
	got, want uint32
}

func (v *verifier) Read(p []byte) (int, error) {
	n, err := v.content.Read(p)
	v.got = crc32.Update(v.got, crc32.IEEETable, p[:n])
	if errors.Is(err, io.EOF) && v.got != v.want {
		err = errors.New("the file changed while it was being staged")
	}
	return n, err
}
