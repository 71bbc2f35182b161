package yarn

import (
	"fmt"
	"math/big"
	"slices"
)

// Unit scales the amounts of a resource type. It is one of p, n, u, m, k, M, G, T, P, Ki, Mi, Gi,
// Ti and Pi, or empty for a plain count.
type Unit string

var (
	decimalUnits = []Unit{"p", "n", "u", "m", "", "k", "M", "G", "T", "P"}
	binaryUnits  = []Unit{"", "Ki", "Mi", "Gi", "Ti", "Pi"}
)

// ConvertUnit restates amount in another unit. Hadoop itself rounds down. It fails for an unknown
// unit, and for a result that does not fit an int64.
func ConvertUnit(amount int64, from, to Unit, rounding Rounding) (int64, error) {
	return convertFraction(big.NewRat(amount, 1), from, to, rounding)
}

func convertFraction(amount *big.Rat, from, to Unit, rounding Rounding) (int64, error) {
	fromSize, err := from.picos()
	if err != nil {
		return 0, err
	}
	toSize, err := to.picos()
	if err != nil {
		return 0, err
	}
	result, rest := new(big.Int).QuoRem(fromSize.Mul(fromSize, amount.Num()), toSize.Mul(toSize, amount.Denom()), new(big.Int))
	if rounding == RoundUp && rest.Sign() > 0 {
		result.Add(result, big.NewInt(1))
	}
	if !result.IsInt64() {
		return 0, fmt.Errorf("%.30s%s is too large to count in the unit %q", amount.FloatString(0), from, to)
	}
	return result.Int64(), nil
}

// picos returns the size of u in the smallest unit, so that conversion is exact.
func (u Unit) picos() (*big.Int, error) {
	if power := slices.Index(decimalUnits, u); power >= 0 {
		return new(big.Int).Exp(big.NewInt(1000), big.NewInt(int64(power)), nil), nil
	}
	if power := slices.Index(binaryUnits, u); power >= 0 {
		return new(big.Int).Lsh(big.NewInt(1e12), uint(10*power)), nil
	}
	return nil, fmt.Errorf("unknown unit %.20q: use one of p n u m k M G T P Ki Mi Gi Ti Pi", string(u))
}
