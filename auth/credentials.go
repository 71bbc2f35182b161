package auth

import (
	"cmp"
	"fmt"
	"log/slog"
	"maps"
	"slices"
	"sync"

	"github.com/yarnkit/yarnkit/yarn"
)

// Credentials are one identity and the tokens that it holds. They are safe for
// concurrent use, and to print and log.
type Credentials struct {
	kerberosLogin
	user, realUser name
	skipped        []string // a warning for each token file that [Load] did not find

	// origin, if not nil, holds the tokens in place of these credentials.
	origin *Credentials
	mu     sync.Mutex
	held   TokenFile
}

func (c *Credentials) holder() *Credentials { return cmp.Or(c.origin, c) }

// New returns credentials that state a user name and hold no tokens. Only a
// cluster without Kerberos takes a name on trust.
func New(user string) *Credentials { return &Credentials{user: plainName(user)} }

// Proxy returns credentials with which c's login acts on behalf of user, as the
// cluster's hadoop.proxyuser settings must allow. They hold none of c's tokens.
func (c *Credentials) Proxy(user string) *Credentials {
	return &Credentials{kerberosLogin: c.kerberosLogin, user: plainName(user), realUser: cmp.Or(c.realUser, c.user)}
}

// User returns the name of the user whom calls are made as. For a Kerberos login that is
// the principal's first component, until [Credentials.ForCluster] has applied a cluster's rules.
func (c *Credentials) User() string { return c.user.short }

// RealUser returns who acts on behalf of a proxy user, and otherwise "".
func (c *Credentials) RealUser() string { return c.realUser.short }

// Tokens returns the tokens held now, in the order of their aliases.
func (c *Credentials) Tokens() []yarn.Token {
	c = c.holder()
	c.mu.Lock()
	defer c.mu.Unlock()
	var tokens []yarn.Token
	for _, alias := range slices.Sorted(maps.Keys(c.held.Tokens)) {
		tokens = append(tokens, c.held.Tokens[alias])
	}
	return tokens
}

// Token returns the first token of a kind, and whether there is one.
func (c *Credentials) Token(kind string) (yarn.Token, bool) {
	for _, token := range c.Tokens() {
		if token.Kind == kind {
			return token, true
		}
	}
	return yarn.Token{}, false
}

// AddToken adds a token, in place of any with the same kind and service.
func (c *Credentials) AddToken(token yarn.Token) {
	c = c.holder()
	c.mu.Lock()
	defer c.mu.Unlock()
	c.held.add(token)
}

// AddTokenFile adds a file's tokens and secrets, in place of any with the same aliases.
func (c *Credentials) AddTokenFile(file TokenFile) {
	c = c.holder()
	c.mu.Lock()
	defer c.mu.Unlock()
	c.held.merge(file)
}

// TokenFile returns a copy of the tokens and secrets held now.
func (c *Credentials) TokenFile() TokenFile {
	c = c.holder()
	c.mu.Lock()
	defer c.mu.Unlock()
	var file TokenFile
	file.merge(c.held)
	return file
}

// WorkerTokenFile returns what an ApplicationMaster passes to its workers: all
// that it holds but the tokens with which it speaks to the ResourceManager.
// nmclient does so by itself; this is for workers that are started another way.
func (c *Credentials) WorkerTokenFile() TokenFile {
	file := c.TokenFile()
	maps.DeleteFunc(file.Tokens, func(_ string, token yarn.Token) bool {
		return token.Kind == yarn.TokenAMRM || token.Kind == yarn.TokenRMDelegation
	})
	return file
}

// String names the identity, as in "alice via bob@EXAMPLE.COM".
func (c *Credentials) String() string {
	if c.RealUser() != "" {
		return c.User() + " via " + cmp.Or(c.Principal(), c.RealUser())
	}
	return cmp.Or(c.Principal(), c.User())
}

// Format implements [fmt.Formatter]. Every verb prints [Credentials.String].
func (c *Credentials) Format(f fmt.State, _ rune) { fmt.Fprint(f, c.String()) }

// LogValue implements [slog.LogValuer].
func (c *Credentials) LogValue() slog.Value { return slog.StringValue(c.String()) }
