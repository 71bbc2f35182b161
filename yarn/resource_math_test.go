package yarn_test

import (
	"math"
	"math/big"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/yarnkit/yarnkit/yarn"
)

const most = math.MaxInt64

func res(memory, vcores, resource2 int64) yarn.Resource {
	return yarn.Resource{MemoryMB: memory, VCores: vcores}.With("resource2", resource2)
}

// The expected values in this file are what Hadoop 3.5.0's own classes compute, except where a
// comment says otherwise.

func TestAddAndSubAgreeWithHadoop(t *testing.T) {
	assert.Equal(t, res(1536, 3, 5), res(1024, 1, 2).Add(res(512, 2, 3)))
	assert.Equal(t, res(2, 2147483648, 0), res(1, 2147483647, 0).Add(res(1, 1, 0)))
	assert.Equal(t, res(-1024, -2, -3), res(1024, 1, 2).Sub(res(2048, 3, 5)))
	// Hadoop wraps around.
	assert.Equal(t, res(most, 2, most), res(most, 1, most).Add(res(1, 1, 2)))
	// Hadoop clamps memory and vcores only.
	assert.Equal(t, res(0, 0, 0), res(1024, 1, 2).Sub(res(2048, 3, 5)).Max(yarn.Resource{}))
}

func TestMulAgreesWithHadoop(t *testing.T) {
	for _, c := range []struct {
		r        yarn.Resource
		factor   float64
		up, down yarn.Resource
	}{
		{res(3, 1, 5), 1.5, res(5, 2, 8), res(4, 1, 7)},
		{res(30, 10, 3), 0.1, res(3, 1, 1), res(3, 1, 0)},
		{res(100, 100, 300), 0.07, res(8, 8, 22), res(7, 7, 21)},
		{res(100, 100, 200), 0.29, res(29, 29, 58), res(28, 28, 57)},
		{res(-3, -1, -5), 0.5, res(-1, 0, -2), res(-1, 0, -2)},
		{res(most, 1, 9007199254740993), 2, res(most, 2, 18014398509481984), res(most, 2, 18014398509481984)},
		{res(1, -1, 0), math.Inf(1), res(most, math.MinInt64, 0), res(most, math.MinInt64, 0)},
	} {
		assert.Equal(t, c.up, c.r.Mul(c.factor, yarn.RoundUp))
		assert.Equal(t, c.down, c.r.Mul(c.factor, yarn.RoundDown))
	}
}

func TestNormalizeAgreesWithHadoop(t *testing.T) {
	limits := yarn.SizeLimits{Min: res(1024, 1, 0), Max: res(8192, 4, 10), Step: res(1024, 1, 0)}
	assert.Equal(t, res(2048, 3, 3), res(1500, 3, 3).Normalize(limits))
	assert.Equal(t, res(1024, 1, 0), res(0, 0, -1).Normalize(limits))
	assert.Equal(t, res(8000, 4, 10), res(7500, 9, 9).Normalize(yarn.SizeLimits{Min: limits.Min, Max: res(8000, 4, 10), Step: res(1024, 1, 4)}))
	limits.MemoryOnly = true
	assert.Equal(t, res(2048, 1, 0), res(1500, 3, 3).Normalize(limits))
}

func TestComparisonsAgreeWithHadoop(t *testing.T) {
	assert.True(t, res(1024, 1, 2).FitsIn(res(1024, 1, 2)))
	assert.False(t, res(1, 1, 3).FitsIn(res(1024, 4, 2)))
	assert.False(t, res(1, 1, 0).FitsIn(res(1024, 4, -1)))
	assert.Equal(t, res(1024, 2, -1), res(1024, 4, -1).Min(res(2048, 2, 3)))
	assert.Equal(t, res(2048, 4, 3), res(1024, 4, -1).Max(res(2048, 2, 3)))

	total := res(10240, 10, 10)
	assert.InDelta(t, 0.6, res(1024, 1, 6).DominantShare(total), 0)
	assert.Equal(t, 1, res(1024, 1, 6).CompareShares(res(5120, 5, 0), total))
	assert.Equal(t, -1, res(5120, 1, 0).CompareShares(res(2048, 5, 0), total))
	assert.Equal(t, 0, res(5120, 1, 0).CompareShares(res(1024, 5, 0), total))
	assert.Equal(t, -1, res(1024, 1, 9).CompareShares(res(2048, 1, 0), res(10240, 10, 0)))
	assert.Equal(t, 0, res(2048, 1, 0).CompareShares(res(1024, 2, 0), yarn.Resource{}))
	assert.Equal(t, 1, res(2048, 2, 0).CompareShares(res(1024, 2, 0), yarn.Resource{}))
}

