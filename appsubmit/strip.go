package appsubmit

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"os"
)

// The parts of a 64-bit ELF file that say where its bytes are; see elf(5).
type (
	elfHeader struct {
		Magic                            [6]byte
		_                                [26]byte
		SegmentsAt, SectionsAt           uint64
		_                                [6]byte
		SegmentSize, Segments            uint16
		SectionSize, Sections, NamesFrom uint16
	}
	elfSegment struct {
		_      [8]byte
		Offset uint64
		_      [16]byte
		Size   uint64
		_      [16]byte
	}
	elfSection struct {
		_, Kind      uint32
		_            [16]byte
		Offset, Size uint64
		_            [24]byte
	}
)

const (
	elfMagic        = "\x7fELF\x02\x01" // 64 bits, little-endian
	elfHeaderSize   = 64
	elfEmptySection = 8 // takes no room in the file
)

// stripped is an executable cut off after its last segment. The kernel and the dynamic linker
// read only segments. Symbols and debugging data are sections that lie beyond them.
type stripped struct {
	header []byte // lists no sections
	size   int64
}

// strip returns nil unless the file is ELF, and what it would cut off is known to be sections.
func strip(file io.ReaderAt, size int64) *stripped {
	read := func(offset uint64, into any) bool {
		return offset < uint64(size) && binary.Read(io.NewSectionReader(file, int64(offset), size), binary.LittleEndian, into) == nil
	}
	var h elfHeader
	header := make([]byte, elfHeaderSize)
	if !read(0, &h) || !read(0, header) || string(h.Magic[:]) != elfMagic || h.Segments == 0 ||
		int(h.SegmentSize) != binary.Size(elfSegment{}) || int(h.SectionSize) != binary.Size(elfSection{}) {
		return nil
	}
	segments, sections := make([]elfSegment, h.Segments), make([]elfSection, h.Sections)
	if !read(h.SegmentsAt, segments) || !read(h.SectionsAt, sections) {
		return nil
	}
	loaded := max(elfHeaderSize, h.SegmentsAt+uint64(binary.Size(segments)))
	for _, s := range segments {
		loaded = max(loaded, s.Offset+s.Size)
	}
	described := h.SectionsAt + uint64(binary.Size(sections))
	for _, s := range sections {
		if s.Kind != elfEmptySection {
			described = max(described, s.Offset+s.Size)
		}
	}
	if described != uint64(size) || loaded >= described {
		return nil
	}
	clear(header[40:48]) // SectionsAt
	clear(header[60:64]) // Sections and NamesFrom
	return &stripped{header, int64(loaded)}
}

func (s *stripped) open(name string) (io.ReadCloser, error) {
	whole, err := os.Open(name)
	if err != nil {
		return nil, err
	}
	if _, err := whole.Seek(elfHeaderSize, io.SeekStart); err != nil {
		return nil, errors.Join(err, whole.Close())
	}
	return strippedFile{io.LimitReader(io.MultiReader(bytes.NewReader(s.header), whole), s.size), whole}, nil
}

type strippedFile struct {
	io.Reader
	whole *os.File
}

func (f strippedFile) Close() error { return f.whole.Close() }
