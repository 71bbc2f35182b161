package sitexml

import (
	"html"
	"path/filepath"
	"regexp"
	"strings"
)

// entity is what a DOCTYPE declares a name to stand for: text, or a file's content.
type entity struct {
	text string
	file string
}

const (
	quoted     = `("[^"]*"|'[^']*')`
	externalID = `(?:SYSTEM|PUBLIC\s+(?:"[^"]*"|'[^']*'))\s+` + quoted
)

var (
	externalSubset = regexp.MustCompile(`^DOCTYPE\s+[^\s\[]+\s+` + externalID)

	// declaration matches a comment, an entity's declaration (groups: the % of
	// a parameter entity, name, text, file) or a parameter entity's use (name).
	declaration = regexp.MustCompile(`(?s)<!--.*?-->|<!ENTITY\s+(?:(%)\s+)?(\S+)\s+(?:` + quoted + `|` + externalID + `)|%([^\s;%]+);`)

	characterReference = regexp.MustCompile(`&#(?:[0-9]+|x[0-9a-fA-F]+);`)
)

// declare takes note of the entities in a DOCTYPE and in the local DTD that it
// names. A remote DTD is not fetched.
func (d *document) declare(doctype string) error {
	if err := d.declareAll(doctype); err != nil {
		return err
	}
	m := externalSubset.FindStringSubmatch(doctype)
	if m == nil {
		return nil
	}
	if _, err := localPath(unquote(m[1])); err != nil {
		return nil //nolint:nilerr // Only its entities matter, and using one fails by name.
	}
	return d.open(m[1], entity{file: unquote(m[1])}, d.declareBytes)
}

func (d *document) declareBytes(dtd []byte) error { return d.declareAll(string(dtd)) }

func (d *document) declareAll(dtd string) error {
	for _, m := range declaration.FindAllStringSubmatch(dtd, -1) {
		name, text, file, use := m[1]+m[2], unquote(m[3]), unquote(m[4]), "%"+m[5]
		if e, ok := d.entities[use]; ok && m[5] != "" {
			if err := d.open(use+";", e, d.declareBytes); err != nil {
				return err
			}
		}
		if _, taken := d.entities[name]; name != "" && !taken { // The first declaration stands.
			d.entities[name] = entity{characterReference.ReplaceAllStringFunc(text, html.UnescapeString), file}
			d.markers[name] = d.marker + name + d.marker
		}
	}
	return nil
}

// expand passes decoded text to v, reading each entity where its marker stands.
func (d *document) expand(text string, v visitor) error {
	for i, piece := range strings.Split(text, d.marker) {
		if i%2 == 0 {
			v.text(piece)
			continue
		}
		err := d.open("&"+piece+";", d.entities[piece], func(content []byte) error {
			_, err := d.walk(content, v)
			return err
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// open gives an entity's content to read, within the site file's limits.
func (d *document) open(reference string, e entity, read func([]byte) error) error {
	content := []byte(e.text)
	if e.file != "" {
		path, err := localPath(e.file)
		if err != nil {
			return err
		}
		if !filepath.IsAbs(path) {
			path = filepath.Join(filepath.Dir(d.path), path)
		}
		if content, err = d.reader.slurp(path); err != nil {
			return err
		}
	}
	return d.reader.within(reference+" in "+d.path, len(content), func() error { return read(content) })
}

func unquote(literal string) string {
	if literal == "" {
		return ""
	}
	return literal[1 : len(literal)-1]
}