func TestConvertUnitAgreesWithHadoop(t *testing.T) {
	for _, c := range []struct {
		from, to         yarn.Unit
		amount, down, up int64
	}{
		{"G", "Gi", 5, 4, 5}, {"G", "Mi", 1, 953, 954}, {"Gi", "Mi", 2, 2048, 2048}, {"", "Mi", 500, 0, 1}, {"k", "Ki", -1500, -1464, -1464},
	} {
		for rounding, want := range map[yarn.Rounding]int64{yarn.RoundDown: c.down, yarn.RoundUp: c.up} {
			got, err := yarn.ConvertUnit(c.amount, c.from, c.to, rounding)
			require.NoError(t, err)
			assert.Equal(t, want, got, c)
		}
	}
	_, err := yarn.ConvertUnit(9000, "Pi", "", yarn.RoundDown)
	assert.ErrorContains(t, err, "too large")
	_, err = yarn.ConvertUnit(1, "P", "p", yarn.RoundDown)
	assert.ErrorContains(t, err, "too large")
	_, err = yarn.ConvertUnit(1, "GB", "Mi", yarn.RoundDown)
	assert.ErrorContains(t, err, `unknown unit "GB"`)
}

var typeNames = []string{yarn.ResourceMemory, yarn.ResourceVCores, "a", "b", yarn.ResourceGPU}

func randomResource(random *rand.Rand) yarn.Resource {
	var r yarn.Resource
	for _, i := range random.Perm(len(typeNames)) {
		amounts := []int64{0, 0, 1, -1, most, math.MinInt64, random.Int64N(10000), random.Int64(), -random.Int64()}
		r = r.With(typeNames[i], amounts[random.IntN(len(amounts))])
	}
	return r
}

func clamp(exact *big.Int) int64 {
	switch {
	case exact.IsInt64():
		return exact.Int64()
	case exact.Sign() > 0:
		return most
	default:
		return math.MinInt64
	}
}

func TestArithmeticTreatsEveryTypeAlikeAndSaturates(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 2000 {
		a, b, factor := randomResource(random), randomResource(random), random.Float64()*3
		fits := true
		for _, name := range typeNames {
			x, y := a.Get(name), b.Get(name)
			require.Equal(t, clamp(new(big.Int).Add(big.NewInt(x), big.NewInt(y))), a.Add(b).Get(name))
			require.Equal(t, clamp(new(big.Int).Sub(big.NewInt(x), big.NewInt(y))), a.Sub(b).Get(name))
			require.Equal(t, min(x, y), a.Min(b).Get(name))
			require.Equal(t, max(x, y), a.Max(b).Get(name))
			require.Equal(t, yarn.Resource{MemoryMB: x}.Mul(factor, yarn.RoundUp).MemoryMB, a.Mul(factor, yarn.RoundUp).Get(name))
			fits = fits && x <= y
		}
		require.Equal(t, fits, a.FitsIn(b))
		require.Equal(t, a.Add(b), b.Add(a), "equal amounts are == whatever the order of With")
		require.True(t, a.Sub(a).IsZero())
		require.True(t, a.Mul(factor, yarn.RoundDown).FitsIn(a.Mul(factor, yarn.RoundUp)))
		require.Equal(t, -a.CompareShares(b, res(100, 10, 0)), b.CompareShares(a, res(100, 10, 0)))

		limits := yarn.SizeLimits{Min: a.Min(b), Max: a.Max(b), Step: randomResource(random)}
		size := randomResource(random).Normalize(limits)
		require.True(t, limits.Min.FitsIn(size) && size.FitsIn(limits.Max))
		require.Equal(t, size, size.Normalize(limits))
	}
}
