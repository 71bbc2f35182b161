package kerberos

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/yarnkit/yarnkit/internal/files/capped"
)

// maxProfileFiles bounds the files that krb5.conf may include, and so ends a cycle.
const maxProfileFiles = 256

// A profile is the content of krb5.conf. gokrb5's own reader follows no includes,
// keeps only the last section of a name, and refuses values that MIT's accepts.
type profile struct {
	source    string
	relations []relation // in the order read, the first of a key being the one that counts
	files     int
}

// A relation is one "key = value" line.
type relation struct {
	section string
	group   string // the enclosing "name = {" lines, joined by slashes
	key     string
	value   string
}

// loadProfile reads the files and folders in KRB5_CONFIG, or else the system's.
func loadProfile() (*profile, error) {
	p := &profile{source: cmp.Or(os.Getenv("KRB5_CONFIG"), "/etc/krb5.conf")}
	for _, path := range filepath.SplitList(p.source) {
		info, err := os.Stat(path)
		if errors.Is(err, fs.ErrNotExist) {
			continue // as in MIT's library: DNS may still name the KDC
		}
		read := p.include
		if err == nil && info.IsDir() {
			read = p.includeFolder
		}
		if err := read(path); err != nil {
			return nil, errorf("%w", err)
		}
	}
	return p, nil
}

func (p *profile) include(path string) error {
	if p.files++; p.files > maxProfileFiles {
		return fmt.Errorf("%s includes more than %d files; does %s include itself?", p.source, maxProfileFiles, path)
	}
	data, err := capped.ReadFile(path, maxFileSize)
	if err != nil {
		return err
	}
	data, _, _ = transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	return p.parse(path, string(data), p.follow)
}

// includedName matches the files of a folder that includedir reads.
var includedName = regexp.MustCompile(`^([\w-]+|[^.].*\.conf)$`)

func (p *profile) follow(directive, path string) error {
	if directive == "include" {
		return p.include(path)
	}
	return p.includeFolder(path)
}

func (p *profile) includeFolder(path string) error {
	entries, err := os.ReadDir(path)
	for _, entry := range entries {
		if err == nil && !entry.IsDir() && includedName.MatchString(entry.Name()) {
			err = p.include(filepath.Join(path, entry.Name()))
		}
	}
	return err
}

var includeLine = regexp.MustCompile(`^(include|includedir)\s+([^=\s].*)$`)

func (p *profile) parse(path, text string, follow func(directive, path string) error) error {
	var section string
	var groups []string
	for i, line := range strings.Split(text, "\n") {
		line = strings.TrimSpace(line)
		key, value, isRelation := strings.Cut(line, "=")
		key, value = strings.TrimRight(key, "* \t"), strings.TrimSpace(value)
		switch include := includeLine.FindStringSubmatch(line); {
		case line == "" || line[0] == '#' || line[0] == ';' || line == "{":
		case include != nil:
			if err := follow(include[1], include[2]); err != nil {
				return err
			}
		case line[0] == '[':
			section, _, _ = strings.Cut(line[1:], "]")
			groups = nil
		case section == "": // text before the first section is a comment
		case line[0] == '}' && len(groups) > 0:
			groups = groups[:len(groups)-1]
		case !isRelation || len(groups) > 8:
			return fmt.Errorf("%s:%d: expected a [section], key = value, or the end of a group", path, i+1)
		case value == "{" || value == "": // the brace may be on the next line
			groups = append(groups, key)
		default:
			p.relations = append(p.relations, relation{section, strings.Join(groups, "/"), key, strings.Trim(value, `"`)})
		}
	}
	return nil
}

func (p *profile) libdefault(key string) string {
	for _, r := range p.relations {
		if r.section == "libdefaults" && r.group == "" && r.key == key {
			return r.value
		}
	}
	return ""
}

// DefaultRealm returns default_realm from krb5.conf, or "" if that is not set or cannot be read.
func DefaultRealm() string {
	p, err := loadProfile()
	if err != nil {
		return ""
	}
	return p.libdefault("default_realm")
}
