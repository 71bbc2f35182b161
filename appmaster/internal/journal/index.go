package journal

import (
	"bytes"
	"encoding/binary"
	"sort"
)

// An Entry is one recorded result, as the index stores it: the key, the result's size in 4 bytes,
// and then the result itself if it fits, or else its offset among the long results.
type Entry [entrySize]byte

const (
	entrySize  = 32
	sizeField  = len(Key{})
	valueField = sizeField + 4
	// maxInline is the longest result that fits in an entry.
	maxInline = entrySize - valueField
)

func (e *Entry) key() *Key { return (*Key)(e[:]) }

// Size returns the length of the result.
func (e *Entry) Size() int { return int(binary.LittleEndian.Uint32(e[sizeField:])) }

// entryAt returns the entry with the number i in a row of them.
func entryAt(entries []byte, i int) *Entry { return (*Entry)(entries[i*entrySize:]) }

func compareKeys(a, b *Key) int {
	// The first word nearly always decides, and is much quicker to compare.
	switch x, y := binary.BigEndian.Uint64(a[:]), binary.BigEndian.Uint64(b[:]); {
	case x < y:
		return -1
	case x > y:
		return +1
	default:
		return bytes.Compare(a[:], b[:])
	}
}

const (
	// An index is read in blocks of minBlock entries, or more if there would be over maxBlocks.
	minBlock, maxBlocks = 32, 1 << 17
)

// An index holds entries on disk, sorted by key and then by age. In memory it has the first key
// of each block, 2 MiB at most, and one bit for each entry. A look-up reads one block.
type index struct {
	entries          spool
	count, blockSize int
	firstKeys        []Key
	taken            []uint64
	buffer           []byte
}

// newIndex sorts entries, and closes their spool.
func newIndex(entries *spool) (*index, error) {
	count := int(entries.size() / entrySize)
	x := &index{
		entries: spool{dir: entries.dir}, blockSize: max(minBlock, count/maxBlocks+1),
		taken: make([]uint64, count/64+1),
	}
	x.firstKeys, x.buffer = make([]Key, 0, count/x.blockSize+1), make([]byte, (x.blockSize+1)*entrySize)
	err := sortEntries(entries, func(e *Entry) {
		if x.count%x.blockSize == 0 {
			x.firstKeys = append(x.firstKeys, *e.key())
		}
		x.entries.write(e[:])
		x.count++
	})
	if err == nil {
		err = x.entries.err
	}
	return x, err
}

// take returns the oldest entry for key that has not been taken yet, or nil.
func (x *index) take(key Key) (*Entry, error) {
	// A key's entries are taken in order, so all that are passed over come before all the others.
	// A binary search thus finds the next, even if a million tasks have the same input.
	reached := func(other *Key, position int) bool {
		order := compareKeys(other, &key)
		return order > 0 || order == 0 && x.taken[position/64]&(1<<(position%64)) == 0
	}
	next := sort.Search(len(x.firstKeys), func(block int) bool { return reached(&x.firstKeys[block], block*x.blockSize) })

	// The entry is the first of block next, or else in the block before.
	first := max(next-1, 0) * x.blockSize
	count := min(x.blockSize+1, x.count-first)
	block := x.buffer[:count*entrySize]
	if _, err := x.entries.ReadAt(block, int64(first)*entrySize); err != nil {
		return nil, err
	}
	i := sort.Search(count, func(i int) bool { return reached(entryAt(block, i).key(), first+i) })
	if i == count || *entryAt(block, i).key() != key {
		return nil, nil
	}
	x.taken[(first+i)/64] |= 1 << ((first + i) % 64)
	return new(*entryAt(block, i)), nil
}
