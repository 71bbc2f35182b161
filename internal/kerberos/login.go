package kerberos

import (
	"context"
	"fmt"
	"strings"
	"sync"
	"time"

	"github.com/jcmturner/gokrb5/v8/client"
	"github.com/jcmturner/gokrb5/v8/messages"
	"github.com/jcmturner/gokrb5/v8/types"
	"golang.org/x/sync/singleflight"

	"github.com/yarnkit/yarnkit/internal/kerberos/ccache"
	"github.com/yarnkit/yarnkit/internal/pace"
	"github.com/yarnkit/yarnkit/yarn"
)

// A Login is one principal's source of tickets. It is safe for concurrent use.
type Login struct {
	principal principal
	profile   *profile
	// A login has the path of a keytab, or else a cache.
	keytab string
	cache  ccache.Cache

	fetching singleflight.Group
	mu       sync.Mutex
	tickets  map[string]ticket // by service principal
}

// A ticket and its session key prove the login to one service.
type ticket struct {
	sealed  messages.Ticket
	keyType int32
	key     yarn.Secret
	// stale is when to fetch another: early enough that this one never expires on its way.
	stale time.Time
}

func newTicket(sealed messages.Ticket, key types.EncryptionKey, end time.Time) ticket {
	return ticket{sealed: sealed, keyType: key.KeyType, key: yarn.NewSecret(key.KeyValue), stale: end.Add(-time.Minute)}
}

func (t ticket) sessionKey() types.EncryptionKey {
	return types.EncryptionKey{KeyType: t.keyType, KeyValue: t.key.Reveal()}
}

// Principal returns the login's principal, with its realm.
func (l *Login) Principal() string { return l.principal.String() }

// FirstComponent returns the principal without its host and realm.
func (l *Login) FirstComponent() string {
	name, _, _ := strings.Cut(l.principal.name, "/")
	return name
}

// Keytab returns the keytab's path, or "" for a login from a ticket cache.
func (l *Login) Keytab() string { return l.keytab }

// Source says where the tickets come from, as in "the ticket cache KCM:".
func (l *Login) Source() string {
	if l.keytab != "" {
		return "the keytab " + l.keytab
	}
	return "the ticket cache " + l.cache.String()
}

// ticketFor returns a ticket for a service. gokrb5 takes no context, so an exchange
// that outlives its callers runs on until its own timeout of a few seconds.
func (l *Login) ticketFor(ctx context.Context, service principal) (ticket, error) {
	result := l.fetching.DoChan(service.String(), func() (any, error) {
		return l.remember(service, func() (ticket, error) { return l.askTGS(service) })
	})
	select {
	case <-ctx.Done():
		return ticket{}, fmt.Errorf("waiting for the KDC of %s: %w", service.realm, pace.ContextError(ctx))
	case r := <-result:
		return r.Val.(ticket), r.Err
	}
}

// remember returns the ticket held for a service while it is fresh, and otherwise fetches one.
func (l *Login) remember(service principal, fetch func() (ticket, error)) (ticket, error) {
	l.mu.Lock()
	t := l.tickets[service.String()]
	l.mu.Unlock()
	if time.Now().Before(t.stale) {
		return t, nil
	}
	t, err := fetch()
	if err == nil {
		l.mu.Lock()
		defer l.mu.Unlock()
		l.tickets[service.String()] = t
	}
	return t, err
}

// ticketGranting returns the ticket with which to ask the KDC of a realm.
func (l *Login) ticketGranting(realm string) (ticket, error) {
	service := principal{name: "krbtgt/" + realm, realm: l.principal.realm}
	switch {
	case realm != l.principal.realm:
		return l.remember(service, func() (ticket, error) { return l.askTGS(service) })
	case l.keytab != "":
		return l.remember(service, l.askAS)
	}
	return l.readCache()
}

func (l *Login) askTGS(service principal) (ticket, error) {
	granting, err := l.ticketGranting(service.realm)
	if err != nil {
		return ticket{}, err
	}
	c := client.NewWithPassword(l.principal.name, l.principal.realm, "", l.profile.gokrb5())
	defer c.Destroy() // following a referral starts a goroutine
	_, reply, err := c.TGSREQGenerateAndExchange(service.wire(), service.realm, granting.sealed, granting.sessionKey(), false)
	if err != nil {
		return ticket{}, l.explain(err, service)
	}
	return newTicket(reply.Ticket, reply.DecryptedEncPart.Key, reply.DecryptedEncPart.EndTime), nil
}

// A Holder is embedded in a type of another package, to let [LoginOf] and nobody else reach its login.
type Holder struct{ held *Login }

// Hold returns a Holder of l.
func Hold(l *Login) Holder { return Holder{l} }

func (h Holder) login() *Login { return h.held }

// LoginOf returns the login of a value that embeds a [Holder], or nil if it has none.
func LoginOf(holder interface{ login() *Login }) *Login { return holder.login() }
