// Package ccache reads the ticket caches that kinit fills. It never creates or changes one.
//
// A cache's name is KIND:location. Each kind has a file of its own here, and a
// row in [kinds]. To add a kind, write a function that returns the cache's bytes
// in the layout of a cache file, and give it a row.
package ccache

import (
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
)

// kinds lists every kind of cache that can be read.
var kinds = map[string]reader{
	"FILE":    readFile,
	"DIR":     readDir,
	"KCM":     readKCM,
	"KEYRING": readKeyring,
}

// A reader returns the cache at location, which is the part of its name after "KIND:", in the
// layout of a cache file. If there is no such cache, it returns [ErrNoTicket] or no bytes.
type reader func(location string, settings Settings) ([]byte, error)

// Settings returns the value of a key under [libdefaults] in krb5.conf, or "".
type Settings func(key string) string

// maxSize bounds a cache of any kind.
const maxSize = 16 << 20

// The errors that a new kinit mends.
var (
	ErrNoTicket = errors.New("there is no ticket")
	ErrDamaged  = errors.New("it is damaged or is not a ticket cache")
)

var errTooLarge = fmt.Errorf("it is over the limit of %d MiB", maxSize>>20)

// Cache names one ticket cache. If the name is that of a collection, it stands for
// whichever cache is the collection's primary at the time of each [Cache.Read].
type Cache struct {
	kind, location string
	settings       Settings
}

// Find returns the cache of a name. An empty name means the user's default cache.
func Find(name string, settings Settings) (Cache, error) {
	if name == "" {
		name = defaultName(settings)
	}
	kind, location, hasKind := strings.Cut(name, ":")
	if !hasKind || filepath.VolumeName(name) != "" || strings.Contains(kind, "/") {
		kind, location = "FILE", name
	}
	if kinds[kind] == nil {
		return Cache{}, fmt.Errorf("the ticket cache %s is of type %s, and only %s caches can be read: "+
			"run `kinit -c FILE:$HOME/krb5cc` and set KRB5CCNAME=FILE:$HOME/krb5cc",
			name, kind, strings.Join(slices.Sorted(maps.Keys(kinds)), ", "))
	}
	var err error
	if kind == "FILE" { // The program may change its working directory later.
		location, err = filepath.Abs(location)
	}
	return Cache{kind, location, settings}, err
}

// String returns the cache's name, as KRB5CCNAME would give it.
func (c Cache) String() string { return c.kind + ":" + c.location }

// Read returns what the cache holds now.
func (c Cache) Read() (Contents, error) {
	data, err := kinds[c.kind](c.location, c.settings)
	switch {
	case err != nil:
		return Contents{}, err
	case len(data) == 0:
		return Contents{}, ErrNoTicket
	}
	return parse(data)
}
