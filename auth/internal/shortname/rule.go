package shortname

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
)

var errNoRule = errors.New("no rule applies")

// A rule is DEFAULT, or RULE:[count:format](filter)s/from/to/g/L. All after the "]" is optional.
type rule struct {
	text          string
	isDefault     bool
	count, format string
	filter        string // with its parentheses
	substitution  string // the whole of s/from/to/g
	from, to      string
	every, lower  bool
}

// ruleSyntax matches the next rule. Hadoop has no way to escape a ")" in the filter, or a "/" after it.
var ruleSyntax = regexp.MustCompile(`^(?:(DEFAULT)|RULE:\[(\d+):([^\]]*)\](\([^)]*\))?(s/([^/]*)/([^/]*)/(g)?)?)/?(L)?`)

func parseRules(text string) (rules []rule, err error) {
	for text = strings.TrimSpace(text); text != ""; {
		m := ruleSyntax.FindStringSubmatch(text)
		if m == nil {
			return nil, fmt.Errorf("expected DEFAULT or RULE:[ at %.60q", text)
		}
		rules = append(rules, rule{
			text: m[0], isDefault: m[1] != "", count: m[2], format: m[3], filter: m[4],
			substitution: m[5], from: m[6], to: m[7], every: m[8] != "", lower: m[9] != "",
		})
		text = strings.TrimSpace(text[len(m[0]):])
	}
	return rules, nil
}

// apply returns what the rule makes of a name, given its realm and then its one or two parts.
func (r rule) apply(parts []string, defaultRealm func() string) (result string, applies bool, err error) {
	if r.isDefault {
		return parts[1], parts[0] != "" && parts[0] == defaultRealm(), nil
	}
	if strings.TrimLeft(r.count, "0") != strconv.Itoa(len(parts)-1) {
		return "", false, nil
	}
	if result, err = fill(r.format, parts); err != nil {
		return "", false, err
	}
	if r.filter != "" {
		filter, err := compile(r.filter[1 : len(r.filter)-1])
		if err != nil || !matchesWhole(filter, result) {
			return "", false, err
		}
	}
	if r.substitution != "" {
		result, err = r.substitute(result)
	}
	if r.lower {
		result = strings.ToLower(result)
	}
	return result, true, err
}

var (
	errTooLong      = fmt.Errorf("the result is longer than %d bytes", maxName)
	formatReference = regexp.MustCompile(`\$\d*`)
)

// fill replaces $0, $1 and $2 in a rule's format.
func fill(format string, parts []string) (filled string, err error) {
	if len(format) > maxName {
		return "", errTooLong
	}
	filled = formatReference.ReplaceAllStringFunc(format, func(reference string) string {
		if n, bad := strconv.Atoi(reference[1:]); bad == nil && n < len(parts) {
			return parts[n]
		}
		err = fmt.Errorf("the name has no part %s", reference)
		return ""
	})
	if len(filled) > maxName {
		return "", errTooLong
	}
	return filled, err
}

func (r rule) substitute(text string) (string, error) {
	from, err := compile(r.from)
	if err != nil {
		return "", err
	}
	limit := 1
	if r.every {
		limit = -1
	}
	var result []byte
	done := 0
	for _, match := range findAll(from, text, limit) {
		if result, err = expand(append(result, text[done:match[0]]...), r.to, from, text, match); err != nil {
			return "", err
		}
		done = match[1]
	}
	return string(result) + text[done:], nil
}
