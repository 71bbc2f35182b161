package containerlist

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync"

	"github.com/yarnkit/yarnkit/yarn"
)

// Writer appends to a list. It is safe for concurrent use, and a nil Writer
// discards its records.
type Writer struct {
	mu   sync.Mutex
	file *os.File
	buf  *bufio.Writer
}

// Create opens the list in logDir. An existing list is continued: a NodeManager
// that restarts a container in place keeps its log folder.
func Create(logDir string) (*Writer, error) {
	file, err := os.OpenFile(filepath.Join(logDir, FileName), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o644)
	if err != nil {
		return nil, fmt.Errorf("creating the container list: %w", err)
	}
	w := &Writer{file: file, buf: bufio.NewWriter(file)}
	w.line(header)
	if err := w.Flush(); err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return w, nil
}

// Granted notes that the application holds c.
func (w *Writer) Granted(c yarn.Container) {
	if w != nil {
		w.line(kindGranted, c.ID, c.Node, cmp.Or(c.WebAddress, absent))
	}
}

// Completed notes that a container has ended.
func (w *Writer) Completed(s yarn.ContainerStatus) {
	if w != nil {
		w.line(kindCompleted, s.ID, s.ExitCode)
	}
}

func (w *Writer) line(fields ...any) {
	w.mu.Lock()
	defer w.mu.Unlock()
	_, _ = fmt.Fprintln(w.buf, fields...) // The buffer keeps its error for Flush.
}

// Flush makes the records so far visible to readers. It returns the first
// error of any write.
func (w *Writer) Flush() error {
	if w == nil {
		return nil
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	if err := w.buf.Flush(); err != nil {
		return fmt.Errorf("writing the container list: %w", err)
	}
	return nil
}

// Close flushes and closes the list.
func (w *Writer) Close() error {
	if w == nil {
		return nil
	}
	return errors.Join(w.Flush(), w.file.Close())
}
