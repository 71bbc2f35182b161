package appsubmit

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"hash/crc32"
	"io"

	"github.com/yarnkit/yarnkit/internal/pace"
)

// A digest identifies the content of a cached file.
type digest struct {
	sum string // the SHA-256, which names its place in the cache
	// check notices a change before the upload's end, far more quickly than a second SHA-256 would.
	check uint32
}

func (s *source) computeDigest(ctx context.Context) error {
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
	s.digest = digest{hex.EncodeToString(sum.Sum(nil)), check.Sum32()}
	return nil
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
