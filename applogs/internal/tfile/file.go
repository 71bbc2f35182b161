// Package tfile reads the files into which NodeManagers aggregate container
// logs: Hadoop's TFile, uncompressed or with the codec gz.
//
// A file is a series of blocks and then an index of them. A block is a series of
// records, and the record of a container holds its log files one after another.
// One block can hold all of a node's logs, so everything here streams.
package tfile

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
)

const (
	magic = "\xd1\x11\xd3\x68\x91\xb5\xd7\xb6\x39\xdf\x41\x40\x92\xba\xe1\x50"
	// footerSize covers the offset of the meta index, the version and the magic.
	footerSize = 8 + 4 + len(magic)
	// iFileMarkSize is the length of the mark at both ends of an IFile.
	iFileMarkSize = 32

	blockIndexName = "data:BCFile.index"
	// maxBlocks is 256 GB at the least, as a block is never cut below 256 KB.
	maxBlocks = 1 << 20
	// tailSize is how much of the end is fetched at once. It nearly always holds
	// both indexes, and all of a small file.
	tailSize   = 64 << 10
	bufferSize = 32 << 10
)

var (
	// ErrCorrupt matches the errors for a file that breaks the format.
	ErrCorrupt = errors.New("not a sound TFile")

	// ErrIFile is the error for Hadoop's other format, whose index is a
	// serialized Java object.
	ErrIFile = fmt.Errorf("the logs were aggregated as IFile, and only TFile can be read; "+
		"use Hadoop's `yarn logs`, or put TFile first in yarn.log-aggregation.file-formats: %w", errors.ErrUnsupported)
)

// Opener reads a part of the file.
type Opener func(offset, length int64) (io.ReadCloser, error)

// region locates a block.
type region struct{ offset, stored, raw int64 }

type file struct {
	open Opener
	size int64
	tail []byte
}

// Walk calls visit with each log in a file of the given size, in the order stored.
// The log's content is valid until visit returns, and need not be read. An error
// from visit ends the walk and is returned as it is.
func Walk(open Opener, size int64, visit func(Log) error) error {
	f := &file{open: open, size: size}
	codec, blocks, err := f.index()
	if err != nil {
		return err
	}
	for _, block := range blocks {
		if err := f.read(codec, block, func(d *decoder) error { return walkBlock(d, visit) }); err != nil {
			return err
		}
	}
	return nil
}

// index returns the codec and the places of the data blocks.
func (f *file) index() (codec string, blocks []region, err error) {
	metaIndex, err := f.footer()
	if err != nil {
		return "", nil, err
	}
	var where region
	err = f.read("none", metaIndex, func(d *decoder) error {
		for n := d.count(); n > 0 && d.err == nil; n-- {
			var name string
			if name, codec, where = d.text(), d.text(), d.region(); name == blockIndexName {
				return d.err
			}
		}
		return d.fail("it has no block index")
	})
	if err != nil {
		return "", nil, err
	}
	err = f.read(codec, where, func(d *decoder) error {
		codec = d.text()
		n := d.count()
		if n > maxBlocks {
			return d.fail("it claims %d blocks, and the limit is %d", n, maxBlocks)
		}
		for end := int64(0); n > 0 && d.err == nil; n-- {
			block := d.region()
			if block.offset < end {
				return d.fail("its blocks overlap")
			}
			blocks, end = append(blocks, block), block.offset+block.stored
		}
		return d.err
	})
	return codec, blocks, err
}

// footer checks the format and returns the place of the meta index.
func (f *file) footer() (region, error) {
	if f.size < int64(len(magic)+footerSize) {
		return region{}, fmt.Errorf("%w: it has only %d bytes", ErrCorrupt, f.size)
	}
	length := min(f.size, tailSize)
	tail, err := f.bytes(f.size-length, length)
	if err != nil {
		return region{}, err
	}
	f.tail = tail
	if !bytes.HasSuffix(tail, []byte(magic)) {
		head, err := f.bytes(0, iFileMarkSize)
		if err != nil {
			return region{}, err
		}
		if bytes.HasSuffix(tail, head) {
			return region{}, ErrIFile
		}
		return region{}, fmt.Errorf("%w: it lacks the closing mark, so it is cut short or of another format", ErrCorrupt)
	}
	offset := int64(binary.BigEndian.Uint64(tail[len(tail)-footerSize:]))
	length = f.size - int64(footerSize) - offset
	return region{offset, length, length}, nil
}

func (f *file) section(offset, length int64) (io.ReadCloser, error) {
	if offset < 0 || length < 0 || offset > f.size || length > f.size-offset {
		return nil, fmt.Errorf("%w: an index points outside the file", ErrCorrupt)
	}
	if start := offset - (f.size - int64(len(f.tail))); start >= 0 {
		return io.NopCloser(bytes.NewReader(f.tail[start : start+length])), nil
	}
	return f.open(offset, length)
}

func (f *file) bytes(offset, length int64) ([]byte, error) {
	r, err := f.section(offset, length)
	if err != nil {
		return nil, err
	}
	defer r.Close()
	data := make([]byte, length)
	_, err = io.ReadFull(r, data)
	return data, err
}

// read hands use the decompressed content of a region.
func (f *file) read(codec string, where region, use func(*decoder) error) error {
	stored, err := f.section(where.offset, where.stored)
	if err != nil {
		return err
	}
	defer stored.Close()

	var raw io.Reader
	switch codec {
	case "none":
		raw = stored
	case "gz": // which is zlib's framing, not gzip's
		if raw, err = inflate(stored); err != nil {
			return fmt.Errorf("opening a compressed block: %w", err)
		}
	default:
		return fmt.Errorf("the logs are compressed with %q, and only gz can be read: %w", codec, errors.ErrUnsupported)
	}
	d := newDecoder(&exactReader{raw, where.raw})
	if err := use(d); err != nil {
		return err
	}
	// zlib verifies its checksum only on reaching the end.
	if _, err := io.CopyN(io.Discard, raw, 1); !errors.Is(err, io.EOF) {
		return err
	}
	return nil
}
