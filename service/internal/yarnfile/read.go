// Package yarnfile reads JSON or YAML into structs with json tags, as strictly about names and as
// loosely about types as Yarnfiles need: an unknown field is an error with its line, while numbers
// and strings stand for each other.
package yarnfile

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// MaxSize is the size of the largest file, in bytes.
const MaxSize = 1 << 20

// A Note is an error or a warning about a file. A Line of zero is unknown.
type Note struct {
	Line int
	Text string
}

// In returns the note as a line of a compiler's output. The file's name may be empty.
func (n Note) In(file string) string {
	switch {
	case file != "" && n.Line > 0:
		return fmt.Sprintf("%s:%d: %s", file, n.Line, n.Text)
	case file != "":
		return file + ": " + n.Text
	case n.Line > 0:
		return fmt.Sprintf("line %d: %s", n.Line, n.Text)
	}
	return n.Text
}

// read returns the tree of the one document in data.
func read(data []byte) (*yaml.Node, *Note) {
	if len(data) > MaxSize {
		return nil, &Note{Text: fmt.Sprintf("the file is above the limit of %d MiB", MaxSize>>20)}
	}
	data, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	if err != nil {
		return nil, &Note{Text: err.Error()}
	}
	data = []byte(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(data)))
	line := 1
	for text := range bytes.Lines(data) {
		if !utf8.Valid(text) || bytes.IndexByte(text, 0) >= 0 {
			return nil, &Note{line, "this is not UTF-8 text; save the file as UTF-8"}
		}
		line++
	}
	if plain := blankComments(data); startOfJSON.Match(plain) {
		return readJSON(plain)
	}
	return readYAML(data)
}

func readYAML(data []byte) (*yaml.Node, *Note) {
	var root *yaml.Node
	for decoder := yaml.NewDecoder(bytes.NewReader(data)); ; {
		var document yaml.Node
		switch err := decoder.Decode(&document); {
		case errors.Is(err, io.EOF) && root == nil:
			return nil, &Note{Text: "the file is empty"}
		case errors.Is(err, io.EOF):
			return root, nil
		case err != nil:
			return nil, yamlFault(err, data)
		case isEmpty(document.Content[0]):
		case root != nil:
			return nil, &Note{document.Line, "a second document starts here, but a file holds one service"}
		default:
			root = document.Content[0]
		}
	}
}

var (
	yamlMessage   = regexp.MustCompile(`(?s)^(?:yaml: )?(?:line (\d+): )?(.*)`)
	unknownAnchor = regexp.MustCompile(`unknown anchor '(.*)' referenced`)
	// slips are common causes of a fault that the library's messages do not name.
	slips = []struct {
		pattern *regexp.Regexp
		name    string
	}{
		{regexp.MustCompile(`(?m)^ *\t`), "a tab in its indentation"},
		{regexp.MustCompile(`\x{a0}`), "a no-break space"},
		{regexp.MustCompile("(?m)^```"), "a Markdown fence"},
	}
)

func yamlFault(err error, data []byte) *Note {
	// The library's message quotes the name, which may be a password that starts with a star.
	if match := unknownAnchor.FindStringSubmatch(err.Error()); match != nil {
		line := lineAt(data, bytes.Index(data, []byte("*"+match[1])))
		return &Note{line, "no anchor has this name; put text that starts with * in quotes"}
	}
	match := yamlMessage.FindStringSubmatch(err.Error())
	line, _ := strconv.Atoi(match[1]) // Some messages have none.
	fault := &Note{line, "invalid YAML: " + match[2]}
	for _, slip := range slips {
		if at := slip.pattern.FindIndex(data); at != nil {
			fault.Text += fmt.Sprintf(" (line %d has %s)", lineAt(data, at[0]), slip.name)
		}
	}
	return fault
}

func lineAt(data []byte, offset int) int {
	return 1 + bytes.Count(data[:max(offset, 0)], []byte("\n"))
}

func isNull(n *yaml.Node) bool { return n.Kind == yaml.ScalarNode && n.ShortTag() == "!!null" }

func isEmpty(n *yaml.Node) bool { return isNull(n) || n.Value == "" && len(n.Content) == 0 }
