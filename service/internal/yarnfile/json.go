package yarnfile

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"

	"go.yaml.in/yaml/v3"
)

var (
	// A YAML parser cannot stand in for JSON's: it refuses \/ and surrogate pairs. YAML's own braces
	// are told apart by their bare keys.
	startOfJSON = regexp.MustCompile(`^\s*\{\s*"`)
	// What is never closed matches too, so that no text is searched twice.
	stringOrComment = regexp.MustCompile(`"(?:[^"\\\n]|\\.)*"?|//.*|/\*(?s:.*?)(?:\*/|$)`)
)

// blankComments drops JavaScript's comments, and keeps all else on its line.
func blankComments(data []byte) []byte {
	return stringOrComment.ReplaceAllFunc(data, func(match []byte) []byte {
		if match[0] == '"' || match[1] == '*' && !bytes.HasSuffix(match[2:], []byte("*/")) {
			return match
		}
		return append([]byte(" "), bytes.Repeat([]byte("\n"), bytes.Count(match, []byte("\n")))...)
	})
}

func readJSON(data []byte) (*yaml.Node, *Note) {
	// Unmarshal says where the fault is and limits the depth, which reading tokens does not.
	if syntax, invalid := errors.AsType[*json.SyntaxError](json.Unmarshal(data, new(json.RawMessage))); invalid {
		return nil, &Note{lineAt(data, int(syntax.Offset)-1), "invalid JSON: " + syntax.Error()}
	}
	r := jsonReader{data: data, tokens: json.NewDecoder(bytes.NewReader(data)), line: 1}
	r.tokens.UseNumber()
	return r.node(), nil
}

// A jsonReader makes YAML's tree from valid JSON.
type jsonReader struct {
	data   []byte
	tokens *json.Decoder
	offset int64
	line   int // the line at offset
}

func (r *jsonReader) node() *yaml.Node {
	token := r.next()
	n := &yaml.Node{Line: r.line}
	switch token {
	case json.Delim('{'):
		n.Kind = yaml.MappingNode
	case json.Delim('['):
		n.Kind = yaml.SequenceNode
	case nil:
		n.Kind, n.Tag = yaml.ScalarNode, "!!null"
		return n
	default:
		n.Kind, n.Tag, n.Value = yaml.ScalarNode, "!!str", fmt.Sprint(token)
		return n
	}
	for r.tokens.More() {
		n.Content = append(n.Content, r.node())
	}
	r.next()
	return n
}

func (r *jsonReader) next() json.Token {
	token, _ := r.tokens.Token() // The text is valid.
	end := r.tokens.InputOffset()
	r.line += bytes.Count(r.data[r.offset:end], []byte("\n"))
	r.offset = end
	return token
}
