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
	"fmt"
	"io"

	"github.com/yarnkit/yarnkit/applogs/internal/logfile"
)

const (
	magic = "\xd1\x11\xd3\x68\x91\xb5\xd7\xb6\x39\xdf\x41\x40\x92\xba\xe1\x50"
	// footerSize covers the offset of the meta index, the version and the magic.
	footerSize = 8 + 4 + len(magic)

	blockIndexName = "data:BCFile.index"
	// maxBlocks is 256 GB at the least, as a block is never cut below 256 KB.
	maxBlocks  = 1 << 20
	bufferSize = 32 << 10
)

// Format is the TFile format.
type Format struct{}

// region locates a block.
type region struct{ offset, stored, raw int64 }

type file struct{ logfile.File }

// Walk implements [logfile.Format].
func (Format) Walk(upload logfile.Upload, visit func(logfile.Log) error) error {
	stored, err := upload.WithTail()
	if err != nil {
		return err
	}
	f := &file{stored}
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
	if f.Size < int64(len(magic)+footerSize) {
		return region{}, fmt.Errorf("%w: it has only %d bytes", logfile.ErrCorrupt, f.Size)
	}
	footer, err := f.Bytes(f.Size-int64(footerSize), int64(footerSize))
	if err != nil {
		return region{}, err
	}
	if !bytes.HasSuffix(footer, []byte(magic)) {
		return region{}, fmt.Errorf("%w: it lacks a TFile's closing mark, so it is cut short or of another format", logfile.ErrCorrupt)
	}
	offset := int64(binary.BigEndian.Uint64(footer))
	length := f.Size - int64(footerSize) - offset
	return region{offset, length, length}, nil
}

// read hands use the decompressed content of a region.
func (f *file) read(codec string, where region, use func(*decoder) error) error {
	stored, err := f.Section(where.offset, where.stored)
	if err != nil {
		return err
	}
	defer stored.Close()

	raw, err := logfile.Decompress(codec, stored)
	if err != nil {
		return err
	}
	d := newDecoder(&logfile.Exact{R: raw, N: where.raw})
	if err := use(d); err != nil {
		return err
	}
	// zlib verifies its checksum only on reaching the end.
	_, err = io.Copy(io.Discard, raw)
	return err
}
