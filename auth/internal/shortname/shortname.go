// Package shortname applies hadoop.security.auth_to_local: the rules by which Hadoop turns
// a name such as etl/host@EXAMPLE.COM into the short name that owns files and applications.
package shortname

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"

	"github.com/yarnkit/yarnkit/internal/kerberos"
	"github.com/yarnkit/yarnkit/yarnconf"
)

const (
	keyRules     = "hadoop.security.auth_to_local"
	keyMechanism = keyRules + ".mechanism"
	// separators are what a short name lacks.
	separators = "/@"
	// maxName bounds a name before and after a rule.
	maxName = 4 << 10
)

var nameSyntax = regexp.MustCompile(`^([^/@]+)(?:/([^/@]+))?(?:@([^/@]+))?$`)

// Of returns the short name of a principal or user. It calls defaultRealm only if a rule needs it.
func Of(name string, conf *yarnconf.Config, defaultRealm func() string) (string, error) {
	short, err := apply(name, conf, defaultRealm)
	if err != nil {
		return "", fmt.Errorf("%s gives no short name for %.200q: %w", keyRules, name, err)
	}
	return short, nil
}

func apply(name string, conf *yarnconf.Config, defaultRealm func() string) (string, error) {
	match := nameSyntax.FindStringSubmatch(name)
	switch {
	case !strings.ContainsAny(name, separators), match == nil && !strings.Contains(name, "@"):
		return name, nil
	case match == nil || len(name) > maxName:
		return "", fmt.Errorf("a name has the form first/second@REALM, in at most %d bytes", maxName)
	}
	parts := []string{match[3], match[1]} // numbered as in a rule: $0 is the realm
	if match[2] != "" {
		parts = append(parts, match[2])
	}
	rules, err := parseRules(cmp.Or(conf.Get(keyRules), defaultRules(conf)))
	if err != nil {
		return "", err
	}
	// Under MIT's mechanism a name may stay long.
	mustBeShort := !strings.EqualFold(conf.Get(keyMechanism), "mit")
	for _, r := range rules {
		switch short, applies, err := r.apply(parts, defaultRealm); {
		case err != nil:
			return "", fmt.Errorf("%.200s: %w", r.text, err)
		case applies && mustBeShort && strings.ContainsAny(short, separators):
			return "", fmt.Errorf("%.200s leaves %.200q, which has a / or an @", r.text, short)
		case applies:
			return short, nil
		}
	}
	if mustBeShort {
		return "", errNoRule
	}
	return name, nil
}

func defaultRules(conf *yarnconf.Config) string {
	if kerberos.Enabled(conf) {
		return "DEFAULT"
	}
	return "RULE:[1:$1] RULE:[2:$1]"
}
