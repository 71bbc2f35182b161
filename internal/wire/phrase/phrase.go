// Package phrase lists every piece of Hadoop's own wording that yarnkit matches on.
// Hadoop tells many conditions apart by nothing but their text, which is no part of
// its API. When a new release rewords a message, this is the one place to mend.
//
// Each phrase names the oldest tested release that says it. A test with the build
// tag "hadoop" holds that to the jars of every tested release.
package phrase

import (
	"regexp"
	"strings"
)

// A Phrase is a fixed part of a message from Hadoop.
type Phrase struct {
	text string
	// since is the oldest tested release that says it. All later ones do too.
	since string
}

// In reports whether message contains the phrase.
func (p Phrase) In(message string) bool { return strings.Contains(message, p.text) }

// String returns Hadoop's words.
func (p Phrase) String() string { return p.text }

// followedBy returns a pattern for the phrase and then rest, which is a regular expression.
func (p Phrase) followedBy(rest string) *regexp.Regexp {
	return regexp.MustCompile(regexp.QuoteMeta(p.text) + rest)
}

// precededBy returns a pattern for start, which is a regular expression, and then the phrase.
func (p Phrase) precededBy(start string) *regexp.Regexp {
	return regexp.MustCompile(start + regexp.QuoteMeta(p.text))
}
