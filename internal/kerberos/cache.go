package kerberos

import (
	"errors"
	"slices"
	"time"

	"github.com/jcmturner/gokrb5/v8/messages"
	"github.com/jcmturner/gokrb5/v8/types"

	"github.com/yarnkit/yarnkit/internal/kerberos/ccache"
)

// FromCache returns a login that uses the tickets in a cache. An empty name means the user's default cache.
func FromCache(name string) (*Login, error) {
	profile, err := loadProfile()
	if err != nil {
		return nil, err
	}
	cache, err := ccache.Find(name, profile.libdefault)
	if err != nil {
		return nil, errorf("%w", err)
	}
	owner, _, err := readCache(cache)
	if err != nil {
		return nil, err
	}
	return &Login{principal: owner, profile: profile, cache: cache, tickets: map[string]ticket{}}, nil
}

// readCache returns the cache's ticket-granting ticket, as long as it is still the same user's.
func (l *Login) readCache() (ticket, error) {
	owner, granting, err := readCache(l.cache)
	if err == nil && owner != l.principal {
		return ticket{}, errorf("the ticket cache %s now belongs to %s: run kinit %s", l.cache, owner, l.principal)
	}
	return granting, err
}

func readCache(cache ccache.Cache) (owner principal, granting ticket, err error) {
	contents, err := cache.Read()
	switch {
	case errors.Is(err, ccache.ErrNoTicket):
		return owner, granting, errorf("there is no ticket in %s: run kinit, or use a keytab", cache)
	case errors.Is(err, ccache.ErrDamaged):
		return owner, granting, errorf("cannot read the ticket cache %s: %w: run kinit", cache, err)
	case err != nil:
		return owner, granting, errorf("cannot read the ticket cache %s: %w", cache, err)
	}
	owner = principal{contents.Owner.Name, contents.Owner.Realm}
	entries := slices.DeleteFunc(contents.Credentials, func(c ccache.Credential) bool { return c.Service.Name != "krbtgt/"+owner.realm })
	if len(entries) == 0 {
		return owner, granting, errorf("the ticket cache %s has no ticket-granting ticket: run kinit", cache)
	}
	entry := slices.MaxFunc(entries, func(a, b ccache.Credential) int { return a.End.Compare(b.End) })
	if time.Now().After(entry.End) {
		return owner, granting, errorf("the ticket of %s in %s expired at %s: run kinit", owner, cache, entry.End.Format(time.RFC3339))
	}
	var sealed messages.Ticket
	if !parses(sealed.Unmarshal, entry.Ticket) {
		return owner, granting, errorf("the ticket in %s is damaged: run kinit", cache)
	}
	return owner, newTicket(sealed, types.EncryptionKey{KeyType: entry.KeyType, KeyValue: entry.Key.Reveal()}, entry.End), nil
}
