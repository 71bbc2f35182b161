package journal

import (
	"context"
	"encoding/hex"
	"fmt"
	"hash/crc32"
	"net"
	"path"
	"slices"
	"sync"
	"time"

	"github.com/yarnkit/yarnkit/internal/am"
)

const (
	// fullSegment is the size at which results are written without waiting for the interval.
	fullSegment = 4 << 20
	// maxUnwritten is the size at which a Writer reports that it is behind.
	maxUnwritten = 32 << 20
	// pieceSize is the length from which a result is shared with the caller and not copied.
	pieceSize = 64 << 10
)

// A Writer adds one attempt's segments to a journal. A nil one records nothing.
type Writer struct {
	folder  Folder
	attempt int32
	full    chan struct{}
	// segments counts those that Run has tried to write.
	segments int

	mu sync.Mutex
	// The next segment's records are pieces and then tail, with gathered bytes in all.
	pieces   [][]byte
	tail     []byte
	gathered int
	// writing is the size of the records that are being written.
	writing int
}

// NewWriter returns a writer for a journal. It writes only while [Writer.Run] runs.
func NewWriter(folder Folder, attempt int32) *Writer {
	return &Writer{folder: folder, attempt: attempt, full: make(chan struct{}, 1)}
}

// Record notes a result, which is one line of JSON and must not change afterwards. It never waits
// for the file system, so the caller must hold results back while [Writer.Behind] is true.
func (w *Writer) Record(input, result []byte) {
	if w == nil {
		return
	}
	key := KeyOf(input)
	w.mu.Lock()
	defer w.mu.Unlock()
	w.tail = append(hex.AppendEncode(w.tail, key[:]), ' ')
	if len(result) >= pieceSize {
		w.pieces, w.tail = append(w.pieces, w.tail, result), nil
	} else if w.tail = append(w.tail, result...); len(w.tail) >= pieceSize {
		w.pieces, w.tail = append(w.pieces, slices.Clone(w.tail)), w.tail[:0]
	}
	w.tail = append(w.tail, '\n')
	if w.gathered += keyDigits + len(result) + len(" \n"); w.gathered >= fullSegment {
		am.Signal(w.full)
	}
}

// Behind reports whether as much waits for the file system as should be held in memory.
func (w *Writer) Behind() bool {
	if w == nil {
		return false
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.gathered+w.writing >= maxUnwritten
}

// Run writes segments until ctx ends, or until finish is closed and it has written the rest. It
// calls progress after each. A segment that the file system refuses is left out, which costs no
// more than running its tasks again after a restart.
func (w *Writer) Run(ctx context.Context, finish <-chan struct{}, progress func()) {
	if w == nil {
		return
	}
	for start, last := time.Now(), false; !last; {
		select {
		case <-time.After(interval(time.Since(start))):
		case <-w.full:
		case <-finish:
			last = true
		case <-ctx.Done():
			return
		}
		if err := w.flush(ctx); err != nil && ctx.Err() == nil {
			w.folder.Warn(err)
		}
		progress()
	}
}

// interval grows with the pool's age. That keeps a long job's files few, and a crash loses at
// most a hundredth of its work.
func interval(age time.Duration) time.Duration { return min(max(age/100, time.Second), time.Minute) }

func (w *Writer) flush(ctx context.Context) error {
	w.mu.Lock()
	records, size := slices.Concat(w.pieces, [][]byte{w.tail}), w.gathered
	w.pieces, w.tail, w.gathered, w.writing = nil, nil, 0, size
	w.mu.Unlock()
	if size == 0 {
		return nil
	}
	defer func() {
		w.mu.Lock()
		defer w.mu.Unlock()
		w.writing = 0
	}()

	// Every try has the same name and bytes, since one that failed may have taken effect.
	w.segments++
	name, segment := path.Join(w.folder.Dir, fmt.Sprintf("%06d-%06d%s", w.attempt, w.segments, suffix)), seal(records...)
	return w.folder.Retry(ctx, "recording results", func(ctx context.Context) error {
		content := slices.Clone(segment) // Reading uses it up.
		return w.folder.FS.Create(ctx, name, &content, 0o600)
	})
}

// seal puts a header and a trailer around records.
func seal(records ...[]byte) net.Buffers {
	segment, checksum := append(net.Buffers{[]byte(header)}, records...), uint32(0)
	for _, piece := range segment {
		checksum = crc32.Update(checksum, crc32.IEEETable, piece)
	}
	return append(segment, []byte(trailer(checksum)))
}
