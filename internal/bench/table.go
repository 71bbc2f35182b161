//go:build hadoop

package main

import (
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"
)

// A measure is a quantity of which less is better, unless it is a rate.
type measure struct {
	name, unit string
	rate       bool
}

// A row holds one measure of one piece of work, with a value for each run. It
// has no Java values where there is nothing to compare with.
type row struct {
	work string
	measure
	java, yarnkit []float64
}

func printHeader(w io.Writer) {
	fmt.Fprintln(w, "| Work | Measure | Java | yarnkit | Times better |")
	fmt.Fprintln(w, "| --- | --- | --- | --- | --- |")
}

func (r row) String() string {
	java, ratio := "", ""
	if len(r.java) > 0 {
		times := median(r.java) / median(r.yarnkit)
		if r.rate {
			times = 1 / times
		}
		java, ratio = summary(r.java, r.unit), fmt.Sprintf("%.1f", times)
	}
	return fmt.Sprintf("| %s | %s | %s | %s | %s |", r.work, r.name, java, summary(r.yarnkit, r.unit), ratio)
}

func median(values []float64) float64 {
	sorted, n := slices.Sorted(slices.Values(values)), len(values)
	return (sorted[(n-1)/2] + sorted[n/2]) / 2
}

func summary(values []float64, unit string) string {
	text := strings.TrimSpace(digits(median(values)) + " " + unit)
	if len(values) == 1 {
		return text
	}
	return fmt.Sprintf("%s (%s–%s)", text, digits(slices.Min(values)), digits(slices.Max(values)))
}

// digits prints three significant digits, or a whole number if that has more.
func digits(v float64) string {
	if v >= 100 {
		return strconv.Itoa(int(math.Round(v)))
	}
	return strconv.FormatFloat(v, 'g', 3, 64)
}
