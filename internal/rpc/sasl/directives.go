package sasl

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
)

// maxDirectives bounds a challenge or response. RFC 2831 allows 4096 bytes, but
// the user name here is a token's whole identifier, which can be longer.
const maxDirectives = 64 << 10

// directives are the key=value pairs of a DIGEST-MD5 message, with keys in lower case.
type directives map[string]string

// parseDirectives reads a comma-separated list whose values are bare or quoted.
// Of several realms the first counts; any other repeated key is an error.
func parseDirectives(message []byte) (directives, error) {
	if len(message) > maxDirectives {
		return nil, fmt.Errorf("DIGEST-MD5 message of %d bytes is over the limit of %d", len(message), maxDirectives)
	}
	d := directives{}
	for rest := string(message); ; {
		if rest = strings.TrimLeft(rest, ", \t\r\n"); rest == "" {
			return d, nil
		}
		key, after, found := strings.Cut(rest, "=")
		if !found {
			return nil, errors.New("DIGEST-MD5 message has a directive with no value")
		}
		value, after, err := cutValue(strings.TrimLeft(after, " \t"))
		if err != nil {
			return nil, err
		}
		key = strings.ToLower(strings.TrimSpace(key))
		if _, repeated := d[key]; !repeated {
			d[key] = value
		} else if key != "realm" {
			return nil, fmt.Errorf("DIGEST-MD5 message repeats %.40q", key)
		}
		rest = after
	}
}

func cutValue(s string) (value, rest string, err error) {
	if !strings.HasPrefix(s, `"`) {
		value, rest, _ = strings.Cut(s, ",")
		return strings.TrimSpace(value), rest, nil
	}
	var b strings.Builder
	for i := 1; i < len(s); i++ {
		switch {
		case s[i] == '"':
			return b.String(), s[i+1:], nil
		case s[i] == '\\' && i+1 < len(s):
			i++
		}
		b.WriteByte(s[i])
	}
	return "", "", errors.New("DIGEST-MD5 message has an unclosed quote")
}

// maxBuffer returns the size of token that the peer can receive.
func (d directives) maxBuffer() (int, error) {
	text, ok := d["maxbuf"]
	if !ok {
		return MaxToken, nil
	}
	n, err := strconv.Atoi(text)
	if err != nil || n <= wrapOverhead {
		return 0, fmt.Errorf("DIGEST-MD5 message has the unusable maxbuf %.40q", text)
	}
	return min(n, MaxToken), nil
}

var quoteEscaper = strings.NewReplacer(`\`, `\\`, `"`, `\"`)

func quote(s string) string { return `"` + quoteEscaper.Replace(s) + `"` }

func splitList(list string) []string {
	return strings.FieldsFunc(list, func(r rune) bool { return r == ',' || r == ' ' })
}
