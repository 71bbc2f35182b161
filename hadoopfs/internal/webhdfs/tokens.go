package webhdfs

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"time"

	"github.com/yarnkit/yarnkit/auth"
	"github.com/yarnkit/yarnkit/hadoopfs/internal/nameservice"
	"github.com/yarnkit/yarnkit/hadoopfs/internal/store"
	"github.com/yarnkit/yarnkit/internal/kerberos"
	"github.com/yarnkit/yarnkit/yarn"
)

// tokenKinds tells the ResourceManager which protocol to renew a token with.
// Left to itself, WebHDFS pairs its own kind with the RPC port, and the
// application then fails at its first renewal.
var tokenKinds = map[string]string{
	schemeHDFS:          yarn.TokenHDFSDelegation,
	schemeWebHDFS:       "WEBHDFS delegation",
	schemeSecureWebHDFS: "SWEBHDFS delegation",
}

// TokenIssuers implements [store.FS].
func (h *FS) TokenIssuers(context.Context) (map[string]store.Issuer, error) {
	return map[string]store.Issuer{h.URL("/"): h}, nil
}

// DelegationToken implements [store.Issuer].
func (h *FS) DelegationToken(ctx context.Context, renewer string) (yarn.Token, error) {
	const op = "get a token for"
	services, err := h.tokenServices(ctx)
	if err != nil {
		return yarn.Token{}, h.pathError(op, "", err)
	}
	token, err := h.fetchToken(ctx, renewer)
	if err != nil {
		return yarn.Token{}, h.pathError(op, "", err)
	}
	// Both are mere labels. The NameNode would set them if asked, but then fails
	// where it has no token to give.
	token.Kind, token.Service = tokenKinds[h.scheme], services[0]
	return token, nil
}

func (h *FS) fetchToken(ctx context.Context, renewer string) (yarn.Token, error) {
	var reply struct{ Token *struct{ URLString string } }
	if err := h.callJSON(ctx, newOperation(http.MethodGet, "GETDELEGATIONTOKEN", "/", url.Values{"renewer": {renewer}}), &reply); err != nil {
		return yarn.Token{}, err
	}
	if reply.Token == nil {
		return yarn.Token{}, fmt.Errorf("it runs without Kerberos: %w", errors.ErrUnsupported)
	}
	return auth.DecodeToken(reply.Token.URLString)
}

// RenewToken implements [store.Issuer].
func (h *FS) RenewToken(ctx context.Context, token yarn.Token) (time.Time, error) {
	op := newOperation(http.MethodPut, "RENEWDELEGATIONTOKEN", "/", url.Values{"token": {auth.EncodeToken(token)}})
	var reply struct{ Long int64 }
	if err := h.callJSON(ctx, op, &reply); err != nil {
		return time.Time{}, h.pathError("renew a token for", "", err)
	}
	return time.UnixMilli(reply.Long), nil
}

// CancelToken implements [store.Issuer].
func (h *FS) CancelToken(ctx context.Context, token yarn.Token) error {
	op := newOperation(http.MethodPut, "CANCELDELEGATIONTOKEN", "/", url.Values{"token": {auth.EncodeToken(token)}})
	return h.pathError("cancel a token for", "", expectOK(h.call(ctx, &op)))
}

// heldToken returns the caller's token for this file system. It looks anew for
// each call, because a long run replaces its tokens.
func (h *FS) heldToken(ctx context.Context) (token yarn.Token, found bool, err error) {
	tokens := slices.DeleteFunc(h.web.Credentials().Tokens(), func(t yarn.Token) bool {
		return t.Kind != tokenKinds[h.scheme]
	})
	if len(tokens) == 0 || !kerberos.Enabled(h.conf) {
		return yarn.Token{}, false, nil
	}
	services, err := h.tokenServices(ctx)
	if err != nil {
		return yarn.Token{}, false, err
	}
	for _, token := range tokens {
		if slices.Contains(services, token.Service) {
			return token, true, nil
		}
	}
	return yarn.Token{}, false, nil
}

// tokenServices returns the labels that this file system's tokens may bear,
// starting with the one that Hadoop's own client looks for on a node.
func (h *FS) tokenServices(ctx context.Context) ([]string, error) {
	switch {
	case h.scheme == schemeHDFS:
		return h.service.TokenServices(ctx)
	case h.service.HA:
		return []string{"ha-" + h.scheme + ":" + h.service.Name}, nil
	}
	return nameservice.AddressServices(ctx, h.conf, h.nameNodes[0].address)
}
