package yarn

import (
	"fmt"
	"math/big"
	"regexp"
	"slices"
	"strings"
)

// sizeSuffix matches, in lower case, the ways in which the JVM, Spark and people write a size: 6g, 6GB, 6GiB.
var sizeSuffix = regexp.MustCompile(`^([kmgtp])i?b?$`)

// isSize reports whether u measures large things, such as bytes, of which nobody asks for a fraction of one.
func (u Unit) isSize() bool {
	return u != "" && !u.isFraction()
}

func (u Unit) isFraction() bool {
	return slices.Contains(decimalUnits[:slices.Index(decimalUnits, "")], u)
}

// typedUnit returns the unit that somebody means by suffix, for a type that the cluster counts in target.
// Hadoop's own units keep their meaning, except that the "m" of a size is never milli. All other
// spellings of a size are binary, like the "mb" in memory-mb.
func typedUnit(suffix string, target Unit) (Unit, error) {
	given := Unit(suffix)
	if _, unknown := given.picos(); !target.isSize() || unknown == nil && !given.isFraction() {
		return given, nil
	}
	match := sizeSuffix.FindStringSubmatch(strings.ToLower(suffix))
	if match == nil || suffix == "p" { // Hadoop's p is pico, and Spark's is peta.
		return "", fmt.Errorf("unknown unit %.20q for a size: write it as in 512Mi or 6Gi", suffix)
	}
	return Unit(strings.ToUpper(match[1]) + "i"), nil
}

// convertTyped restates a decimal number with a suffix, such as 1.5 and "g", in target. It rounds up.
func convertTyped(number, suffix string, target Unit) (int64, error) {
	given, err := typedUnit(suffix, target)
	if err != nil {
		return 0, err
	}
	amount, _ := new(big.Rat).SetString(number)
	return convertFraction(amount, given, target, RoundUp)
}
