package hadoopfs

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/yarnkit/yarnkit/internal/caller"
	"github.com/yarnkit/yarnkit/internal/wire/location"
	"github.com/yarnkit/yarnkit/yarnconf"
)

// An Opener returns the file system at an authority: what stands between the two
// slashes of a URL and its path, such as a host or a bucket. It may be empty.
//
// An Opener does no network I/O. It is called often, and each file system that it
// returns is closed on its own. Its conf and the fields of options are never nil.
type Opener func(conf *yarnconf.Config, authority string, options Options) (FS, error)

var (
	openersMu sync.RWMutex
	openers   map[string]Opener
)

// This is not the variable's initial value because viewfs calls Open, which reads the variable.
func init() {
	openers = map[string]Opener{
		"file":     openLocal,
		"hdfs":     withDefaults(openHDFS),
		"viewfs":   withDefaults(openView),
		"webhdfs":  withDefaults(webHDFSOpener("webhdfs")),
		"swebhdfs": withDefaults(webHDFSOpener("swebhdfs")),
	}
}

// Register makes [Open] know a further scheme. URLs of that scheme then work
// wherever yarnkit takes a location: for staging, files, an ApplicationMaster's
// state, logs and tokens. Containers get the settings that start with "fs.", the
// scheme and a dot, except secrets.
//
// Call it from an init function, in a package that the submitter, the
// ApplicationMaster and the workers all import. It panics if the scheme is
// malformed or taken, or if open is nil.
func Register(scheme string, open Opener) {
	scheme = strings.ToLower(scheme)
	openersMu.Lock()
	defer openersMu.Unlock()
	switch {
	case !location.IsScheme(scheme):
		panic(fmt.Sprintf(`hadoopfs.Register: %q is not a scheme, such as "gs"`, scheme))
	case open == nil:
		panic("hadoopfs.Register: the Opener for " + scheme + " is nil")
	case openers[scheme] != nil:
		panic("hadoopfs.Register: " + scheme + " is registered already")
	}
	openers[scheme] = withDefaults(open)
}

// Schemes returns the schemes that [Open] knows, sorted.
func Schemes() []string {
	openersMu.RLock()
	defer openersMu.RUnlock()
	return slices.Sorted(maps.Keys(openers))
}

func openerOf(scheme string) Opener {
	openersMu.RLock()
	defer openersMu.RUnlock()
	return openers[scheme]
}

// withDefaults fills in the options that the caller left nil.
func withDefaults(open Opener) Opener {
	return func(conf *yarnconf.Config, authority string, options Options) (FS, error) {
		filled, err := caller.FromStorage(options).Complete(conf)
		if err != nil {
			return nil, err
		}
		return open(conf, authority, filled.ForStorage())
	}
}
