package render

import (
	"regexp"
	"slices"
	"strings"
)

var (
	placeholderOrMarker = regexp.MustCompile(placeholderPattern + `|` + markerPattern)
	hereDocumentStart   = regexp.MustCompile(`^<<-?[ \t]*(['"\\]?)(` + namePattern + `)['"]?`)
	dollarQuoted        = regexp.MustCompile(`(?s)^\$'(\\.|[^'\\])*'`)
	escapeOrRun         = regexp.MustCompile(`(?s)\\.|[^\\]+`)
)

// Script returns the bash script for a command.
func (s *Scope) Script(command string) string {
	command = s.fillForShell(command)
	if forNodeManager(command) {
		if strings.HasSuffix(escapePair.ReplaceAllString(command, ""), `\`) {
			command += `\` // It must not escape the closing quote.
		}
		return `exec "$BASH" -c "` + expandMarkers(command) + `"`
	}
	var script strings.Builder
	for _, part := range split(command) {
		switch part.quoting {
		case singleQuotes:
			// Stepping out of the quotes keeps the value from the list of processes.
			script.WriteString(s.replaceVariables(part.text, func(name, _ string) string { return `'"${` + name + `}"'` }))
		case dollarQuotes:
			script.WriteString(escapeOrRun.ReplaceAllStringFunc(part.text, func(run string) string {
				return s.replaceVariables(run, func(name, _ string) string { return `'"${` + name + `}"$'` })
			}))
		case quotedDocument:
			script.WriteString(s.replaceVariables(part.text, func(_, value string) string { return value }))
		case expanded:
			script.WriteString(expandMarkers(part.text))
		}
	}
	return script.String()
}

// forNodeManager reports whether a command was written to stand between a NodeManager's double quotes.
func forNodeManager(command string) bool {
	return !hasBareQuote(command) && slices.ContainsFunc(escapePair.FindAllString(command, -1), func(pair string) bool {
		return strings.ContainsAny(pair, "$\"`")
	})
}

// replaceVariables is for text that bash does not expand, where Hadoop still fills in ${NAME} for
// the process's own variables, and {{NAME}} for any. Names that are not set stay as they are.
func (s *Scope) replaceVariables(text string, with func(name, value string) string) string {
	return placeholderOrMarker.ReplaceAllStringFunc(text, func(match string) string {
		name := strings.Trim(match, "${}")
		if value, ok := s.Variables[name]; ok {
			return with(name, value)
		}
		for _, entry := range slices.Backward(s.Inherited) {
			if value, ok := strings.CutPrefix(entry, name+"="); ok && match[0] == '{' {
				return with(name, value)
			}
		}
		return match
	})
}

type quoting int

const (
	expanded quoting = iota
	singleQuotes
	dollarQuotes   // $'...'
	quotedDocument // a here-document whose delimiter is quoted
)

type part struct {
	text    string
	quoting quoting
}

// A splitter follows bash's quoting just far enough to tell where variables are expanded.
type splitter struct {
	script   string
	at, from int // the next byte, and the start of the part that it is in
	parts    []part
	// open has a byte for each double quote and parenthesis that is not closed yet.
	open []byte
	// documents has the matches of hereDocumentStart on this line.
	documents [][]string
}

func split(script string) []part {
	s := splitter{script: script}
	for s.at < len(script) {
		s.step(script[s.at:])
	}
	return append(s.parts, part{script[s.from:], expanded})
}

func (s *splitter) step(rest string) {
	var inside byte
	if len(s.open) > 0 {
		inside = s.open[len(s.open)-1]
	}
	switch c := rest[0]; {
	case c == '\\':
		s.at += 2
	case c == '"' && inside == '"', c == ')' && inside == '(':
		s.open = s.open[:len(s.open)-1]
		s.at++
	case strings.HasPrefix(rest, "$("):
		s.open = append(s.open, '(')
		s.at += 2
	case inside == '"':
		s.at++
	case c == '"', c == '(':
		s.open = append(s.open, c)
		s.at++
	default:
		s.stepUnquoted(rest)
	}
}

func (s *splitter) stepUnquoted(rest string) {
	switch c := rest[0]; {
	case c == '\'':
		text, _, _ := strings.Cut(rest[1:], "'")
		s.at++
		s.take(len(text), singleQuotes)
		s.at++
	case c == '$' && dollarQuoted.MatchString(rest):
		s.take(len(dollarQuoted.FindString(rest)), dollarQuotes)
	case c == '#' && (s.at == 0 || strings.ContainsRune(" \t\n;&|(", rune(s.script[s.at-1]))):
		comment, _, _ := strings.Cut(rest, "\n")
		s.at += len(comment)
	case strings.HasPrefix(rest, "<<<"):
		s.at += 3
	case c == '<' && hereDocumentStart.MatchString(rest):
		match := hereDocumentStart.FindStringSubmatch(rest)
		s.documents = append(s.documents, match)
		s.at += len(match[0])
	case c == '\n':
		s.at++
		for _, match := range s.documents {
			s.takeDocument(match[2], match[1] != "")
		}
		s.documents = nil
	default:
		s.at++
	}
}

// takeDocument takes nothing if no line has the delimiter, as after the shift in $((1<<n)).
func (s *splitter) takeDocument(delimiter string, quoted bool) {
	length := 0
	for line := range strings.Lines(s.script[s.at:]) {
		length += len(line)
		switch {
		case strings.Trim(line, "\t\n") != delimiter:
			continue
		case quoted:
			s.take(length, quotedDocument)
		default:
			s.at += length
		}
		return
	}
}

// take makes a part of the next n bytes.
func (s *splitter) take(n int, q quoting) {
	s.parts = append(s.parts, part{s.script[s.from:s.at], expanded}, part{s.script[s.at : s.at+n], q})
	s.at += n
	s.from = s.at
}
