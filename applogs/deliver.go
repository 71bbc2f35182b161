package applogs

import (
	"errors"
	"io"
)

const chunkSize = 64 << 10

// file returns the progress through a log that now has the given size.
func (s *session) file(c *container, name string, size int64) *logFile {
	f := c.files[name]
	if f == nil {
		f = &logFile{owner: c, name: name}
		if s.tailing && s.query.Tail > 0 {
			f.offset = max(0, size-s.query.Tail)
		}
		c.files[name] = f
	}
	f.size = max(f.size, size)
	if s.deliver == nil {
		f.offset = f.size
	}
	return f
}

// keepsFilesWhole reports whether a file's chunks must come together, with no other file's between them.
func (s *session) keepsFilesWhole() bool { return !s.follow || s.query.Whole }

// copy delivers content, which starts at the given place in the log, less the part
// that has been delivered already.
func (s *session) copy(f *logFile, start int64, content io.Reader) error {
	if _, err := io.CopyN(io.Discard, content, f.offset-start); err != nil {
		return err
	}
	if s.buffer == nil {
		s.buffer = make([]byte, chunkSize)
	}
	for {
		n, err := content.Read(s.buffer)
		if n > 0 {
			f.open = true
			if s.keepsFilesWhole() {
				s.unfinished = f
			}
			if err := s.emit(f, s.buffer[:n]); err != nil {
				return err
			}
			f.offset += int64(n)
			f.size = max(f.size, f.offset)
		}
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
	}
}

// finish ends a file's run of chunks.
func (s *session) finish(f *logFile) error {
	if s.unfinished == f {
		s.unfinished = nil
	}
	if !f.open {
		return nil
	}
	f.open = false
	return s.emit(f, nil)
}

func (s *session) emit(f *logFile, data []byte) error {
	c := f.owner
	s.aborted = s.deliver(Chunk{
		Container: c.id, Node: c.node, Master: c.master,
		File: f.name, Offset: f.offset, Data: data, Last: data == nil,
	})
	return s.aborted
}
