package yarnconf

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/yarnkit/yarnkit/internal/format/sitexml"
)

// What [Config.Source] says of a value that came from no file.
const (
	SourceDefault = "default" // Hadoop's own default
	SourceProgram = "program" // given to [New] or [Config.With]
)

// Config is a set of Hadoop settings. It never changes once made, so it is
// safe for concurrent use. Printing it shows no values, since site files can
// hold passwords.
type Config struct {
	settings map[string]setting
	ssl      sslFile

	// describesYARN records that a yarn-site.xml or a manifest was read. Only
	// then does the default ResourceManager address express anyone's intent.
	describesYARN bool
}

func newConfig() *Config {
	return &Config{settings: map[string]setting{}}
}

type setting struct {
	raw    string
	source string
}

// New returns Hadoop's defaults overlaid with values. It reads no file.
func New(values map[string]string) *Config {
	c := newConfig()
	for _, site := range siteFiles {
		c.setAll(site.defaults, SourceDefault)
	}
	c.setAll(values, SourceProgram)
	return c
}

// With returns a copy of c in which key has the given value, even if a site
// file declared it final.
func (c *Config) With(key, value string) *Config {
	changed := newConfig()
	changed.ssl, changed.describesYARN = c.ssl, c.describesYARN
	maps.Copy(changed.settings, c.settings)
	changed.settings[currentName(key)] = setting{value, SourceProgram}
	return changed
}

func (c *Config) setAll(values map[string]string, source string) {
	for _, key := range slices.Sorted(maps.Keys(values)) {
		c.settings[currentName(key)] = setting{values[key], source}
	}
}

// Keys returns the name of every setting, sorted.
func (c *Config) Keys() []string {
	return slices.Sorted(maps.Keys(c.settings))
}

// Source returns the path of the file that set key, [SourceDefault] or
// [SourceProgram]. It returns "" if key is not set.
func (c *Config) Source(key string) string {
	return c.settings[currentName(key)].source
}

// Get returns the value of key, with variables expanded and surrounding white
// space removed, or "" if key is not set. A value whose variables cannot be
// expanded is returned as written; [Config.Expand] says why.
func (c *Config) Get(key string) string {
	value, err := c.Expand(key)
	if err != nil {
		value = c.settings[currentName(key)].raw
	}
	return sitexml.Trim(value)
}

// Strings returns the trimmed, non-empty items of a list separated by commas
// or line breaks.
func (c *Config) Strings(key string) []string {
	var items []string
	for item := range strings.FieldsFuncSeq(c.Get(key), func(r rune) bool { return r == ',' || r == '\n' }) {
		if item = sitexml.Trim(item); item != "" {
			items = append(items, item)
		}
	}
	return items
}

// Bool returns the value of key if it is "true" or "false" in any letter case.
// Like Hadoop, it returns fallback for anything else.
func (c *Config) Bool(key string, fallback bool) bool {
	switch strings.ToLower(c.Get(key)) {
	case "true":
		return true
	case "false":
		return false
	}
	return fallback
}

// Int returns the value of key as a decimal or 0x-prefixed number, or fallback
// if key is not set.
func (c *Config) Int(key string, fallback int64) (int64, error) {
	text, err := c.trimmed(key)
	if text == "" {
		return fallback, err
	}
	digits, base := strings.ToLower(text), 10
	if strings.HasPrefix(strings.TrimPrefix(digits, "-"), "0x") {
		digits, base = strings.Replace(digits, "0x", "", 1), 16
	}
	n, err := strconv.ParseInt(digits, base, 64)
	if err != nil {
		return fallback, c.errorf(key, "%q is not a whole number", text)
	}
	return n, nil
}

var durationUnits = map[string]time.Duration{
	"ns": time.Nanosecond, "us": time.Microsecond, "ms": time.Millisecond,
	"s": time.Second, "m": time.Minute, "h": time.Hour, "d": 24 * time.Hour,
}

// Duration returns the value of key as a length of time, or fallback if key is
// not set. The value is a whole number of unit, unless it ends in ns, us, ms,
// s, m, h or d. One too long for a time.Duration saturates.
func (c *Config) Duration(key string, fallback, unit time.Duration) (time.Duration, error) {
	text, err := c.trimmed(key)
	if text == "" {
		return fallback, err
	}
	lower := strings.ToLower(text)
	digits := strings.TrimRight(lower, "nusmhd")
	if suffix := lower[len(digits):]; suffix != "" {
		unit = durationUnits[suffix]
	}
	n, err := strconv.ParseInt(digits, 10, 64)
	switch {
	case err != nil || unit <= 0:
		return fallback, c.errorf(key, "%q is not a length of time, such as 30s", text)
	case n > math.MaxInt64/int64(unit):
		return math.MaxInt64, nil
	case n < math.MinInt64/int64(unit):
		return math.MinInt64, nil
	}
	return time.Duration(n) * unit, nil
}

// Format prints how many settings there are, whatever the verb.
func (c Config) Format(f fmt.State, _ rune) {
	_, _ = fmt.Fprintf(f, "yarnconf.Config(%d settings)", len(c.settings))
}

func (c *Config) trimmed(key string) (string, error) {
	value, err := c.Expand(key)
	return sitexml.Trim(value), err
}

// errorf describes a fault in the value of key, and says where to mend it.
func (c *Config) errorf(key, format string, args ...any) error {
	return fmt.Errorf("setting %s (from %s): %s", key, c.Source(key), fmt.Sprintf(format, args...))
}
