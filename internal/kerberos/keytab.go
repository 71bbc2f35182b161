package kerberos

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/jcmturner/gokrb5/v8/client"
	"github.com/jcmturner/gokrb5/v8/keytab"
	"github.com/jcmturner/gokrb5/v8/messages"

	"github.com/yarnkit/yarnkit/internal/files/capped"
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
		if len(keySets(keys, p.on(host))) == 0 {
			host = canonicalName(context.Background(), host)
		}
		p = p.on(host)
	}
	l := &Login{principal: p, profile: profile, keytab: path, tickets: map[string]ticket{}}
	if _, err := l.ownKeys(keys); err != nil {
		return nil, err
	}
	return l, nil
}

func readKeytab(path string) (*keytab.Keytab, error) {
	data, err := capped.ReadFile(path, maxFileSize)
	if err != nil {
		return nil, errorf("cannot read the keytab: %w", err)
	}
	keys := keytab.New()
	if !parses(keys.Unmarshal, data) || len(keys.Entries) == 0 {
		return nil, errorf("%s is not a keytab, or holds no keys", path)
	}
	return keys, nil
}

// ownKeys returns the sets of keys to log in with, in order.
func (l *Login) ownKeys(keys *keytab.Keytab) ([]*keySet, error) {
	if sets := keySets(keys, l.principal); len(sets) > 0 {
		return worthTrying(sets), nil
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
	sets, err := l.ownKeys(keys)
	if err != nil {
		return ticket{}, err
	}
	var t ticket
	for _, set := range sets {
		if t, err = l.askASWith(set); !errors.Is(err, errKeyRefused) {
			break
		}
	}
	return t, err
}

// missedKey finds, in gokrb5's error, the version of a key that it looked for. That is 0 if any would have done.
var missedKey = regexp.MustCompile(`matching key not found in keytab.* kvno: (\d+) etype`)

// askASWith logs in with one set of keys. It asks again, with no wrong key sent, in two cases that Active Directory brings about.
func (l *Login) askASWith(set *keySet) (ticket, error) {
	version, keyTypes := set.version, set.preferred(l.profile.allowedKeyTypes("default_tkt_enctypes"))
	for asked := 1; ; asked++ {
		reply, err := l.exchangeAS(set.keytab(l.principal, version), keyTypes)
		if err == nil {
			return newTicket(reply.Ticket, reply.DecryptedEncPart.Key, reply.DecryptedEncPart.EndTime), nil
		}
		switch missed := missedKey.FindStringSubmatch(err.Error()); {
		case missed == nil || asked > 2:
			return ticket{}, l.explain(err, l.principal)
		case missed[1] == "0": // The KDC chose the strongest type on offer, which the set lacks.
			keyTypes = slices.DeleteFunc(keyTypes, func(keyType int32) bool { return set.keys[keyType] == nil })
		default: // The reply states the KDC's version. kinit ignores that, but gokrb5 wants keys with the same label.
			stated, _ := strconv.ParseUint(missed[1], 10, 32)
			version = uint32(stated)
		}
	}
}

func (l *Login) exchangeAS(keys *keytab.Keytab, keyTypes []int32) (messages.ASRep, error) {
	conf := l.profile.gokrb5()
	conf.LibDefaults.DefaultTktEnctypeIDs = keyTypes
	request, err := messages.NewASReqForTGT(l.principal.realm, conf, l.principal.wire())
	if err != nil {
		return messages.ASRep{}, err
	}
	// Active Directory does not answer the FAST negotiation that gokrb5 otherwise insists on.
	c := client.NewWithKeytab(l.principal.name, l.principal.realm, keys, conf, client.DisablePAFXFAST(true))
	return c.ASExchange(l.principal.realm, request, 0)
}
