package webhdfs

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"path"
	"strings"
	"time"

	"github.com/cenkalti/backoff/v4"

	"github.com/yarnkit/yarnkit/auth"
	"github.com/yarnkit/yarnkit/internal/pace"
	"github.com/yarnkit/yarnkit/internal/web"
)

// failoverBudget is how long a name service may go without an active NameNode
// before a call fails. An automatic failover takes some seconds.
const failoverBudget = time.Minute

// operation is one request to the NameNode. Each may be sent twice.
type operation struct {
	method string
	op     string
	name   string
	query  url.Values
}

func (h *FS) callJSON(ctx context.Context, op operation, reply any) error {
	resp, err := h.call(ctx, op)
	if err != nil {
		return err
	}
	return web.DecodeJSON(resp, reply)
}

// call sends op to the active NameNode. A lone NameNode that does not answer
// fails the call at once, since nothing is about to take its place.
func (h *FS) call(ctx context.Context, op operation) (*http.Response, error) {
	req, err := h.request(ctx, op)
	if err != nil {
		return nil, err
	}
	pause := backoff.NewExponentialBackOff(
		backoff.WithInitialInterval(200*time.Millisecond),
		backoff.WithMaxInterval(3*time.Second),
		backoff.WithMaxElapsedTime(failoverBudget))
	resp, err := backoff.RetryNotifyWithData(
		func() (*http.Response, error) { return h.tryEach(ctx, req) },
		backoff.WithContext(pause, ctx),
		func(err error, wait time.Duration) {
			h.web.Logger().WarnContext(ctx, "HDFS is not ready; retrying", "filesystem", h.URL(""), "wait", wait, "error", err)
		})
	if err != nil && ctx.Err() != nil {
		return nil, pace.ContextError(ctx)
	}
	return resp, err
}

func (h *FS) request(ctx context.Context, op operation) (web.Request, error) {
	if !path.IsAbs(op.name) {
		return web.Request{}, errors.New("the path is not absolute")
	}
	req := web.Request{
		Method:       op.method,
		URL:          web.WithPath(url.URL{}, "/webhdfs/v1"+path.Clean(op.name)),
		Query:        url.Values{"op": {op.op}},
		KerberosOnly: true,
	}
	maps.Copy(req.Query, op.query)
	// A token cannot be used to get, renew or cancel a token.
	if !strings.HasSuffix(op.op, "DELEGATIONTOKEN") {
		token, found, err := h.heldToken(ctx)
		if err != nil {
			return web.Request{}, err
		}
		if found {
			req.Delegation = auth.EncodeToken(token)
		}
	}
	return req, nil
}

// tryEach asks each NameNode once, starting with the one that answered last.
// Errors that waiting will not mend are marked permanent.
func (h *FS) tryEach(ctx context.Context, req web.Request) (*http.Response, error) {
	var failures web.NoneActive
	first := int(h.service.Active.Load())
	for i := range h.nameNodes {
		index := (first + i) % len(h.nameNodes)
		node := h.nameNodes[index]
		req.URL.Scheme, req.URL.Host = node.scheme, node.address
		resp, err := h.web.Do(ctx, req)

		var unreachable *web.ConnectionError
		if errors.As(err, &unreachable) {
			err = fmt.Errorf("%w (the NameNode's web address, from %s)", err, node.source)
		}
		if isNotReady(err) || unreachable != nil && len(h.nameNodes) > 1 {
			failures = append(failures, err)
			continue
		}
		if index != first {
			h.service.Active.Store(int32(index))
			h.web.Logger().DebugContext(ctx, "found the active NameNode", "address", node.address)
		}
		return resp, backoff.Permanent(err)
	}
	return nil, fmt.Errorf("no NameNode is active: %w", failures)
}

// isNotReady reports whether err comes from a NameNode that is a standby or is
// still starting. A standby that is shown a token wraps its refusal.
func isNotReady(err error) bool {
	var refusal *web.StatusError
	return hasClass(err, "StandbyException", "ObserverRetryOnActiveException", "RetriableException") ||
		errors.As(err, &refusal) && hasClass(err, "SecurityException", "InvalidToken") && strings.Contains(refusal.Message, "StandbyException")
}
