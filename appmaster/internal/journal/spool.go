package journal

import (
	"errors"
	"fmt"
	"io"
	"os"
)

// ErrLocalDisk marks a failure of the container's own disk. Another node may do better.
var ErrLocalDisk = errors.New("the container's disk cannot hold the journal")

// spoolBuffer is how much a spool keeps in memory. A short journal thus needs no disk.
const spoolBuffer = 256 << 10

// A spool is a temporary file that is written from start to end, and then read anywhere.
type spool struct {
	dir  string
	file *os.File
	// The content is the file's first stored bytes, and then tail.
	stored int64
	tail   []byte
	// err is the first failure to write. What is written after it is lost.
	err error
}

func (s *spool) size() int64 { return s.stored + int64(len(s.tail)) }

func (s *spool) write(p []byte) {
	if s.tail = append(s.tail, p...); len(s.tail) < spoolBuffer {
		return
	}
	if s.err == nil {
		s.err = diskError(s.store())
	}
	s.stored, s.tail = s.size(), s.tail[:0]
}

func (s *spool) store() (err error) {
	if s.file == nil {
		if s.file, err = os.CreateTemp(s.dir, "yarnkit-replay-"); err != nil {
			return err
		}
		_ = os.Remove(s.file.Name()) // Where that works, not even a crash leaves the file behind.
	}
	_, err = s.file.WriteAt(s.tail, s.stored)
	return err
}

// truncate drops all but the first size bytes.
func (s *spool) truncate(size int64) {
	s.stored = min(s.stored, size)
	s.tail = s.tail[:size-s.stored]
}

// ReadAt implements [io.ReaderAt].
func (s *spool) ReadAt(p []byte, offset int64) (n int, err error) {
	if s.err != nil {
		return 0, s.err
	}
	if offset+int64(len(p)) > s.size() {
		return 0, io.ErrUnexpectedEOF
	}
	if offset < s.stored {
		if n, err = s.file.ReadAt(p[:min(int64(len(p)), s.stored-offset)], offset); err != nil {
			return n, diskError(err)
		}
	}
	return n + copy(p[n:], s.tail[max(0, offset-s.stored):]), nil
}

func (s *spool) close() {
	if s.file != nil {
		_ = s.file.Close()
		_ = os.Remove(s.file.Name())
	}
	*s = spool{}
}

func diskError(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%w: %w", ErrLocalDisk, err)
}
