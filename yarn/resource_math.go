package yarn

import (
	"cmp"
	"math"
	"slices"
)

// Rounding is the direction in which a fractional amount becomes a whole one.
type Rounding int

const (
	// RoundDown cuts toward zero.
	RoundDown Rounding = iota
	// RoundUp goes toward positive infinity.
	RoundUp
)

// SizeLimits are the container sizes that a scheduler hands out.
type SizeLimits struct {
	Min, Max Resource
	// Step is what amounts are rounded up to a multiple of. A zero leaves that type alone.
	Step Resource
	// MemoryOnly describes Hadoop's DefaultResourceCalculator, which grants memory and one vcore.
	MemoryOnly bool
}

// Add returns r + other. Like all arithmetic on a Resource, it stops at the largest or smallest
// int64 and does not overflow.
func (r Resource) Add(other Resource) Resource { return r.combine(other, addAmounts) }

// Sub returns r - other. Amounts may go below zero; follow it with Max(Resource{}) to clamp them.
func (r Resource) Sub(other Resource) Resource { return r.combine(other, subAmounts) }

// Min returns the smaller amount of each type.
func (r Resource) Min(other Resource) Resource {
	return r.combine(other, func(a, b int64) int64 { return min(a, b) })
}

// Max returns the larger amount of each type.
func (r Resource) Max(other Resource) Resource {
	return r.combine(other, func(a, b int64) int64 { return max(a, b) })
}

// Override returns r with every non-zero amount of changes in place of r's own. Use it to apply a
// user's choices to a profile or a default.
func (r Resource) Override(changes Resource) Resource {
	return r.combine(changes, func(own, changed int64) int64 { return cmp.Or(changed, own) })
}

// Mul multiplies every amount by factor. It computes in float64, as Hadoop does, so 100 × 0.07
// rounds up to 8.
func (r Resource) Mul(factor float64, rounding Rounding) Resource {
	round := math.Trunc
	if rounding == RoundUp {
		round = math.Ceil
	}
	return r.combine(Resource{}, func(amount, _ int64) int64 { return saturate(round(float64(amount) * factor)) })
}

// Normalize returns the size that a scheduler would grant for r: raised to the minimum, rounded up
// to the step, then capped at the maximum.
func (r Resource) Normalize(limits SizeLimits) Resource {
	size := r.Max(limits.Min).combine(limits.Step, roundUpToStep).Min(limits.Max)
	if limits.MemoryOnly {
		return Resource{MemoryMB: size.MemoryMB, VCores: min(1, max(0, size.MemoryMB))}
	}
	return size
}

// FitsIn reports whether no amount of r is above that of other.
func (r Resource) FitsIn(other Resource) bool { return r.Max(other) == other }

// DominantShare returns the largest fraction of total that r takes of any one type. Types of
// which total has none are left out.
func (r Resource) DominantShare(total Resource) float64 {
	if shares := r.shares(total); len(shares) > 0 {
		return shares[0]
	}
	return 0
}

// CompareShares orders r and other by their dominant share of total, and breaks ties by the next
// largest shares. Where total is empty, one is larger only if the other fits in it.
func (r Resource) CompareShares(other, total Resource) int {
	switch {
	case !total.IsZero():
		return slices.Compare(r.shares(total), other.shares(total))
	case r != other && r.FitsIn(other):
		return -1
	case r != other && other.FitsIn(r):
		return 1
	default:
		return 0
	}
}

// shares lists r's fractions of total, largest first.
func (r Resource) shares(total Resource) []float64 {
	var shares []float64
	for name, amount := range total.All() {
		if amount != 0 {
			shares = append(shares, float64(r.Get(name))/float64(amount))
		}
	}
	slices.Sort(shares)
	slices.Reverse(shares)
	return shares
}

// combine applies f to each type that either side has.
func (r Resource) combine(other Resource, f func(a, b int64) int64) Resource {
	result := Resource{MemoryMB: f(r.MemoryMB, other.MemoryMB), VCores: f(r.VCores, other.VCores)}
	for name := range unpack(r.others + other.others) {
		result = result.With(name, f(r.Get(name), other.Get(name)))
	}
	return result
}

func addAmounts(a, b int64) int64 {
	if b > 0 {
		return min(a, math.MaxInt64-b) + b
	}
	return max(a, math.MinInt64-b) + b
}

func subAmounts(a, b int64) int64 {
	if b > 0 {
		return max(a, math.MinInt64+b) - b
	}
	return min(a, math.MaxInt64+b) - b
}

func roundUpToStep(amount, step int64) int64 {
	if step <= 0 {
		return amount
	}
	if rest := amount % step; rest > 0 {
		return addAmounts(amount, step-rest)
	}
	return amount - amount%step
}

// saturate exists because Go leaves the conversion of an out-of-range float undefined.
func saturate(f float64) int64 {
	switch {
	case math.IsNaN(f):
		return 0
	case f >= math.MaxInt64:
		return math.MaxInt64
	case f <= math.MinInt64:
		return math.MinInt64
	default:
		return int64(f)
	}
}
