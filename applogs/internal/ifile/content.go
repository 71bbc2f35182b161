package ifile

import (
	"errors"
	"io"

	"github.com/yarnkit/yarnkit/applogs/internal/logfile"
)

// maxSkip is the most that is read and thrown away to save opening the file again.
const maxSkip = 1 << 20

// stream reads a file from front to back, so that many small logs cost one request.
type stream struct {
	file     logfile.File
	open     io.ReadCloser
	position int64
}

func (s *stream) seek(offset int64) (err error) {
	if skip := offset - s.position; s.open != nil && skip >= 0 && skip <= maxSkip {
		_, err = io.Copy(io.Discard, &logfile.Exact{R: s, N: skip})
		return err
	}
	s.close()
	open, err := s.file.Section(offset, s.file.Size-offset)
	if err == nil {
		s.open, s.position = open, offset
	}
	return err
}

func (s *stream) Read(p []byte) (int, error) {
	n, err := s.open.Read(p)
	s.position += int64(n)
	return n, err
}

func (s *stream) close() {
	if s.open != nil {
		_ = s.open.Close() // Nothing was written.
		s.open = nil
	}
}

// content is one log. It is fetched only if it is read.
type content struct {
	stream *stream
	codec  string
	entry  entry
	rest   *logfile.Exact
}

func (c *content) Read(p []byte) (int, error) {
	if c.rest == nil {
		if c.entry.size == 0 {
			return 0, io.EOF
		}
		if err := c.stream.seek(c.entry.offset); err != nil {
			return 0, err
		}
		raw, err := logfile.Decompress(c.codec, &logfile.Exact{R: c.stream, N: c.entry.stored})
		if err != nil {
			return 0, err
		}
		c.rest = &logfile.Exact{R: raw, N: c.entry.size}
	}
	n, err := c.rest.Read(p)
	if errors.Is(err, io.EOF) {
		// The checksum is verified only on reaching the end of what is stored.
		if _, err := io.Copy(io.Discard, c.rest.R); err != nil {
			return n, err
		}
	}
	return n, err
}
