package logfile

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"unicode/utf16"
)

// ErrShort is the error for data that stops before its stated length.
var ErrShort = fmt.Errorf("%w: it ends in the middle of a record", ErrCorrupt)

// Exact reads the next N bytes of R, and fails with [ErrShort] if there are fewer.
type Exact struct {
	R io.Reader
	N int64
}

func (e *Exact) Read(p []byte) (int, error) {
	if e.N <= 0 {
		return 0, io.EOF
	}
	n, err := e.R.Read(p[:min(int64(len(p)), e.N)])
	e.N -= int64(n)
	if e.N > 0 && errors.Is(err, io.EOF) {
		err = ErrShort
	}
	return n, err
}

// JavaString decodes the bytes of Java's writeUTF. They are UTF-8, except that a
// character above U+FFFF is stored as two surrogates of three bytes each.
func JavaString(data []byte) string {
	const lead = 0xed
	surrogate := func(b []byte) rune { return 0xd000 | rune(b[1]&0x3f)<<6 | rune(b[2]&0x3f) }
	var out bytes.Buffer
	for len(data) > 0 {
		if len(data) >= 6 && data[0] == lead && data[1] >= 0xa0 && data[3] == lead {
			out.WriteRune(utf16.DecodeRune(surrogate(data), surrogate(data[3:])))
			data = data[6:]
		} else {
			out.WriteByte(data[0])
			data = data[1:]
		}
	}
	return out.String()
}
