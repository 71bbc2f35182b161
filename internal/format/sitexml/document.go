package sitexml

import (
	"bufio"
	"bytes"
	"crypto/rand"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"

	"golang.org/x/net/html/charset"
)

// visitor receives a document's content, with entities expanded.
type visitor interface {
	start(xml.StartElement) error
	end(name string) error
	text(string)
}

// document adds to encoding/xml what Hadoop's parser has and it lacks: entities
// declared in a DOCTYPE, which may hold markup, and the rules for attribute
// values and the root element.
type document struct {
	reader *siteReader
	path   string

	// The decoder replaces a reference to an entity with the entity's name
	// between two markers, which are random so that no file can contain one.
	marker   string
	markers  map[string]string
	entities map[string]entity

	depth, roots int
}

func newDocument(r *siteReader, path string) *document {
	return &document{reader: r, path: path, marker: "|" + rand.Text(), markers: map[string]string{}, entities: map[string]entity{}}
}

// positionError is a fault at a line of a file.
type positionError struct {
	path string
	line int
	err  error
}

func (e *positionError) Error() string { return fmt.Sprintf("%s, line %d: %v", e.path, e.line, e.err) }
func (e *positionError) Unwrap() error { return e.err }

// version11 matches a declaration of XML 1.1, which encoding/xml would refuse.
var version11 = regexp.MustCompile(`^(<\?xml\s+version\s*=\s*["']1\.)1`)

// scan reads a whole file. Its errors give the innermost file and line.
func (d *document) scan(text []byte, v visitor) error {
	line, err := d.walk(version11.ReplaceAll(text, []byte("${1}0")), v)
	if err == nil && d.roots == 0 {
		err = errors.New("malformed XML: there is no <configuration> element")
	}
	if _, placed := errors.AsType[*positionError](err); err == nil || placed {
		return err
	}
	if syntax, ok := errors.AsType[*xml.SyntaxError](err); ok {
		err = errors.New("malformed XML: " + syntax.Msg)
	}
	return &positionError{d.path, line, err}
}

// walk reads a file or an entity's text, and returns the last line it reached.
func (d *document) walk(text []byte, v visitor) (line int, err error) {
	var source bytes.Buffer // the current token as written
	decoder := xml.NewDecoder(tap{bufio.NewReader(bytes.NewReader(text)), &source})
	decoder.Entity = d.markers
	decoder.CharsetReader = func(label string, r io.Reader) (io.Reader, error) {
		if strings.HasPrefix(strings.ToUpper(label), "UTF-16") {
			return r, nil // Its byte order mark has had it decoded already.
		}
		r, err := charset.NewReaderLabel(label, r)
		return tap{bufio.NewReader(r), &source}, err
	}
	for {
		source.Reset()
		token, err := decoder.Token()
		line, _ = decoder.InputPos()
		if errors.Is(err, io.EOF) {
			return line, nil
		}
		if start, ok := token.(xml.StartElement); ok && len(start.Attr) > 0 {
			token, err = d.rereadTag(source.String())
		}
		if err == nil {
			err = d.visit(token, v)
		}
		if err != nil {
			return line, err
		}
	}
}

// tap copies the bytes that a decoder takes.
type tap struct {
	*bufio.Reader
	taken *bytes.Buffer
}

func (t tap) ReadByte() (byte, error) {
	b, err := t.Reader.ReadByte()
	t.taken.WriteByte(b)
	return b, err
}

var attributeSpace = strings.NewReplacer("\r\n", " ", "\r", " ", "\n", " ", "\t", " ")

// rereadTag applies XML's rule that a line break in an attribute is a space,
// unless it is written as a character reference.
func (d *document) rereadTag(tag string) (xml.Token, error) {
	tag = "<" + strings.TrimPrefix(tag, "<") // Reading text takes the bracket after it too.
	decoder := xml.NewDecoder(strings.NewReader(attributeSpace.Replace(tag)))
	decoder.Entity = d.markers
	return decoder.RawToken()
}

func (d *document) visit(token xml.Token, v visitor) error {
	switch token := token.(type) {
	case xml.Directive:
		return d.declare(string(token))
	case xml.StartElement:
		if d.depth == 0 {
			if d.roots++; d.roots > 1 {
				return fmt.Errorf("malformed XML: <%s> follows the end of the root element", token.Name.Local)
			}
		}
		d.depth++
		for i, attr := range token.Attr {
			var value textOnly
			if err := d.expand(attr.Value, &value); err != nil {
				return err
			}
			token.Attr[i].Value = value.String()
		}
		return v.start(token)
	case xml.EndElement:
		d.depth--
		return v.end(token.Name.Local)
	case xml.CharData:
		if d.depth == 0 && strings.Trim(string(token), " \t\r\n") != "" {
			return errors.New("malformed XML: there is text outside the root element")
		}
		return d.expand(string(token), v)
	}
	return nil
}

// textOnly collects an attribute's value.
type textOnly struct{ strings.Builder }

func (t *textOnly) text(s string)    { t.WriteString(s) }
func (t *textOnly) end(string) error { return nil }

func (t *textOnly) start(xml.StartElement) error {
	return errors.New("malformed XML: an entity puts an element inside an attribute")
}
