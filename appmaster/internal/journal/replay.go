package journal

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"strings"

	"github.com/yarnkit/yarnkit/hadoopfs"
)

const (
	// maxSegment is more than a Writer ever writes.
	maxSegment = 2 * maxUnwritten
	// maxKept bounds the results that a Replay holds. The rest are read again when they are wanted.
	maxKept = 64 << 20
)

// A Replay is what earlier attempts recorded. A nil one is empty.
type Replay struct {
	entries map[Key][]*Entry
	kept    int
}

// An Entry is one recorded result.
type Entry struct {
	result []byte
	place  *place // instead, once maxKept is reached
}

type place struct {
	fsys         hadoopfs.FS
	name         string
	offset, size int64
}

// Load reads the journal in dir, which need not exist. A segment that cannot be understood is
// passed to warn and left out, so its tasks run again.
func Load(ctx context.Context, fsys hadoopfs.FS, dir string, warn func(error)) (*Replay, error) {
	files, err := fsys.ReadDir(ctx, dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("reading the journal: %w", err)
	}
	r := &Replay{entries: make(map[Key][]*Entry)}
	for _, file := range files {
		if !strings.HasSuffix(file.Name, suffix) {
			continue
		}
		whole := place{fsys, path.Join(dir, file.Name), 0, min(file.Size, maxSegment)}
		segment, err := whole.read(ctx)
		if err != nil {
			return nil, err
		}
		records, err := parse(segment)
		if err != nil {
			warn(fmt.Errorf("%s: %w", fsys.URL(whole.name), err))
		}
		for _, rec := range records {
			entry := new(Entry)
			if r.kept += rec.size; r.kept <= maxKept {
				entry.result = bytes.Clone(segment[rec.offset:][:rec.size])
			} else {
				entry.place = &place{fsys, whole.name, int64(rec.offset), int64(rec.size)}
			}
			r.entries[rec.key] = append(r.entries[rec.key], entry)
		}
	}
	return r, nil
}

// Take removes and returns the oldest result for an encoded input, or nil if none is left. An input
// that was recorded twice thus answers two tasks.
func (r *Replay) Take(input []byte) *Entry {
	if r == nil || len(r.entries) == 0 {
		return nil
	}
	key := KeyOf(input)
	entries := r.entries[key]
	if len(entries) == 0 {
		return nil
	}
	entry := entries[0]
	entries[0] = nil
	if r.entries[key] = entries[1:]; len(entries) == 1 {
		delete(r.entries, key)
	}
	return entry
}

// Result returns the entry's JSON.
func (e *Entry) Result(ctx context.Context) ([]byte, error) {
	if e.place == nil {
		return e.result, nil
	}
	return e.place.read(ctx)
}

func (p place) read(ctx context.Context) ([]byte, error) {
	file, err := p.fsys.Open(ctx, p.name, p.offset, p.size)
	if err != nil {
		return nil, fmt.Errorf("reading the journal: %w", err)
	}
	defer file.Close()
	data, err := io.ReadAll(file)
	if err != nil {
		return nil, fmt.Errorf("reading the journal: %w", err)
	}
	return data, nil
}
