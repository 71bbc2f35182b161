// Package sitexml reads the XML of Hadoop's site files, with their includes and entities.
package sitexml

import (
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Limits on one site file, together with all that it includes and all that its
// entities expand to.
const (
	maxSiteBytes = 16 << 20
	maxNesting   = 32
	maxParts     = 100_000
)

// Property is one <property> element.
type Property struct {
	Name, Value string
	HasValue    bool
	Final       bool
	File        string

	hasName bool
}

// Read calls apply for each property of the site file at path, in order. It looks
// for included files in dirs first.
func Read(path string, dirs []string, apply func(Property)) error {
	return (&siteReader{dirs: dirs, apply: apply}).readFile(path)
}

// Find returns the path of name in the first of dirs that has it. A file that
// cannot be examined counts as present, so that reading it reports why.
func Find(dirs []string, name string) (string, bool) {
	for _, dir := range dirs {
		path := filepath.Join(dir, name)
		if _, err := os.Stat(path); !errors.Is(err, fs.ErrNotExist) {
			return path, true
		}
	}
	return "", false
}

// Trim removes what Java counts as surrounding white space, which leaves
// Unicode spaces in place.
func Trim(s string) string {
	return strings.TrimFunc(s, func(r rune) bool { return r <= ' ' })
}

// siteReader reads one site file and its parts: included files and entities.
type siteReader struct {
	dirs  []string // where includes are looked for first
	apply func(Property)

	open         []string // the parts being read, outermost first
	bytes, parts int      // totals so far
}

func (r *siteReader) readFile(path string) error {
	text, err := r.slurp(path)
	if err != nil {
		return err
	}
	return r.within(path, len(text), func() error {
		file := &siteFile{reader: r, path: path}
		return newDocument(r, path).scan(text, file)
	})
}

// slurp reads a file, stopping one byte past the limit for within to notice.
func (r *siteReader) slurp(path string) ([]byte, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	if !info.Mode().IsRegular() {
		return nil, fmt.Errorf("%s is not a regular file", path)
	}
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = f.Close() }()
	text := transform.NewReader(f, unicode.BOMOverride(transform.Nop))
	return io.ReadAll(io.LimitReader(text, int64(maxSiteBytes-r.bytes+1)))
}

// within runs read for the named part, if that keeps to the limits.
func (r *siteReader) within(part string, size int, read func() error) error {
	r.bytes += size
	r.parts++
	switch {
	case slices.Contains(r.open, part):
		return fmt.Errorf("cycle: %s -> %s", strings.Join(r.open, " -> "), part)
	case len(r.open) > maxNesting:
		return fmt.Errorf("includes and entities nest more than %d deep at %s", maxNesting, part)
	case r.bytes > maxSiteBytes:
		return fmt.Errorf("%s takes the site file past the limit of %d MiB", part, maxSiteBytes>>20)
	case r.parts > maxParts:
		return fmt.Errorf("more than %d includes and entity references", maxParts)
	}
	r.open = append(r.open, part)
	defer func() { r.open = r.open[:len(r.open)-1] }()
	return read()
}

// locate finds an included file where Hadoop would: beside the site files,
// whichever file includes it, and then from the working directory.
func (r *siteReader) locate(href string) (path string, found bool, err error) {
	if href, err = localPath(href); err != nil {
		return "", false, err
	}
	dirs := []string{""}
	if !filepath.IsAbs(href) {
		dirs = slices.Concat(r.dirs, dirs)
	}
	path, found = Find(dirs, href)
	return path, found, nil
}

// localPath turns a path or a file: URL into a path.
func localPath(href string) (string, error) {
	if u, err := url.Parse(href); err == nil {
		switch u.Scheme {
		case "file":
			return filepath.FromSlash(u.Path + u.Opaque), nil
		case "http", "https", "ftp", "jar":
			return "", fmt.Errorf("cannot read %s: only local files can be included", u.Redacted())
		}
	}
	return href, nil
}

// siteFile turns the elements of one file into properties. Like Hadoop, it goes
// by an element's local name alone, wherever the element stands.
type siteFile struct {
	reader *siteReader
	path   string

	current    Property
	content    strings.Builder // text since the last field began
	missing    string          // the href of the open include, if there is no such file
	inFallback bool
}

func (f *siteFile) text(s string) { f.content.WriteString(s) }

func (f *siteFile) start(element xml.StartElement) error {
	switch element.Name.Local {
	case "property":
		f.current = Property{File: f.path}
		for _, attr := range element.Attr {
			f.setField(attr.Name.Local, attr.Value)
		}
	case "name", "value", "final", "tag", "source":
		f.content.Reset()
	case "fallback":
		f.inFallback = true
	case "include":
		for _, attr := range element.Attr {
			if attr.Name.Local == "href" {
				return f.include(attr.Value)
			}
		}
	}
	return nil
}

func (f *siteFile) end(name string) error {
	content := f.content.String()
	switch name {
	case "name":
		if content != "" {
			f.setField(name, Trim(content))
		}
	case "value":
		if content != "" {
			f.setField(name, content)
		}
	case "final":
		f.setField(name, content)
	case "property":
		f.emit()
	case "include":
		if f.missing != "" && !f.inFallback {
			return fmt.Errorf("the included file %s does not exist, and the include has no fallback", f.missing)
		}
		f.missing, f.inFallback = "", false
	}
	return nil
}

func (f *siteFile) setField(field, text string) {
	switch field {
	case "name":
		f.current.Name, f.current.hasName = text, true
	case "value":
		f.current.Value, f.current.HasValue = text, true
	case "final":
		f.current.Final = text == "true"
	}
}

func (f *siteFile) emit() {
	p := f.current
	unusedFallback := f.inFallback && f.missing == ""
	// A name attribute is not trimmed, and no look-up can reach a padded name.
	if !p.hasName || unusedFallback || p.Name != Trim(p.Name) {
		return
	}
	f.reader.apply(p)
}

func (f *siteFile) include(href string) error {
	if href == "" {
		return errors.New("an include has an empty href")
	}
	path, found, err := f.reader.locate(href)
	if err != nil {
		return err
	}
	if !found {
		f.missing = href
		return nil
	}
	return f.reader.readFile(path)
}
