package yarn

import (
	"encoding/binary"
	"iter"
	"strings"
)

// Names of the resource types that Hadoop defines. A cluster may add others.
const (
	ResourceMemory = "memory-mb"
	ResourceVCores = "vcores"
	ResourceGPU    = "yarn.io/gpu"
	ResourceFPGA   = "yarn.io/fpga"
)

// Resource is an amount of each resource type. It is a comparable value: methods return a new
// one, and a type that is absent equals one whose amount is zero.
//
//	size := yarn.Resource{MemoryMB: 4096, VCores: 2}.With(yarn.ResourceGPU, 1)
//
// Amounts are plain numbers in the cluster's unit for that type; see [ParseResource].
type Resource struct {
	MemoryMB int64
	VCores   int64

	// others packs the remaining non-zero amounts, sorted by name. A map would alias and lose ==.
	others string
}

// Get returns the amount of the named type.
func (r Resource) Get(name string) int64 {
	for n, amount := range r.All() {
		if n == name {
			return amount
		}
	}
	return 0
}

// With returns r with the amount of the named type replaced.
func (r Resource) With(name string, amount int64) Resource {
	switch name {
	case ResourceMemory:
		r.MemoryMB = amount
	case ResourceVCores:
		r.VCores = amount
	default:
		var before, after []byte
		for n, a := range unpack(r.others) {
			if n < name {
				before = pack(before, n, a)
			} else if n > name {
				after = pack(after, n, a)
			}
		}
		r.others = string(pack(before, name, amount)) + string(after)
	}
	return r
}

// All yields memory, vcores, and then each other type whose amount is not zero, by name.
func (r Resource) All() iter.Seq2[string, int64] {
	return func(yield func(string, int64) bool) {
		if yield(ResourceMemory, r.MemoryMB) && yield(ResourceVCores, r.VCores) {
			unpack(r.others)(yield)
		}
	}
}

// IsZero reports whether every amount is zero.
func (r Resource) IsZero() bool { return r == Resource{} }

func pack(packed []byte, name string, amount int64) []byte {
	if amount == 0 {
		return packed
	}
	packed = binary.AppendVarint(packed, amount)
	packed = binary.AppendVarint(packed, int64(len(name)))
	return append(packed, name...)
}

func unpack(packed string) iter.Seq2[string, int64] {
	return func(yield func(string, int64) bool) {
		for rest := packed; rest != ""; {
			numbers := strings.NewReader(rest)
			// Only pack writes these bytes, so reading them cannot fail.
			amount, _ := binary.ReadVarint(numbers)
			length, _ := binary.ReadVarint(numbers)
			rest = rest[len(rest)-numbers.Len():]
			if !yield(rest[:length], amount) {
				return
			}
			rest = rest[length:]
		}
	}
}
