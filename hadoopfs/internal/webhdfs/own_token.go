package webhdfs

import (
	"context"
	"errors"
	"net/http"
	"sync/atomic"

	"github.com/yarnkit/yarnkit/auth"
	"github.com/yarnkit/yarnkit/internal/kerberos"
	"github.com/yarnkit/yarnkit/internal/pace"
	"github.com/yarnkit/yarnkit/internal/web"
	"github.com/yarnkit/yarnkit/yarn"
)

// ownToken is the one delegation token with which an FS reads and writes under a Kerberos login.
//
// A DataNode accepts nothing but a token. A NameNode that is not shown one makes a
// new one for each redirect, and keeps it in memory for a day.
type ownToken struct {
	token    atomic.Pointer[yarn.Token]
	fetching chan struct{} // holds a value while one call fetches the token for all
	useless  atomic.Bool   // the server issues none, or does not accept its own
}

// callWithOwnToken is call for the operations that redirect to a DataNode.
func (h *FS) callWithOwnToken(ctx context.Context, op operation) (*http.Response, error) {
	for range 2 { // The first may have expired.
		token, err := h.currentOwnToken(ctx)
		if err != nil {
			return nil, err
		}
		if token == nil {
			return h.call(ctx, &op)
		}
		op.delegation = auth.EncodeToken(*token)
		resp, err := h.call(ctx, &op)
		if op.delegation = ""; !refusesToken(err) {
			return resp, err
		}
		h.own.token.CompareAndSwap(token, nil)
	}
	h.own.useless.Store(true)
	return h.call(ctx, &op)
}

// currentOwnToken returns nil if the call should go without one.
func (h *FS) currentOwnToken(ctx context.Context) (*yarn.Token, error) {
	if !kerberos.Enabled(h.conf) || h.web.Credentials().Principal() == "" || h.own.useless.Load() {
		return nil, nil
	}
	if _, held, err := h.heldToken(ctx); held || err != nil {
		return nil, err
	}
	select {
	case h.own.fetching <- struct{}{}:
		defer func() { <-h.own.fetching }()
	case <-ctx.Done():
		return nil, pace.ContextError(ctx)
	}
	if token := h.own.token.Load(); token != nil {
		return token, nil
	}
	token, err := h.fetchToken(ctx, h.web.Credentials().User())
	switch {
	case err == nil:
		h.own.token.Store(&token)
		return &token, nil
	case errors.Is(err, yarn.ErrUnreachable) || ctx.Err() != nil:
		return nil, err
	case errors.Is(err, errors.ErrUnsupported):
		h.own.useless.Store(true)
	}
	return nil, nil // If the refusal matters, the call itself meets it too.
}

func refusesToken(err error) bool {
	refusal, refused := errors.AsType[*web.StatusError](err)
	return refused && (refusal.Status == http.StatusUnauthorized || wrapsInvalidToken(refusal) || hasClass(err, "InvalidToken", "AuthenticationException"))
}

func (h *FS) cancelOwnToken() {
	token := h.own.token.Swap(nil)
	if token == nil {
		return
	}
	ctx, cancel := context.WithTimeout(context.Background(), cleanupTimeout)
	defer cancel()
	if err := h.CancelToken(ctx, *token); err != nil {
		h.web.Logger().DebugContext(ctx, "could not cancel a delegation token; it will expire", "error", err)
	}
}
