package logfile

import (
	"bufio"
	"compress/zlib"
	"errors"
	"fmt"
	"io"
)

// Decompress returns the content of a block that was stored with the named codec. Its
// errors match [ErrCorrupt], unless the block failed to arrive. A checksum is verified
// only when the end is read.
func Decompress(codec string, stored io.Reader) (io.Reader, error) {
	switch codec {
	case "none":
		return stored, nil
	case "gz": // which is zlib's framing, not gzip's
		source := &transfer{r: stored}
		raw, err := zlib.NewReader(bufio.NewReaderSize(source, 32<<10))
		return inflater{raw, source}, source.explain(err)
	}
	return nil, fmt.Errorf("the logs are compressed with %q, and only gz can be read: %w", codec, errors.ErrUnsupported)
}

type inflater struct {
	raw    io.Reader
	source *transfer
}

func (i inflater) Read(p []byte) (int, error) {
	n, err := i.raw.Read(p)
	return n, i.source.explain(err)
}

// A transfer remembers whether it broke, since zlib has one error for that and for a short block.
type transfer struct {
	r      io.Reader
	broken bool
}

func (t *transfer) Read(p []byte) (int, error) {
	n, err := t.r.Read(p)
	t.broken = t.broken || err != nil && !errors.Is(err, io.EOF)
	return n, err
}

func (t *transfer) explain(err error) error {
	if err == nil || errors.Is(err, io.EOF) || t.broken {
		return err
	}
	return fmt.Errorf("%w: %w", ErrCorrupt, err)
}
