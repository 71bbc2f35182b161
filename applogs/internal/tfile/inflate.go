package tfile

import (
	"bufio"
	"compress/zlib"
	"errors"
	"fmt"
	"io"
)

// inflate decompresses a block. Its errors match [ErrCorrupt], unless the block failed to arrive.
func inflate(stored io.Reader) (io.Reader, error) {
	source := &transfer{r: stored}
	raw, err := zlib.NewReader(bufio.NewReaderSize(source, bufferSize))
	return inflater{raw, source}, source.explain(err)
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
