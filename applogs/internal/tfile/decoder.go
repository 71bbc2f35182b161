package tfile

import (
	"bufio"
	"errors"
	"fmt"
	"io"

	"github.com/yarnkit/yarnkit/applogs/internal/logfile"
)

// maxText bounds names and keys. It is the most that a 2-byte length can say.
const maxText = 1<<16 + 2

// decoder reads the format's small values. After its first error, which it keeps,
// they are all zero.
type decoder struct {
	r   *bufio.Reader
	err error
}

func newDecoder(r io.Reader) *decoder {
	return &decoder{r: bufio.NewReaderSize(r, bufferSize)}
}

// fail notes a breach of the format, unless an earlier error explains it.
func (d *decoder) fail(format string, args ...any) error {
	if d.err == nil {
		d.err = fmt.Errorf("%w: %s", logfile.ErrCorrupt, fmt.Sprintf(format, args...))
	}
	return d.err
}

func (d *decoder) note(err error) {
	if errors.Is(err, io.EOF) {
		err = logfile.ErrShort
	}
	if d.err == nil {
		d.err = err
	}
}

// more reports whether there is anything left to read.
func (d *decoder) more() bool {
	if d.err != nil {
		return false
	}
	_, err := d.r.Peek(1)
	if !errors.Is(err, io.EOF) {
		d.note(err)
	}
	return err == nil
}

// bigEndian appends n bytes to the number high.
func (d *decoder) bigEndian(high int64, n int) int64 {
	for range n {
		b, err := d.r.ReadByte()
		d.note(err)
		high = high<<8 | int64(b)
	}
	if d.err != nil {
		return 0
	}
	return high
}

func (d *decoder) signedByte() int64 { return int64(int8(d.bigEndian(0, 1))) }

// varint reads TFile's own kind, whose first byte tells both the length and the
// highest bits.
func (d *decoder) varint() int64 {
	switch first := d.signedByte(); {
	case first >= -32:
		return first
	case first >= -72:
		return d.bigEndian(first+52, 1)
	case first >= -104:
		return d.bigEndian(first+88, 2)
	case first >= -120:
		return d.bigEndian(first+112, 3)
	default:
		return d.bigEndian(d.signedByte(), int(first)+128)
	}
}

func (d *decoder) count() int64 {
	n := d.varint()
	if n < 0 {
		_ = d.fail("a length is negative")
		return 0
	}
	return n
}

func (d *decoder) region() region { return region{d.count(), d.count(), d.count()} }

// text reads a string whose length is a varint.
func (d *decoder) text() string { return d.take(d.count()) }

// utf reads a string as Java's DataOutput writes it.
func (d *decoder) utf() string { return logfile.JavaString([]byte(d.take(d.bigEndian(0, 2)))) }

func (d *decoder) take(n int64) string {
	if n > maxText {
		_ = d.fail("a name of %d bytes is too long", n)
	}
	if d.err != nil {
		return ""
	}
	data := make([]byte, n)
	_, err := io.ReadFull(&logfile.Exact{R: d.r, N: n}, data)
	d.note(err)
	return string(data)
}
