// Package logfile is what the formats of aggregated logs have in common: the [Format]
// interface, its errors, and the compression codecs.
//
// To add a format, implement Format in a package beside tfile and ifile, and add a row
// to the table in applogs/formats.go.
package logfile

import (
	"bytes"
	"errors"
	"fmt"
	"io"

	"github.com/yarnkit/yarnkit/yarn"
)

// Format reads the files that one of Hadoop's LogAggregationFileController classes writes.
// Its errors match [ErrCorrupt], [ErrUnfinished] or [errors.ErrUnsupported], unless they
// come from a [File]'s Open or from visit.
type Format interface {
	// Walk calls visit with each log in one node's file, oldest upload first. The log's
	// content is valid until visit returns, and need not be read. An error of visit's
	// own ends the walk and is returned as it is.
	Walk(upload Upload, visit func(Log) error) error
}

var (
	// ErrCorrupt matches the errors for a file that breaks its format.
	ErrCorrupt = errors.New("the file is damaged")
	// ErrUnfinished matches the errors for a file that its node has not finished writing.
	ErrUnfinished = errors.New("the node has not finished uploading it")
)

// Upload is a file into which one node has put its logs of an application.
type Upload struct {
	File
	App yarn.ApplicationID
	// Folder holds all the files of the application's folder, by name.
	Folder map[string]File
}

// Log is one log file of one container. Rolling aggregation may store several under
// one name.
type Log struct {
	Container yarn.ContainerID
	Name      string
	Size      int64
	Content   io.Reader // exactly Size bytes, or an error
}

// File is a file in the log store.
type File struct {
	Name string
	Size int64
	Open func(offset, length int64) (io.ReadCloser, error)
}

// InMemory returns a File that holds data.
func InMemory(name string, data []byte) File {
	return File{name, int64(len(data)), func(offset, length int64) (io.ReadCloser, error) {
		return io.NopCloser(bytes.NewReader(data[offset : offset+length])), nil
	}}
}

// Section is Open for a range that the file itself named, and that may therefore be wrong.
func (f File) Section(offset, length int64) (io.ReadCloser, error) {
	if offset < 0 || length < 0 || offset > f.Size || length > f.Size-offset {
		return nil, fmt.Errorf("%w: an index points outside the file", ErrCorrupt)
	}
	return f.Open(offset, length)
}

// Bytes reads a section into memory.
func (f File) Bytes(offset, length int64) ([]byte, error) {
	r, err := f.Section(offset, length)
	if err != nil {
		return nil, err
	}
	defer r.Close()
	data := make([]byte, length)
	_, err = io.ReadFull(r, data)
	return data, err
}

// TailSize is how much [File.WithTail] fetches. That nearly always holds the index,
// and all of a small file.
const TailSize = 64 << 10

// WithTail fetches the end of the file in one request, and returns a File that serves
// that part from memory.
func (f File) WithTail() (File, error) {
	start := max(0, f.Size-TailSize)
	data, err := f.Bytes(start, f.Size-start)
	tail := InMemory(f.Name, data)
	return File{f.Name, f.Size, func(offset, length int64) (io.ReadCloser, error) {
		if offset >= start {
			return tail.Open(offset-start, length)
		}
		return f.Open(offset, length)
	}}, err
}
