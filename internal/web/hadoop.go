package web

import (
	"encoding/json"
	"net/url"
	"strings"

	"github.com/yarnkit/yarnkit/yarnconf"
)

// YARNScheme returns the scheme of the ResourceManager's and NodeManagers' web servers.
func YARNScheme(conf *yarnconf.Config) string {
	if strings.EqualFold(conf.Get("yarn.http.policy"), "HTTPS_ONLY") {
		return "https"
	}
	return "http"
}

// WithPath returns u with the given path. It escapes more than URLs require, because
// Hadoop's web server takes ";" to start a parameter, and some versions take "+"
// for a space.
func WithPath(u url.URL, path string) url.URL {
	u.Path = path
	u.RawPath = strings.NewReplacer("%2F", "/", "+", "%20").Replace(url.QueryEscape(path))
	return u
}

// List is a JSON array as YARN's web services write one: a single element may
// stand without brackets.
type List[T any] []T

// UnmarshalJSON implements [json.Unmarshaler].
func (l *List[T]) UnmarshalJSON(data []byte) error {
	if data[0] == '{' {
		*l = make(List[T], 1)
		return json.Unmarshal(data, &(*l)[0])
	}
	return json.Unmarshal(data, (*[]T)(l))
}
