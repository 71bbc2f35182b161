package convert

import (
	"cmp"
	"iter"

	"google.golang.org/protobuf/encoding/protowire"
)

// A tag is a field's number and wire type, as they are encoded.
type tag uint64

const (
	varint    = tag(protowire.VarintType)
	delimited = tag(protowire.BytesType)
)

type field struct {
	tag     tag
	whole   []byte
	content []byte // of a delimited field
	number  int64  // of a varint
}

// fields yields the fields of an encoded message. At a malformed one it stops, and sets *err if that is nil.
func fields(message []byte, err *error) iter.Seq[field] {
	return func(yield func(field) bool) {
		for len(message) > 0 {
			f, n := firstField(message)
			if n < 0 {
				*err = cmp.Or(*err, protowire.ParseError(n))
				return
			}
			if message = message[n:]; !yield(f) {
				return
			}
		}
	}
}

// firstField returns the length of the field, or a negative error code as protowire does.
func firstField(message []byte) (f field, n int) {
	number, kind, tagSize := protowire.ConsumeTag(message)
	if tagSize < 0 {
		return f, tagSize
	}
	switch value := message[tagSize:]; kind {
	case protowire.BytesType:
		f.content, n = protowire.ConsumeBytes(value)
	case protowire.VarintType:
		var unsigned uint64
		unsigned, n = protowire.ConsumeVarint(value)
		f.number = int64(unsigned)
	default:
		n = protowire.ConsumeFieldValue(number, kind, value)
	}
	if n < 0 {
		return f, n
	}
	f.tag, f.whole = tag(protowire.EncodeTag(number, kind)), message[:tagSize+n]
	return f, len(f.whole)
}

// text returns the content as a string, and shares the memory of likely if they are equal.
func (f field) text(likely string) string {
	if string(f.content) == likely {
		return likely
	}
	return string(f.content)
}
