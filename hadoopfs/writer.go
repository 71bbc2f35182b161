package hadoopfs

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"io"
	"io/fs"
	"sync"

	"github.com/yarnkit/yarnkit/internal/pace"
)

// writeBuffer spares small writes a hand-over to the uploading goroutine each.
const writeBuffer = 64 << 10

var errAborted = errors.New("the write was aborted")

// Writer is an [io.WriteCloser] that stores a file through [FS.Create]. The file
// appears, whole, when Close succeeds. It is not safe for concurrent use.
type Writer struct {
	buffer *bufio.Writer
	pipe   *io.PipeWriter
	upload sync.WaitGroup
	result error // of the upload, once that has ended
	closed bool
}

// NewWriter starts to write a file. Errors, even those of permission, come from
// Write or Close. End it with [Writer.Close] or [Writer.Abort]; if ctx ends first,
// nothing is stored.
func NewWriter(ctx context.Context, fsys FS, name string, perm fs.FileMode) *Writer {
	content, pipe := io.Pipe()
	w := &Writer{buffer: bufio.NewWriterSize(pipe, writeBuffer), pipe: pipe}
	w.upload.Go(func() {
		defer context.AfterFunc(ctx, func() { pipe.CloseWithError(pace.ContextError(ctx)) })()
		w.result = fsys.Create(ctx, name, content, perm)
		content.Close()
	})
	return w
}

// Write implements [io.Writer].
func (w *Writer) Write(p []byte) (int, error) {
	if w.closed {
		return 0, fs.ErrClosed
	}
	n, err := w.buffer.Write(p)
	if err != nil { // The pipe breaks only when the upload fails, whose error says why.
		w.upload.Wait()
		err = cmp.Or(w.result, err)
	}
	return n, err
}

// Close stores the file and waits for that. Later calls return the same result.
func (w *Writer) Close() error {
	if !w.closed {
		w.end(w.buffer.Flush())
	}
	return w.result
}

// Abort discards what was written, and leaves any earlier file of that name as it
// was. After Close it does nothing, so it can be deferred.
func (w *Writer) Abort() {
	if !w.closed {
		w.end(errAborted)
	}
}

// end lets the upload read the end of the content, or cause if that is not nil.
func (w *Writer) end(cause error) {
	w.closed = true
	w.pipe.CloseWithError(cause)
	w.upload.Wait()
}
