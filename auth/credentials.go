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
	user, realUser string

	mu   sync.Mutex
	held TokenFile
}

// New returns credentials that state a user name and hold no tokens. Only a
// cluster without Kerberos takes a name on trust.
func New(user string) *Credentials { return &Credentials{user: user} }

// Proxy returns credentials with which c's login acts on behalf of user, as the
// cluster's hadoop.proxyuser settings must allow. They hold none of c's tokens.
func (c *Credentials) Proxy(user string) *Credentials {
	return &Credentials{kerberosLogin: c.kerberosLogin, user: user, realUser: cmp.Or(c.realUser, c.user)}
}

// User returns the name of the user whom calls are made as. For a Kerberos login
// that is the principal's first component, which a cluster's auth_to_local rules
// may map to another name.
func (c *Credentials) User() string { return c.user }

// RealUser returns who acts on behalf of a proxy user, and otherwise "".
func (c *Credentials) RealUser() string { return c.realUser }

// Tokens returns the tokens held now, in the order of their aliases.
func (c *Credentials) Tokens() []yarn.Token {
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
	c.mu.Lock()
	defer c.mu.Unlock()
	c.held.add(token)
}

// AddTokenFile adds a file's tokens and secrets, in place of any with the same aliases.
func (c *Credentials) AddTokenFile(file TokenFile) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.held.merge(file)
}

// TokenFile returns a copy of the tokens and secrets held now.
func (c *Credentials) TokenFile() TokenFile {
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
	if c.realUser != "" {
		return c.user + " via " + cmp.Or(c.Principal(), c.realUser)
	}
	return cmp.Or(c.Principal(), c.user)
}

// Format implements [fmt.Formatter]. Every verb prints [Credentials.String].
func (c *Credentials) Format(f fmt.State, _ rune) { fmt.Fprint(f, c.String()) }

// LogValue implements [slog.LogValuer].
func (c *Credentials) LogValue() slog.Value { return slog.StringValue(c.String()) }
