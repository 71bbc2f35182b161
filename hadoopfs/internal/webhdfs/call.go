package webhdfs

import (
	"context"
	"errors"
	"fmt"
	"io"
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
	"github.com/yarnkit/yarnkit/internal/wire/phrase"
)

// failoverBudget is how long a name service may go without an active NameNode
// before a call fails. An automatic failover takes some seconds.
const failoverBudget = time.Minute

// answerTimeout is how long one of several NameNodes may take to begin its reply. A
// frozen one accepts connections and never answers.
const answerTimeout = 20 * time.Second

// operation is one request to the NameNode. Each may be sent twice.
type operation struct {
	method string
	op     string
	name   string
	query  url.Values
	// delegation, if set, is the token to send in place of the caller's identity.
	delegation string
	// unanswered is set once a try got no reply, and so may have taken effect.
	unanswered bool
}

func newOperation(method, op, name string, query url.Values) operation {
	return operation{method: method, op: op, name: name, query: query}
}

func (h *FS) callJSON(ctx context.Context, op operation, reply any) error {
	resp, err := h.call(ctx, &op)
	if err != nil {
		return err
	}
	return web.DecodeJSON(resp, reply)
}

// call sends op to the active NameNode. A lone NameNode that does not answer
// fails the call at once, since nothing is about to take its place.
func (h *FS) call(ctx context.Context, op *operation) (*http.Response, error) {
	req, err := h.request(ctx, op)
	if err != nil {
		return nil, err
	}
	pause := backoff.NewExponentialBackOff(
		backoff.WithInitialInterval(200*time.Millisecond),
		backoff.WithMaxInterval(3*time.Second),
		backoff.WithMaxElapsedTime(failoverBudget))
	resp, err := backoff.RetryNotifyWithData(
		func() (*http.Response, error) { return h.tryEach(ctx, op, req) },
		backoff.WithContext(pause, ctx),
		func(err error, wait time.Duration) {
			h.web.Logger().WarnContext(ctx, "HDFS is not ready; retrying", "filesystem", h.URL(""), "wait", wait, "error", err)
		})
	if err != nil && ctx.Err() != nil {
		return nil, pace.ContextError(ctx)
	}
	return resp, err
}

func (h *FS) request(ctx context.Context, op *operation) (web.Request, error) {
	if !path.IsAbs(op.name) {
		return web.Request{}, errors.New("the path is not absolute")
	}
	req := web.Request{
		Method:       op.method,
		URL:          web.WithPath(url.URL{}, "/webhdfs/v1"+path.Clean(op.name)),
		Query:        url.Values{"op": {op.op}},
		KerberosOnly: true,
		Delegation:   op.delegation,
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
func (h *FS) tryEach(ctx context.Context, op *operation, req web.Request) (*http.Response, error) {
	var failures web.NoneActive
	first := int(h.service.Active.Load())
	for i := range h.nameNodes {
		index := (first + i) % len(h.nameNodes)
		node := h.nameNodes[index]
		req.URL.Scheme, req.URL.Host = node.scheme, node.address
		resp, err := h.ask(ctx, req)

		var unreachable *web.ConnectionError
		if errors.As(err, &unreachable) {
			op.unanswered = true
			err = fmt.Errorf("%w (the NameNode's web address, from %s)", err, node.source)
		}
		var refusal *web.StatusError
		lostBehindRouter := errors.As(err, &refusal) && phrase.NoNameNodeAnswered.MatchString(refusal.Message)
		op.unanswered = op.unanswered || lostBehindRouter
		if isNotReady(err) || lostBehindRouter || unreachable != nil && len(h.nameNodes) > 1 {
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

// ask sends req to one NameNode.
func (h *FS) ask(ctx context.Context, req web.Request) (*http.Response, error) {
	if req.URL.Host == "" {
		return nil, &web.ConnectionError{Address: h.service.Authority, Err: errors.New("its web port is not known")}
	}
	if len(h.nameNodes) == 1 {
		return h.web.Do(ctx, req)
	}
	limited, cancel := context.WithCancel(ctx)
	timer := time.AfterFunc(answerTimeout, cancel)
	resp, err := h.web.Do(limited, req)
	if inTime := timer.Stop(); !inTime && ctx.Err() == nil {
		if err == nil {
			web.Discard(resp)
		}
		err = &web.ConnectionError{Address: req.URL.Scheme + "://" + req.URL.Host, Err: fmt.Errorf("it was silent for %v", answerTimeout)}
	}
	if err != nil {
		cancel()
		return nil, err
	}
	resp.Body = cancelOnClose{resp.Body, cancel}
	return resp, nil
}

// cancelOnClose keeps a request's context alive for as long as its reply is read.
type cancelOnClose struct {
	io.ReadCloser
	cancel context.CancelFunc
}

func (c cancelOnClose) Close() error {
	defer c.cancel()
	return c.ReadCloser.Close()
}

// isNotReady reports whether err comes from a NameNode that is a standby or is
// still starting. A standby that is shown a token wraps its refusal.
func isNotReady(err error) bool {
	var refusal *web.StatusError
	return hasClass(err, "StandbyException", "ObserverRetryOnActiveException", "RetriableException") ||
		errors.As(err, &refusal) && hasClass(err, "SecurityException", "InvalidToken") && phrase.WrappedStandby.In(refusal.Message)
}
