package hadoopfs

import (
	"cmp"
	"errors"
	"fmt"
	"log/slog"
	"path"
	"strings"

	"github.com/yarnkit/yarnkit/auth"
	"github.com/yarnkit/yarnkit/internal/caller"
	"github.com/yarnkit/yarnkit/internal/wire/location"
	"github.com/yarnkit/yarnkit/yarn"
	"github.com/yarnkit/yarnkit/yarnconf"
)

// Options configures [Open]. The zero value works.
type Options struct {
	// Credentials says who is calling. Nil means [auth.Load].
	Credentials *auth.Credentials
	// Logger receives a warning for each retry. Nil discards them.
	Logger *slog.Logger
	// Dial makes connections. Nil dials TCP.
	Dial yarn.Dialer
}

// Open returns the file system that holds location, and the name that location
// has there. It does no network I/O. The caller closes the file system.
//
// A location is a URL, or an absolute path on fs.defaultFS. As in Hadoop, its path
// is taken literally, with no percent-decoding, and "hdfs:/data" takes its NameNode
// from fs.defaultFS. The scheme is file, hdfs, webhdfs, swebhdfs, viewfs or one
// given to [Register]. The error for any other matches [errors.ErrUnsupported].
func Open(conf *yarnconf.Config, location string, options Options) (FS, string, error) {
	if conf == nil {
		return nil, "", caller.ErrNoConfig
	}
	l, err := resolve(conf, location)
	if err != nil {
		return nil, "", err
	}
	open := openerOf(l.Scheme)
	if open == nil {
		return nil, "", unknownScheme(location, l.Scheme)
	}
	fsys, err := open(conf, l.Authority, options)
	if err != nil {
		return nil, "", fmt.Errorf("open %s: %w", l, err)
	}
	return fsys, l.Path, nil
}

// IsURL reports whether text names its file system, as "hdfs:/data" and
// "s3a://bucket/data" do. Programs use it to tell a location from a local path.
func IsURL(text string) bool { return location.IsURL(text) }

// resolve returns a location with a scheme and a clean, absolute path.
func resolve(conf *yarnconf.Config, text string) (location.Location, error) {
	l := location.Parse(text).On(location.ParseDefault(conf.Get("fs.defaultFS")))
	if l.HasPassword() {
		return l, fmt.Errorf("a %s URL holds a password, which would end up in logs; put it in the configuration or the environment", l.Scheme)
	}
	if !path.IsAbs(l.Path) {
		return l, fmt.Errorf("%q is neither a URL nor an absolute path", text)
	}
	l.Scheme, l.Path = cmp.Or(l.Scheme, "file"), path.Clean(l.Path)
	return l, nil
}

func unknownScheme(text, scheme string) error {
	advice := "to stage on another file system, set yarnkit.staging-dir to a URL there, such as hdfs:///tmp/staging; " +
		"to use this one, implement hadoopfs.FS and pass it to hadoopfs.Register"
	if scheme == "s3a" || scheme == "s3" {
		advice = `add import _ "github.com/yarnkit/yarnkit/hadoopfs/s3" to the program`
	}
	return fmt.Errorf("%w: %q is on %s, and this program has only %s; %s",
		errors.ErrUnsupported, text, scheme, strings.Join(Schemes(), ", "), advice)
}
