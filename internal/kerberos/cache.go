package kerberos

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/jcmturner/gokrb5/v8/credentials"
	"github.com/jcmturner/gokrb5/v8/messages"
)

const useFileCache = "run `kinit -c FILE:$HOME/krb5cc` and set KRB5CCNAME=FILE:$HOME/krb5cc"

// FromCache returns a login that uses the tickets in a cache. An empty name means the user's default cache.
func FromCache(name string) (*Login, error) {
	profile, err := loadProfile()
	if err != nil {
		return nil, err
	}
	path, err := cachePath(cmp.Or(name, os.Getenv("KRB5CCNAME"), defaultCache(profile)))
	if err != nil {
		return nil, err
	}
	owner, _, err := readCache(path)
	if err != nil {
		return nil, err
	}
	return &Login{principal: owner, profile: profile, cache: path, tickets: map[string]ticket{}}, nil
}

func defaultCache(profile *profile) string {
	builtIn := "FILE:/tmp/krb5cc_%{uid}"
	if runtime.GOOS == "darwin" || runtime.GOOS == "windows" {
		builtIn = "API:"
	}
	uid := strconv.Itoa(os.Getuid())
	markers := strings.NewReplacer("%{uid}", uid, "%{euid}", strconv.Itoa(os.Geteuid()), "%{USERID}", uid, "%{username}", os.Getenv("USER"), "%{TEMP}", os.TempDir())
	return markers.Replace(cmp.Or(profile.libdefault("default_ccache_name"), builtIn))
}

// cachePath returns the file that a cache name stands for.
func cachePath(name string) (string, error) {
	kind, path, typed := strings.Cut(name, ":")
	switch {
	case !typed || filepath.VolumeName(name) != "" || strings.Contains(kind, "/"):
		return filepath.Abs(name)
	case kind == "FILE":
		return filepath.Abs(path)
	}
	return "", errorf("the ticket cache %s is of type %s, and only FILE caches can be read: %s", name, kind, useFileCache)
}

// readCache returns the cache's ticket-granting ticket, as long as it is still the same user's.
func (l *Login) readCache() (ticket, error) {
	owner, granting, err := readCache(l.cache)
	if err == nil && owner != l.principal {
		return ticket{}, errorf("the ticket cache %s now belongs to %s: run kinit %s", l.cache, owner, l.principal)
	}
	return granting, err
}

func readCache(path string) (owner principal, granting ticket, err error) {
	data, err := readFile(path)
	var cache credentials.CCache
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return owner, granting, errorf("there is no ticket in %s: run kinit, or use a keytab", path)
	case err != nil:
		return owner, granting, errorf("cannot read the ticket cache: %w", err)
	case len(data) == 0:
		return owner, granting, errorf("the ticket cache %s is empty: run kinit", path)
	case !parses(cache.Unmarshal, data):
		return owner, granting, errorf("%s is damaged or is not a ticket cache: run kinit", path)
	}
	owner = principal{cache.GetClientPrincipalName().PrincipalNameString(), cache.GetClientRealm()}
	entries := slices.DeleteFunc(cache.GetEntries(), func(c *credentials.Credential) bool {
		return c.Server.PrincipalName.PrincipalNameString() != "krbtgt/"+owner.realm
	})
	if len(entries) == 0 {
		return owner, granting, errorf("the ticket cache %s has no ticket-granting ticket: run kinit", path)
	}
	entry := slices.MaxFunc(entries, func(a, b *credentials.Credential) int { return a.EndTime.Compare(b.EndTime) })
	if time.Now().After(entry.EndTime) {
		return owner, granting, errorf("the ticket of %s in %s expired at %s: run kinit", owner, path, entry.EndTime.Format(time.RFC3339))
	}
	var sealed messages.Ticket
	if !parses(sealed.Unmarshal, entry.Ticket) {
		return owner, granting, errorf("the ticket in %s is damaged: run kinit", path)
	}
	return owner, newTicket(sealed, entry.Key, entry.EndTime), nil
}
