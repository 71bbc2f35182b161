package shortname

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
)

// This file makes Go's regular expressions behave as Java's, in which the rules are written.

// javaClasses gives Go's names for Java's classes of characters. They differ only outside ASCII.
var javaClasses = strings.NewReplacer(`{Lower}`, `{Ll}`, `{Upper}`, `{Lu}`, `{Alpha}`, `{L}`, `{Digit}`, `{Nd}`)

// compile fails on what Go lacks, such as look-around, back references and possessive repeats.
func compile(java string) (*regexp.Regexp, error) {
	re, err := regexp.Compile(javaClasses.Replace(java))
	if err != nil {
		return nil, fmt.Errorf("yarnkit cannot run this regular expression: %w", err)
	}
	return re, nil
}

func matchesWhole(re *regexp.Regexp, text string) bool {
	re.Longest()
	match := re.FindStringIndex(text)
	return match != nil && match[1]-match[0] == len(text)
}

// findAll adds the empty match at the end of the text that Java finds, and Go skips,
// straight after another. So s/.*/x/g gives "xx".
func findAll(re *regexp.Regexp, text string, limit int) [][]int {
	matches := re.FindAllStringSubmatchIndex(text, limit)
	if limit > 0 || len(matches) == 0 {
		return matches
	}
	if last := matches[len(matches)-1]; last[0] < last[1] && last[1] == len(text) {
		// Skipping the whole text within the pattern keeps "^" from matching at its end.
		atEnd, err := regexp.Compile("^" + regexp.QuoteMeta(text) + "(?:" + re.String() + ")")
		if err != nil {
			return matches
		}
		if match := atEnd.FindStringSubmatchIndex(text); match != nil {
			match[0] = len(text)
			matches = append(matches, match)
		}
	}
	return matches
}

var replacementPiece = regexp.MustCompile(`(?s)\\.?|\$(?:\{\w+\}|\d*)|[^\\$]+`)

// expand appends a replacement. In it a backslash quotes the next character, and $1x is group 1 and an x.
func expand(result []byte, replacement string, re *regexp.Regexp, text string, match []int) ([]byte, error) {
	for _, piece := range replacementPiece.FindAllString(replacement, -1) {
		switch piece[0] {
		case '\\':
			piece = piece[1:]
		case '$':
			group, rest := groupOf(piece[1:], re)
			if group < 0 {
				return nil, errors.New("the replacement names a group that does not exist")
			}
			result, piece = re.ExpandString(result, "${"+strconv.Itoa(group)+"}", text, match), rest
		}
		if result = append(result, piece...); len(result) > maxName {
			return nil, errTooLong
		}
	}
	return result, nil
}

// groupOf returns the group that {name} or the longest possible run of digits stands for, or -1.
func groupOf(reference string, re *regexp.Regexp) (group int, rest string) {
	if strings.HasPrefix(reference, "{") {
		return re.SubexpIndex(strings.Trim(reference, "{}")), ""
	}
	for end := min(len(reference), 4); end > 0; end-- {
		if group, _ := strconv.Atoi(reference[:end]); group <= re.NumSubexp() {
			return group, reference[end:]
		}
	}
	return -1, ""
}
