package scheduler

import (
	"math"
	"slices"
)

// The positions of the two resource types that every cluster has.
const (
	Memory = iota
	VCores
)

// Amounts holds one number for each of the cluster's resource types, in the
// cluster's order.
type Amounts []int64

// Add adds n times b to a.
func (a Amounts) Add(b Amounts, n int64) {
	for i := range a {
		a[i] += n * b[i]
	}
}

// Round gives the size that is granted for an ask: up to a multiple of the
// minimum, and no more than the maximum. A scheduler that counts memory alone
// grants one vcore whatever was asked.
func (s *Scheduler) Round(asked, minimum, maximum Amounts) Amounts {
	size := slices.Clone(asked)
	for i, step := range minimum {
		if step > 0 {
			size[i] = ((max(size[i], step)-1)/step + 1) * step
		}
		size[i] = min(size[i], maximum[i])
	}
	if s.counted == 1 {
		size[VCores] = 1
	}
	return size
}

// InUnits returns how many of unit have as large a dominant share of total as size has.
func (s *Scheduler) InUnits(size, unit, total Amounts) int64 {
	dominant := func(a Amounts) (amount, of float64) {
		amount, of = float64(a[Memory]), float64(max(total[Memory], 1))
		for i := range s.counted {
			if total[i] > 0 && float64(a[i])*of > amount*float64(total[i]) {
				amount, of = float64(a[i]), float64(total[i])
			}
		}
		return amount, of
	}
	sizeAmount, sizeOf := dominant(size)
	unitAmount, unitOf := dominant(unit)
	return int64(math.Ceil(sizeAmount * unitOf / (sizeOf * unitAmount)))
}
