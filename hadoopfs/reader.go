package hadoopfs

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"sync/atomic"
	"syscall"
)

// maxSkip is how far ahead a Reader reads, after a Seek, to keep its stream.
const maxSkip = 256 << 10

// Reader reads a file at any position, as formats such as zip and Parquet need.
// It is an [io.ReadSeekCloser] and an [io.ReaderAt]. ReadAt is safe for concurrent
// use, and the other methods are not.
//
// It opens the file by name again and again, so the file must not be replaced
// meanwhile. If it has shrunk, reads fail with [io.ErrUnexpectedEOF].
//
// It ends at the size that [FS.Stat] gave. On HDFS, a file that is open for writing
// can be longer than that, and only [FS.Open] reads all that has been flushed.
type Reader struct {
	ctx    context.Context
	fsys   FS
	name   string
	size   int64
	closed atomic.Bool

	position int64
	stream   io.ReadCloser // nil until a Read needs one
	streamAt int64
}

// NewReader examines a file and returns a Reader at its start. The context
// governs the reads too.
func NewReader(ctx context.Context, fsys FS, name string) (*Reader, error) {
	info, err := statFile(ctx, fsys, name)
	if err != nil {
		return nil, err
	}
	return &Reader{ctx: ctx, fsys: fsys, name: name, size: info.Size}, nil
}

// statFile is Stat for a name that must not be a folder.
func statFile(ctx context.Context, fsys FS, name string) (FileInfo, error) {
	info, err := fsys.Stat(ctx, name)
	if err == nil && info.IsDir() {
		err = &fs.PathError{Op: "read", Path: fsys.URL(name), Err: syscall.EISDIR}
	}
	return info, err
}

// Size returns the length that the file had when the Reader was made.
func (r *Reader) Size() int64 { return r.size }

// Read implements [io.Reader]. Reads in a row share one request.
func (r *Reader) Read(p []byte) (int, error) {
	if err := r.check(r.position); err != nil {
		return 0, err
	}
	if err := r.moveStream(); err != nil {
		return 0, err
	}
	n, err := r.stream.Read(p)
	r.position += int64(n)
	r.streamAt = r.position
	if err != nil {
		r.dropStream()
	}
	if errors.Is(err, io.EOF) && r.position < r.size {
		err = errShrunk(r.fsys, r.name)
	}
	return n, err
}

// moveStream leaves a stream open at the Reader's position.
func (r *Reader) moveStream() error {
	if gap := r.position - r.streamAt; r.stream != nil && gap >= 0 && gap <= maxSkip {
		if _, err := io.CopyN(io.Discard, r.stream, gap); err == nil {
			return nil
		}
	}
	r.dropStream()
	stream, err := r.fsys.Open(r.ctx, r.name, r.position, r.size-r.position)
	if err == nil {
		r.stream = stream
	}
	return err
}

func (r *Reader) dropStream() {
	if r.stream != nil {
		_ = r.stream.Close() // Nothing was written through it.
		r.stream = nil
	}
}

// ReadAt implements [io.ReaderAt]. Each call is one request, so read large pieces.
func (r *Reader) ReadAt(p []byte, offset int64) (int, error) {
	if err := r.check(offset); err != nil {
		return 0, err
	}
	length := min(int64(len(p)), r.size-offset)
	part, err := r.fsys.Open(r.ctx, r.name, offset, length)
	if err != nil {
		return 0, err
	}
	defer part.Close()
	n, err := io.ReadFull(part, p[:length])
	switch {
	case errors.Is(err, io.EOF):
		err = errShrunk(r.fsys, r.name)
	case err == nil && n < len(p):
		err = io.EOF
	}
	return n, err
}

// check says why nothing can be read at offset, if that is so.
func (r *Reader) check(offset int64) error {
	switch {
	case r.closed.Load():
		return fs.ErrClosed
	case offset < 0:
		return fmt.Errorf("%w: the offset %d is negative", fs.ErrInvalid, offset)
	case offset >= r.size:
		return io.EOF
	}
	return nil
}

// Seek implements [io.Seeker]. It does no I/O.
func (r *Reader) Seek(offset int64, whence int) (int64, error) {
	base, known := map[int]int64{io.SeekStart: 0, io.SeekCurrent: r.position, io.SeekEnd: r.size}[whence]
	if !known || base+offset < 0 {
		return 0, fmt.Errorf("%w: cannot seek by %d from origin %d", fs.ErrInvalid, offset, whence)
	}
	r.position = base + offset
	return r.position, nil
}

// Close implements [io.Closer]. The file system stays open.
func (r *Reader) Close() error {
	r.closed.Store(true)
	r.dropStream()
	return nil
}

func errShrunk(fsys FS, name string) error {
	return &fs.PathError{Op: "read", Path: fsys.URL(name), Err: fmt.Errorf("it has become shorter: %w", io.ErrUnexpectedEOF)}
}
