// Package text prepares words for people: it makes text from a cluster safe to show
// on a terminal, and finds the name that a user probably meant.
package text

import (
	"strconv"
	"strings"
	"unicode"
)

// Block escapes everything in s that could steer a terminal. It keeps line ends and tabs.
func Block(s string) string {
	var b strings.Builder
	for _, r := range strings.ReplaceAll(s, "\r\n", "\n") {
		if r != '\n' && r != '\t' && (unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r)) {
			b.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		} else {
			b.WriteRune(r)
		}
	}
	return b.String()
}

// Line is [Block] with each run of white space folded into one space.
func Line(s string) string { return strings.Join(strings.Fields(Block(s)), " ") }
