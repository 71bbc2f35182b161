package hadoopfs

import (
	"errors"
	"fmt"
	"log/slog"
	"path"
	"strings"

	"github.com/yarnkit/yarnkit/auth"
	"github.com/yarnkit/yarnkit/yarn"
	"github.com/yarnkit/yarnkit/yarnconf"
)

// Options configures [Open]. The zero value works.
type Options struct {
	// Credentials says who is calling. Nil means [auth.Load].
	Credentials *auth.Credentials
	// Logger hears of retries and failovers. Nil discards them.
	Logger *slog.Logger
	// Dial makes connections. Nil dials TCP.
	Dial yarn.Dialer
}

// Open returns the file system that holds location, and the name that location
// has there. It does no network I/O. The caller closes the file system.
//
// A location is a URL of scheme file, hdfs, webhdfs or swebhdfs, or an absolute
// path on fs.defaultFS. As in Hadoop, its path is taken literally, with no
// percent-decoding. The error for any other scheme matches
// [errors.ErrUnsupported].
func Open(conf *yarnconf.Config, location string, options Options) (FS, string, error) {
	scheme, authority, name := splitLocation(location)
	defaultScheme, defaultAuthority, _ := splitLocation(conf.Get("fs.defaultFS"))
	if scheme == "" {
		scheme = defaultScheme
	}
	if authority == "" && scheme == defaultScheme {
		authority = defaultAuthority
	}
	if !path.IsAbs(name) {
		return nil, "", fmt.Errorf("%q is neither a URL nor an absolute path", location)
	}
	name = path.Clean(name)

	switch scheme {
	case "file", "":
		if authority != "" && authority != "localhost" {
			return nil, "", fmt.Errorf("%q names the host %q: a local path takes three slashes, as in file:///tmp", location, authority)
		}
		return Local(), name, nil
	case schemeHDFS, schemeWebHDFS, schemeSecureWebHDFS:
		if authority == "" {
			return nil, "", fmt.Errorf("%q names no NameNode, and fs.defaultFS is not %s", location, scheme)
		}
		fsys, err := newWebHDFS(conf, scheme, authority, options)
		if err != nil {
			return nil, "", err
		}
		return fsys, name, nil
	}
	return nil, "", fmt.Errorf("%q is on %s, but only file, hdfs, webhdfs and swebhdfs are built in; supply a hadoopfs.FS for it: %w",
		location, scheme, errors.ErrUnsupported)
}

// splitLocation is not url.Parse because Hadoop's paths are not escaped: "%",
// "?" and "#" are ordinary characters.
func splitLocation(location string) (scheme, authority, name string) {
	name = location
	if before, after, found := strings.Cut(location, ":"); found && !strings.Contains(before, "/") {
		scheme, name = strings.ToLower(before), after
	}
	if rest, found := strings.CutPrefix(name, "//"); found {
		authority, name, _ = strings.Cut(rest, "/")
		name = "/" + name
	}
	return scheme, authority, name
}
