package journal

import (
	"bufio"
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"strings"
	"sync"

	"github.com/yarnkit/yarnkit/hadoopfs"
)

// A Replay is what earlier attempts recorded. It keeps that on the local disk, so its memory
// hardly grows with the journal. It is safe for concurrent use, and a nil one is empty.
type Replay struct {
	// long holds the results that do not fit in their entries.
	long spool

	mu    sync.Mutex
	index *index
	left  int
}

// Load reads a journal, which need not exist, opening each segment once. A segment that cannot be
// understood is left out, so its tasks run again. Temporary files go to the local folder scratch,
// or to the system's if that is empty. Close the result.
func Load(ctx context.Context, folder Folder, scratch string) (*Replay, error) {
	r := &Replay{long: spool{dir: scratch}}
	l := &loader{Folder: folder, entries: &spool{dir: scratch}, long: &r.long}
	defer l.entries.close()
	err := l.readAll(ctx)
	if err == nil {
		r.index, err = newIndex(l.entries)
		r.left = r.index.count
	}
	if err != nil {
		r.Close()
		return nil, err
	}
	return r, nil
}

// Len returns the number of results that have not been taken.
func (r *Replay) Len() int {
	if r == nil {
		return 0
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.left
}

// Take removes and returns the oldest result for an encoded input, or nil if none is left. An input
// that was recorded twice thus answers two tasks.
func (r *Replay) Take(input []byte) (*Entry, error) {
	if r == nil {
		return nil, nil
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.left == 0 {
		return nil, nil
	}
	entry, err := r.index.take(KeyOf(input))
	if entry != nil {
		r.left--
	}
	return entry, err
}

// Result returns an entry's JSON. It must not be called during or after Close.
func (r *Replay) Result(e *Entry) ([]byte, error) {
	if e.Size() <= maxInline {
		return e[valueField:][:e.Size()], nil
	}
	result := make([]byte, e.Size())
	_, err := r.long.ReadAt(result, int64(binary.LittleEndian.Uint64(e[valueField:])))
	return result, err
}

// Close frees the disk, and leaves the replay empty. It may be called more than once.
func (r *Replay) Close() {
	if r == nil {
		return
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.long.close()
	if r.index != nil {
		r.index.entries.close()
	}
	r.index, r.left = nil, 0
}

// A loader copies a journal to the local disk, as entries and long results.
type loader struct {
	Folder
	entries, long *spool
	in            *bufio.Reader
	// pending counts the bytes of the current result that are in long already.
	pending int
}

func (l *loader) readAll(ctx context.Context) error {
	const what = "reading the journal"
	var files []hadoopfs.FileInfo
	err := l.Retry(ctx, what, func(ctx context.Context) (err error) {
		if files, err = l.FS.ReadDir(ctx, l.Dir); errors.Is(err, fs.ErrNotExist) {
			return nil
		}
		return err
	})
	if err != nil {
		return err
	}
	l.in = bufio.NewReaderSize(nil, pieceSize)
	for _, file := range files {
		if !strings.HasSuffix(file.Name, suffix) {
			continue
		}
		err := l.Retry(ctx, what, func(ctx context.Context) error { return l.read(ctx, path.Join(l.Dir, file.Name)) })
		if err = cmp.Or(err, l.entries.err, l.long.err); err != nil {
			return err
		}
	}
	return nil
}

// read adds all of a segment, or none of it. It returns only the errors of the file system.
func (l *loader) read(ctx context.Context, name string) error {
	file, err := l.FS.Open(ctx, name, 0, -1)
	if err != nil {
		return err
	}
	defer file.Close()
	entries, long := l.entries.size(), l.long.size()
	l.in.Reset(file)
	if err = scan(l.in, l.add); err != nil {
		l.entries.truncate(entries)
		l.long.truncate(long)
		l.pending = 0
	}
	if _, unusable := errors.AsType[formatError](err); unusable {
		l.Warn(fmt.Errorf("%s: %w", l.FS.URL(name), err))
		return nil
	}
	return err
}

func (l *loader) add(key Key, piece []byte, last bool) {
	if !last {
		l.long.write(piece)
		l.pending += len(piece)
		return
	}
	var e Entry
	size := l.pending + len(piece)
	*e.key(), l.pending = key, 0
	binary.LittleEndian.PutUint32(e[sizeField:], uint32(size))
	if size <= maxInline {
		copy(e[valueField:], piece)
	} else {
		l.long.write(piece)
		binary.LittleEndian.PutUint64(e[valueField:], uint64(l.long.size()-int64(size)))
	}
	l.entries.write(e[:])
}
