package auth

import (
	"errors"
	"math/bits"
)

// errTruncated reports a value that runs past the end of the input.
var errTruncated = errors.New("the data is cut short or damaged")

// A number from -112 to 127 is one byte. Any other starts with a byte that gives
// its sign and length, followed by its big-endian magnitude (complemented if negative).
const (
	positiveBase = -112
	negativeBase = -120
)

// appendVarInt appends a variable-length integer.
func appendVarInt(buf []byte, n int64) []byte {
	if n >= positiveBase && n <= 127 {
		return append(buf, byte(n))
	}
	base := positiveBase
	if n < 0 {
		base, n = negativeBase, ^n
	}
	size := (bits.Len64(uint64(n)) + 7) / 8
	buf = append(buf, byte(base-size))
	for i := size - 1; i >= 0; i-- {
		buf = append(buf, byte(n>>(8*i)))
	}
	return buf
}

// appendWithLength appends b after its length.
func appendWithLength[T string | []byte](buf []byte, b T) []byte {
	return append(appendVarInt(buf, int64(len(b))), b...)
}

// A writableReader decodes values of the Writable encoding, which Hadoop uses for tokens.
// After a failure every value is zero and Err says so.
type writableReader struct {
	rest []byte
	err  error
}

// newWritableReader returns a writableReader of data.
func newWritableReader(data []byte) *writableReader { return &writableReader{rest: data} }

// Err returns [errTruncated] if any read has failed.
func (r *writableReader) Err() error { return r.err }

// Int reads a variable-length integer.
func (r *writableReader) Int() int64 {
	first := r.take(1)
	if first == nil {
		return 0
	}
	lead := int64(int8(first[0]))
	switch {
	case lead >= positiveBase:
		return lead
	case lead >= negativeBase:
		return r.magnitude(positiveBase - lead)
	}
	return ^r.magnitude(negativeBase - lead)
}

// Count reads the number of items that follow, which cannot exceed the bytes that remain.
func (r *writableReader) Count() int {
	n := r.Int()
	if r.err != nil || n < 0 || n > int64(len(r.rest)) {
		r.err = errTruncated
		return 0
	}
	return int(n)
}

// Bytes reads a length and that many bytes, which alias the input.
func (r *writableReader) Bytes() []byte { return r.take(int64(r.Count())) }

// Text reads a length and that many bytes.
func (r *writableReader) Text() string { return string(r.Bytes()) }

func (r *writableReader) magnitude(size int64) (n int64) {
	for _, b := range r.take(size) {
		n = n<<8 | int64(b)
	}
	return n
}

func (r *writableReader) take(n int64) []byte {
	if r.err != nil || n > int64(len(r.rest)) {
		r.err = errTruncated
		return nil
	}
	taken := r.rest[:n:n]
	r.rest = r.rest[n:]
	return taken
}
