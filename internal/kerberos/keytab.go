package kerberos

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/jcmturner/gokrb5/v8/client"
	"github.com/jcmturner/gokrb5/v8/keytab"
	"github.com/jcmturner/gokrb5/v8/messages"
)

// FromKeytab returns a login that uses the keys at path. An empty name means the keytab's first principal.
func FromKeytab(name, path string) (*Login, error) {
	profile, err := loadProfile()
	if err != nil {
		return nil, err
	}
	if path, err = filepath.Abs(strings.TrimPrefix(path, "FILE:")); err != nil {
		return nil, err
	}
	keys, err := readKeytab(path)
	if err != nil {
		return nil, err
	}
	first := keys.Entries[0].Principal
	p := parsePrincipal(cmp.Or(name, first.String()))
	p.realm = cmp.Or(p.realm, profile.libdefault("default_realm"), first.Realm)
	if strings.HasSuffix(p.name, hostMarker) {
		host, err := os.Hostname()
		if err != nil {
			return nil, err
		}
		if len(keyTypes(keys, p.on(host))) == 0 {
			host = canonicalName(context.Background(), host)
		}
		p = p.on(host)
	}
	l := &Login{principal: p, profile: profile, keytab: path, tickets: map[string]ticket{}}
	if _, err := l.usableKeyTypes(keys); err != nil {
		return nil, err
	}
	return l, nil
}

func readKeytab(path string) (*keytab.Keytab, error) {
	data, err := readFile(path)
	if err != nil {
		return nil, errorf("cannot read the keytab: %w", err)
	}
	keys := keytab.New()
	if !parses(keys.Unmarshal, data) || len(keys.Entries) == 0 {
		return nil, errorf("%s is not a keytab, or holds no keys", path)
	}
	return keys, nil
}

// keyTypes returns the AES key types that a keytab holds for a principal.
func keyTypes(keys *keytab.Keytab, p principal) []int32 {
	return slices.DeleteFunc(slices.Clone(aesKeyTypes), func(keyType int32) bool {
		_, _, err := keys.GetEncryptionKey(p.wire(), p.realm, 0, keyType)
		return err != nil
	})
}

// usableKeyTypes returns the types to ask the KDC for. Those in the keytab come first, to
// be chosen for the reply; the rest are for a session key, should the KDC lack the first.
func (l *Login) usableKeyTypes(keys *keytab.Keytab) ([]int32, error) {
	if held := keyTypes(keys, l.principal); len(held) > 0 {
		allowed := l.profile.allowedKeyTypes("default_tkt_enctypes")
		isHeld := func(keyType int32) bool { return slices.Contains(held, keyType) }
		first := slices.DeleteFunc(slices.Clone(allowed), func(keyType int32) bool { return !isHeld(keyType) })
		return append(first, slices.DeleteFunc(allowed, isHeld)...), nil
	}
	var names []string
	for _, entry := range keys.Entries {
		names = append(names, entry.Principal.String())
	}
	slices.Sort(names)
	return nil, errorf("the keytab %s has no AES key for %s; its principals are %q (see klist -ke)", l.keytab, l.principal, slices.Compact(names))
}

// askAS gets a ticket-granting ticket with the keys that the keytab holds now.
func (l *Login) askAS() (ticket, error) {
	keys, err := readKeytab(l.keytab)
	if err != nil {
		return ticket{}, err
	}
	conf := l.profile.gokrb5()
	if conf.LibDefaults.DefaultTktEnctypeIDs, err = l.usableKeyTypes(keys); err != nil {
		return ticket{}, err
	}
	request, err := messages.NewASReqForTGT(l.principal.realm, conf, l.principal.wire())
	if err != nil {
		return ticket{}, l.explain(err, l.principal)
	}
	// Active Directory does not answer the FAST negotiation that gokrb5 otherwise insists on.
	c := client.NewWithKeytab(l.principal.name, l.principal.realm, keys, conf, client.DisablePAFXFAST(true))
	reply, err := c.ASExchange(l.principal.realm, request, 0)
	if err != nil {
		return ticket{}, l.explain(err, l.principal)
	}
	return newTicket(reply.Ticket, reply.DecryptedEncPart.Key, reply.DecryptedEncPart.EndTime), nil
}
