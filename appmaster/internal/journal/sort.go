package journal

import (
	"cmp"
	"container/heap"
	"encoding/binary"
	"slices"
)

const (
	// runLength is how many entries are sorted in memory at a time.
	runLength = 1 << 16
	// mergeMemory is shared by the buffers of the runs while they are merged.
	mergeMemory = 2 << 20
)

// sortEntries passes entries to emit in the order of their keys, and those with equal keys in the
// order in which they came. It closes their spool.
func sortEntries(entries *spool, emit func(*Entry)) error {
	sorted := &spool{dir: entries.dir}
	defer sorted.close()
	runs, err := sortRuns(entries, sorted)
	entries.close()
	if err != nil {
		return err
	}
	for _, r := range runs {
		r.buffer = make([]byte, min(r.end-r.offset, int64(mergeMemory/len(runs)/entrySize+1)*entrySize))
		if err := r.fill(sorted); err != nil {
			return err
		}
	}
	for heap.Init(&runs); len(runs) > 0; {
		r := runs[0]
		emit(r.head())
		if r.unread = r.unread[entrySize:]; len(r.unread) == 0 {
			if r.offset == r.end {
				heap.Pop(&runs)
				continue
			}
			if err := r.fill(sorted); err != nil {
				return err
			}
		}
		heap.Fix(&runs, 0)
	}
	return nil
}

// sortRuns copies entries to sorted, in stretches that are each in order.
func sortRuns(entries, sorted *spool) (runs runHeap, err error) {
	buffer := make([]byte, min(entries.size(), runLength*entrySize))
	order := make([]uint64, 0, len(buffer)/entrySize)
	for offset := int64(0); offset < entries.size(); offset += int64(len(buffer)) {
		buffer = buffer[:min(int64(len(buffer)), entries.size()-offset)]
		if _, err := entries.ReadAt(buffer, offset); err != nil {
			return nil, err
		}
		for _, word := range sortedOrder(buffer, order) {
			sorted.write(entryAt(buffer, int(word%runLength))[:])
		}
		runs = append(runs, &run{offset: offset, end: sorted.size()})
	}
	return runs, nil
}

// sortedOrder returns a word for each entry, with the start of its key in the high bits and its
// number in the low ones. Plain words sort several times as fast as entries do.
func sortedOrder(entries []byte, order []uint64) []uint64 {
	for i := range len(entries) / entrySize {
		order = append(order, binary.BigEndian.Uint64(entryAt(entries, i)[:])&^(runLength-1)|uint64(i))
	}
	slices.Sort(order)
	exactly := func(a, b uint64) int {
		return cmp.Or(compareKeys(entryAt(entries, int(a%runLength)).key(), entryAt(entries, int(b%runLength)).key()), cmp.Compare(a, b))
	}
	if !slices.IsSortedFunc(order, exactly) { // Two different keys start alike.
		slices.SortFunc(order, exactly)
	}
	return order
}

// A run is a sorted stretch of a spool, of which the part from offset to end is yet to be read.
type run struct {
	offset, end    int64
	buffer, unread []byte
}

func (r *run) head() *Entry { return entryAt(r.unread, 0) }

func (r *run) fill(from *spool) error {
	r.unread = r.buffer[:min(int64(len(r.buffer)), r.end-r.offset)]
	n, err := from.ReadAt(r.unread, r.offset)
	r.offset += int64(n)
	return err
}

// A runHeap has the run with the lowest key on top.
type runHeap []*run

func (h runHeap) Len() int      { return len(h) }
func (h runHeap) Swap(i, j int) { h[i], h[j] = h[j], h[i] }
func (h *runHeap) Push(r any)   { *h = append(*h, r.(*run)) }

func (h runHeap) Less(i, j int) bool {
	order := compareKeys(h[i].head().key(), h[j].head().key())
	return order < 0 || order == 0 && h[i].end < h[j].end
}

func (h *runHeap) Pop() any {
	last := (*h)[len(*h)-1]
	*h = (*h)[:len(*h)-1]
	return last
}
