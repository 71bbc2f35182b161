// Package location parses the names of files as Hadoop writes them, such as
// "hdfs://ns1/data", "hdfs:/data" and "/data". It is the only such parser.
//
// These are not URLs to [net/url], because their paths are not escaped: "%", "?"
// and "#" are ordinary characters.
package location

import (
	"path"
	"regexp"
	"strings"
)

// Location is a parsed name. Any part may be empty.
type Location struct {
	Scheme    string // in lower case
	Authority string // a host and port, a name service or a bucket
	Path      string
}

// A single letter before the colon is a Windows drive, not a scheme.
var schemeSyntax = regexp.MustCompile(`^[A-Za-z][A-Za-z0-9+.-]+$`)

// IsScheme reports whether text can be the scheme of a location.
func IsScheme(text string) bool { return schemeSyntax.MatchString(text) }

// Parse splits text into its parts, and fills in none that is missing.
func Parse(text string) Location {
	l := Location{Path: text}
	if scheme, rest, found := strings.Cut(text, ":"); found && IsScheme(scheme) {
		l.Scheme, l.Path = strings.ToLower(scheme), rest
	}
	if rest, found := strings.CutPrefix(l.Path, "//"); found {
		l.Authority, rest, _ = strings.Cut(rest, "/")
		l.Path = "/" + rest
	}
	return l
}

// IsURL reports whether text names its file system, as "hdfs:/a" does and "/a" and "a:b" do not.
func IsURL(text string) bool {
	l := Parse(text)
	return l.Scheme != "" && path.IsAbs(l.Path)
}

// ParseDefault parses a value of fs.defaultFS. Hadoop still accepts two old forms
// there: "local", and a NameNode's address with no scheme.
func ParseDefault(text string) Location {
	switch {
	case text == "" || text == "local":
		text = "file:///"
	case !strings.Contains(text, "/"):
		text = "hdfs://" + text
	}
	return Parse(text)
}

// On fills in the scheme and authority that l leaves to the default file system.
func (l Location) On(defaultFS Location) Location {
	if l.Scheme == "" {
		l.Scheme = defaultFS.Scheme
	}
	if l.Authority == "" && l.Scheme == defaultFS.Scheme {
		l.Authority = defaultFS.Authority
	}
	return l
}

// Root returns the root folder of l's file system.
func (l Location) Root() Location { return Location{l.Scheme, l.Authority, "/"} }

// HasPassword reports whether the authority starts with "user:password@".
func (l Location) HasPassword() bool {
	user, _, found := strings.Cut(l.Authority+l.Path, "@")
	name, _, hasColon := strings.Cut(user, ":")
	// A password may hold a slash, which makes its start look like a port. A true port is all digits.
	_, port, _ := strings.Cut(l.Authority, ":")
	isPort := !strings.Contains(l.Authority, "@") && strings.Trim(port, "0123456789") == ""
	return found && hasColon && !strings.ContainsAny(name, "/[") && !isPort
}

// String returns the location in the form that [Parse] reads.
func (l Location) String() string {
	switch {
	case l.Scheme != "":
		return l.Scheme + "://" + l.Authority + l.Path
	case l.Authority != "":
		return "//" + l.Authority + l.Path
	}
	return l.Path
}
