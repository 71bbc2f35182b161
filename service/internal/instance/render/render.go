// Package render turns the texts of a [plan.Process] into what an instance gets: its variables, its
// script and its configuration files.
package render

import (
	"regexp"
	"strings"
)

// A Scope holds the values that an instance's texts can refer to.
type Scope struct {
	// Placeholders replace ${NAME} as text.
	Placeholders map[string]string
	// Variables are the placeholders that the process also has in its environment. They come first.
	Variables map[string]string
	// Inherited is the rest of its environment, as NAME=value.
	Inherited []string
	// LogDir replaces <LOG_DIR>.
	LogDir string
}

const (
	namePattern        = `[A-Za-z_]\w*`
	placeholderPattern = `\$\{([\w.-]+)\}`
	markerPattern      = `\{\{(` + namePattern + `)\}\}`
)

var (
	placeholder = regexp.MustCompile(placeholderPattern)
	marker      = regexp.MustCompile(markerPattern)
	// The patterns that match backslash pairs do so to pass over what is escaped.
	escapeOrPlaceholder = regexp.MustCompile(`(?s)\\.|` + placeholderPattern)
	escapePair          = regexp.MustCompile(`(?s)\\.`)
)

// Fill replaces the placeholders in text, and leaves unknown ones as they are.
func (s *Scope) Fill(text string) string { return replace(placeholder, text, s.lookup) }

func (s *Scope) lookup(name string) (string, bool) {
	if value, ok := s.Variables[name]; ok {
		return value, true
	}
	value, ok := s.Placeholders[name]
	return value, ok
}

// fillForShell fills in what bash cannot. Variables are left to it, so that their values stay text.
func (s *Scope) fillForShell(text string) string {
	text = strings.NewReplacer("<LOG_DIR>", s.LogDir, "<CPS>", ":", "<ADD_OPENS>", "").Replace(text)
	return replace(escapeOrPlaceholder, text, func(name string) (string, bool) {
		_, isVariable := s.Variables[name]
		value, ok := s.Placeholders[name]
		return value, ok && !isVariable
	})
}

// Environ returns the whole environment, in which the last entry for a name counts.
func (s *Scope) Environ() []string {
	environ := append([]string{}, s.Inherited...)
	for name, value := range s.Variables {
		environ = append(environ, name+"="+value)
	}
	return environ
}

// replace puts a value in place of each match of pattern whose groups capture a name that has one.
func replace(pattern *regexp.Regexp, text string, lookup func(name string) (string, bool)) string {
	return pattern.ReplaceAllStringFunc(text, func(match string) string {
		name := strings.Join(pattern.FindStringSubmatch(match)[1:], "")
		if value, ok := lookup(name); ok && name != "" {
			return value
		}
		return match
	})
}

// expandMarkers turns the NodeManager's {{NAME}} into bash's ${NAME}.
func expandMarkers(text string) string { return marker.ReplaceAllString(text, "$${$1}") }

func hasBareQuote(text string) bool {
	return strings.Contains(escapePair.ReplaceAllString(text, ""), `"`)
}
