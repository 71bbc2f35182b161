package kms

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"time"

	"github.com/yarnkit/yarnkit/auth"
	"github.com/yarnkit/yarnkit/hadoopfs/internal/nameservice"
	"github.com/yarnkit/yarnkit/internal/kerberos"
	"github.com/yarnkit/yarnkit/internal/web"
	"github.com/yarnkit/yarnkit/yarn"
)

const tokenKind = "kms-dt"

// DelegationToken returns a new token, with which containers and the nodes' localizers decrypt as the caller.
func (c *Client) DelegationToken(ctx context.Context, renewer string) (yarn.Token, error) {
	var reply struct{ Token struct{ URLString string } }
	err := c.call(ctx, "", web.Request{Query: url.Values{"op": {"GETDELEGATIONTOKEN"}, "renewer": {renewer}}}, &reply)
	var token yarn.Token
	if err == nil {
		token, err = auth.DecodeToken(reply.Token.URLString)
	}
	if err != nil {
		return yarn.Token{}, fmt.Errorf("get a token for %s: %w", c.uri, err)
	}
	token.Service = c.uri // by which the ResourceManager finds the servers that renew it
	return token, nil
}

// RenewToken extends a token's life, and returns when it now expires.
func (c *Client) RenewToken(ctx context.Context, token yarn.Token) (time.Time, error) {
	var reply struct{ Long int64 }
	if err := c.call(ctx, "", tokenRequest("RENEWDELEGATIONTOKEN", token), &reply); err != nil {
		return time.Time{}, fmt.Errorf("renew a token for %s: %w", c.uri, err)
	}
	return time.UnixMilli(reply.Long), nil
}

// CancelToken ends a token's life.
func (c *Client) CancelToken(ctx context.Context, token yarn.Token) error {
	if err := c.call(ctx, "", tokenRequest("CANCELDELEGATIONTOKEN", token), nil); err != nil {
		return fmt.Errorf("cancel a token for %s: %w", c.uri, err)
	}
	return nil
}

func tokenRequest(op string, token yarn.Token) web.Request {
	return web.Request{Method: http.MethodPut, Query: url.Values{"op": {op}, "token": {auth.EncodeToken(token)}}}
}

// heldToken returns the caller's token in its URL form, or "" if there is none or a Kerberos login
// makes it needless. Older releases of Hadoop label the token with one server's address, not the URI.
func (c *Client) heldToken(ctx context.Context) string {
	credentials := c.web.Credentials()
	tokens := slices.DeleteFunc(credentials.Tokens(), func(t yarn.Token) bool { return t.Kind != tokenKind })
	if len(tokens) == 0 || kerberos.LoginOf(credentials) != nil {
		return ""
	}
	i := slices.IndexFunc(tokens, func(t yarn.Token) bool { return t.Service == c.uri })
	for _, server := range c.servers {
		if i < 0 {
			services, _ := nameservice.AddressServices(ctx, c.conf, server.Host) // A name that does not resolve labels no token.
			i = slices.IndexFunc(tokens, func(t yarn.Token) bool { return slices.Contains(services, t.Service) })
		}
	}
	if i < 0 {
		return ""
	}
	return auth.EncodeToken(tokens[i])
}
