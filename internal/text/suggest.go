package text

import (
	"fmt"
	"path"
	"strings"
)

const maxTypos = 2

// DidYouMean returns ` (did you mean "x"?)` for the known name nearest to name, or "" if none is
// near. Case and a prefix such as "yarn.io/" do not count as differences.
func DidYouMean(name string, known []string) string {
	short := shorten(name)
	best, fewest := "", min(maxTypos, len(short)/2)+1
	for _, candidate := range known {
		if typos := distance(short, shorten(candidate)); typos < fewest {
			best, fewest = candidate, typos
		}
	}
	if best == "" {
		return ""
	}
	return fmt.Sprintf(" (did you mean %q?)", best)
}

func shorten(name string) string { return strings.ToLower(path.Base(name)) }

// distance is the Levenshtein distance.
func distance(a, b string) int {
	row := make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range len(a) {
		diagonal := row[0]
		row[0] = i + 1
		for j := range len(b) {
			if a[i] != b[j] {
				diagonal++
			}
			diagonal, row[j+1] = row[j+1], min(diagonal, row[j]+1, row[j+1]+1)
		}
	}
	return row[len(b)]
}
