package journal

import (
	"bytes"
	"context"
	"fmt"
	"path"
	"sync"
	"time"

	"github.com/yarnkit/yarnkit/hadoopfs"
	"github.com/yarnkit/yarnkit/internal/am"
)

const (
	// fullSegment is the size at which results are written without waiting for the interval.
	fullSegment = 4 << 20
	// maxUnwritten bounds what waits for a slow file system. Results beyond it go unrecorded,
	// which costs no more than running their tasks again after a restart.
	maxUnwritten = 64 << 20
	// writeTimeout ends a write that hangs, so that a pool can finish without its journal.
	writeTimeout = 2 * time.Minute
)

// A Writer adds one attempt's segments to a journal. A nil one records nothing.
type Writer struct {
	fsys    hadoopfs.FS
	dir     string
	attempt int32
	full    chan struct{}

	// Only Run touches these. A segment that failed is tried again with the same name and bytes,
	// since the failed write may have taken effect.
	sealed  []byte
	written int

	mu      sync.Mutex
	records []byte
	dropped int
}

// NewWriter returns a writer for the journal in dir. It writes only while [Writer.Run] runs.
func NewWriter(fsys hadoopfs.FS, dir string, attempt int32) *Writer {
	return &Writer{fsys: fsys, dir: dir, attempt: attempt, full: make(chan struct{}, 1)}
}

// Record notes a result, which is one line of JSON. It never waits for the file system.
func (w *Writer) Record(input, result []byte) {
	if w == nil {
		return
	}
	key := KeyOf(input)
	w.mu.Lock()
	defer w.mu.Unlock()
	if len(w.records) >= maxUnwritten {
		w.dropped++
		return
	}
	if w.records = appendRecord(w.records, key, result); len(w.records) >= fullSegment {
		am.Signal(w.full)
	}
}

// Run writes segments until ctx ends, or until finish is closed and it has tried to write the
// rest. It passes each failure to warn, and goes on.
func (w *Writer) Run(ctx context.Context, finish <-chan struct{}, warn func(error)) {
	if w == nil {
		return
	}
	start, full := time.Now(), w.full
	for last := false; !last; {
		select {
		case <-time.After(interval(time.Since(start))):
		case <-full:
		case <-finish:
			last = true
		case <-ctx.Done():
			return
		}
		full = w.full
		if err := w.flush(ctx); err != nil && ctx.Err() == nil {
			full = nil // A failing file system is left in peace for an interval.
			warn(err)
		}
	}
}

// interval keeps a long job's files few, and what a crash loses to a hundredth of its work.
func interval(age time.Duration) time.Duration { return min(max(age/100, time.Second), time.Minute) }

func (w *Writer) flush(ctx context.Context) error {
	if err := w.writeSealed(ctx); err != nil {
		return err
	}
	w.mu.Lock()
	records := w.records
	w.records = nil
	w.mu.Unlock()
	if len(records) > 0 {
		w.sealed = seal(records)
	}
	if err := w.writeSealed(ctx); err != nil {
		return err
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	if dropped := w.dropped; dropped > 0 {
		w.dropped = 0
		return fmt.Errorf("the file system fell behind, and %d results were not recorded", dropped)
	}
	return nil
}

func (w *Writer) writeSealed(ctx context.Context) error {
	if w.sealed == nil {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, writeTimeout)
	defer cancel()
	name := path.Join(w.dir, fmt.Sprintf("%06d-%06d%s", w.attempt, w.written+1, suffix))
	if err := w.fsys.Create(ctx, name, bytes.NewReader(w.sealed), 0o600); err != nil {
		return fmt.Errorf("recording results: %w", err)
	}
	w.sealed = nil
	w.written++
	return nil
}
