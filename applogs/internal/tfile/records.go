package tfile

import (
	"io"
	"strconv"

	"github.com/yarnkit/yarnkit/applogs/internal/logfile"
	"github.com/yarnkit/yarnkit/yarn"
)

func walkBlock(block *decoder, visit func(logfile.Log) error) error {
	record := newDecoder(nil)
	for block.more() {
		key := block.text()
		record.r.Reset(&valueReader{block: block})
		// A key starts with its length once more. The records that are not a
		// container's hold the version, the owner and the access lists.
		if id, err := yarn.ParseContainerID(key[min(2, len(key)):]); err == nil {
			if err := walkContainer(id, record, visit); err != nil {
				return err
			}
		}
		if _, err := io.Copy(io.Discard, record.r); err != nil {
			return err
		}
	}
	return block.err
}

func walkContainer(id yarn.ContainerID, record *decoder, visit func(logfile.Log) error) error {
	for record.more() {
		name, digits := record.utf(), record.utf()
		size, err := strconv.ParseInt(digits, 10, 64)
		if err != nil || size < 0 || record.err != nil {
			return record.fail("a log of %s has no valid length", id)
		}
		content := &logfile.Exact{R: record.r, N: size}
		if err := visit(logfile.Log{Container: id, Name: name, Size: size, Content: content}); err != nil {
			return err
		}
		if _, err := io.Copy(io.Discard, content); err != nil {
			return err
		}
	}
	return record.err
}

// valueReader joins the chunks of a record's value. Each starts with its length,
// which is negative in all but the last.
type valueReader struct {
	block *decoder
	chunk logfile.Exact
	last  bool
}

func (v *valueReader) Read(p []byte) (int, error) {
	for v.chunk.N <= 0 {
		if v.last {
			return 0, io.EOF
		}
		n := v.block.varint()
		if v.block.err != nil {
			return 0, v.block.err
		}
		v.chunk, v.last = logfile.Exact{R: v.block.r, N: max(n, -n)}, n >= 0
	}
	return v.chunk.Read(p)
}
