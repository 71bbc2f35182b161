package job

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/url"
	"path/filepath"
	"sync"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/yarnkit/yarnkit/hadoopfs"
	"github.com/yarnkit/yarnkit/yarnconf"
)

// A Split is one task's part of a text file. It is plain data, to be a task's input.
type Split struct {
	// File is the file's path on the submitter, or its URL.
	File           string
	Offset, Length int64
	// Last says that the split reaches the end of the file.
	Last bool `json:",omitempty"`
	// Hosts names the machines that hold these bytes, if the file system says.
	Hosts []string `json:",omitempty"`
	// Location is where a container finds the file, percent-encoded.
	Location string
}

// PreferredHosts returns s.Hosts, for the pool that runs the task.
func (s Split) PreferredHosts() []string { return s.Hosts }

// Open reads the lines that start within the split, with their line ends. So each line of a file
// belongs to exactly one of its splits, however long it is. A byte order mark is dropped, and turns
// UTF-16 into UTF-8. Nothing is decompressed. The context governs the reads too.
func (s Split) Open(ctx context.Context) (io.ReadCloser, error) {
	fsys, name, err := locate(s.Location)
	if err != nil {
		return nil, err
	}
	start := max(s.Offset-1, 0) // The byte before the split tells whether a line starts with it.
	file, err := fsys.Open(ctx, name, start, -1)
	if err != nil {
		return nil, err
	}
	var content io.Reader = &lineRange{
		file: bufio.NewReaderSize(file, 64<<10), name: s.File, left: s.Offset + s.Length - start, last: s.Last, skipping: s.Offset > 0,
	}
	if s.Offset == 0 {
		content = transform.NewReader(content, unicode.BOMOverride(transform.Nop))
	}
	return struct {
		io.Reader
		io.Closer
	}{content, file}, nil
}

// lineRange reads whole lines, until one has ended at or beyond the end of its range.
type lineRange struct {
	file *bufio.Reader
	name string
	// left counts the bytes to the end of the range.
	left int64
	last bool
	// skipping is true within the first line, which belongs to an earlier split.
	skipping bool

	pending []byte
	err     error
}

func (r *lineRange) Read(p []byte) (n int, _ error) {
	for n < len(p) && (len(r.pending) > 0 || r.err == nil) {
		if len(r.pending) == 0 {
			r.advance()
		}
		copied := copy(p[n:], r.pending)
		r.pending, n = r.pending[copied:], n+copied
	}
	if len(r.pending) > 0 {
		return n, nil
	}
	return n, r.err
}

// advance takes the next line, or as much of it as the buffer holds.
func (r *lineRange) advance() {
	piece, err := r.file.ReadSlice('\n')
	r.left -= int64(len(piece))
	ended := bytes.HasSuffix(piece, []byte("\n"))
	if !r.skipping {
		r.pending = piece
	}
	switch {
	case errors.Is(err, io.EOF) && r.left > 0:
		r.err = fmt.Errorf("%s has shrunk since it was split: %w", r.name, io.ErrUnexpectedEOF)
	case err != nil && !errors.Is(err, bufio.ErrBufferFull):
		r.err = err
	case r.left <= 0 && (ended && !r.last || r.skipping && !ended):
		r.err = io.EOF
	}
	r.skipping = r.skipping && !ended
}

var (
	containerConfig = sync.OnceValues(yarnconf.Load)
	// fileSystems keeps a worker's connections from one task to the next. The keys are root URLs.
	fileSystems sync.Map
)

func locate(encoded string) (hadoopfs.FS, string, error) {
	location, err := url.PathUnescape(encoded)
	if err != nil {
		return nil, "", err
	}
	if isLocal(location) {
		name, err := filepath.Abs(location)
		return hadoopfs.Local(), filepath.ToSlash(name), err
	}
	conf, err := containerConfig()
	if err != nil {
		return nil, "", err
	}
	fsys, name, err := hadoopfs.Open(conf, location, hadoopfs.Options{})
	if err != nil {
		return nil, "", err
	}
	if kept, found := fileSystems.LoadOrStore(fsys.URL("/"), fsys); found {
		return kept.(hadoopfs.FS), name, fsys.Close()
	}
	return fsys, name, nil
}
