// Package web calls the web services of Hadoop's daemons: WebHDFS, the
// NodeManager's logs and the ResourceManager's REST API.
//
// It says who is calling (a user name, a delegation token or SPNEGO), and keeps
// query strings, which carry tokens, out of every error and log line.
package web

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"maps"
	"net/http"
	"net/url"
	"sync"
	"sync/atomic"

	"github.com/yarnkit/yarnkit/auth"
	"github.com/yarnkit/yarnkit/internal/caller"
	"github.com/yarnkit/yarnkit/internal/kerberos"
	"github.com/yarnkit/yarnkit/internal/pace"
	"github.com/yarnkit/yarnkit/internal/web/trust"
	"github.com/yarnkit/yarnkit/yarnconf"
)

// Client is safe for concurrent use.
type Client struct {
	conf      *yarnconf.Config
	creds     *auth.Credentials
	logger    *slog.Logger
	transport *http.Transport
	// negotiating holds the addresses that have asked for SPNEGO, so that only
	// the first request to each takes two round trips.
	negotiating sync.Map
	// privacySetting is nil until [Client.ExpectPrivacy] is called.
	privacySetting atomic.Pointer[string]
}

// New returns a client. It does no network I/O.
func New(conf *yarnconf.Config, options caller.Options) (*Client, error) {
	options, err := options.Complete(conf)
	if err != nil {
		return nil, err
	}
	policy, err := trust.New(conf, options.Logger)
	if err != nil {
		return nil, err
	}
	return &Client{conf: conf, creds: options.Credentials, logger: options.Logger, transport: newTransport(policy, options.Dial)}, nil
}

// Credentials returns the identity that the client calls with.
func (c *Client) Credentials() *auth.Credentials { return c.creds }

// Logger returns the client's logger, which is never nil.
func (c *Client) Logger() *slog.Logger { return c.logger }

// Close closes the connections that are not in use.
func (c *Client) Close() { c.transport.CloseIdleConnections() }

// Request is one call.
type Request struct {
	Method string  // GET if empty
	URL    url.URL // without a query
	Query  url.Values
	// Delegation is a delegation token in its URL form. If set, it takes the
	// place of the client's identity.
	Delegation string
	// DelegationInHeader keeps the token out of the URL, for a service that can take it so.
	DelegationInHeader bool
	// JSON, if not nil, is the body.
	JSON []byte
	// KerberosOnly leaves the user name out on a secured cluster, for services
	// that take it from the ticket and would object to a second opinion.
	KerberosOnly bool
}

// Do sends the request. It returns replies of status 2xx and 3xx, whose body the
// caller must close, and a [*StatusError] for any other. It follows no redirect.
func (c *Client) Do(ctx context.Context, r Request) (*http.Response, error) {
	target := r.URL
	target.RawQuery = c.query(r).Encode()
	_, negotiate := c.negotiating.Load(target.Host)
	negotiate = negotiate && r.Delegation == ""
	for {
		req, err := r.to(ctx, &target)
		if err != nil {
			return nil, err
		}
		if negotiate {
			if err := c.authorize(req); err != nil {
				return nil, err
			}
		}
		resp, err := c.send(req)
		var refusal *StatusError
		if negotiate || r.Delegation != "" || !errors.As(err, &refusal) || !refusal.wantsKerberos {
			return resp, err
		}
		c.negotiating.Store(target.Host, struct{}{})
		negotiate = true
	}
}

func (r Request) to(ctx context.Context, target *url.URL) (*http.Request, error) {
	req, err := newRequest(ctx, r.Method, target, nil)
	if err != nil {
		return nil, err
	}
	if r.JSON != nil {
		req.GetBody = func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(r.JSON)), nil }
		req.Body, req.ContentLength = io.NopCloser(bytes.NewReader(r.JSON)), int64(len(r.JSON))
		req.Header.Set("Content-Type", "application/json")
	}
	if r.Delegation != "" && r.DelegationInHeader {
		req.Header.Set("X-Hadoop-Delegation-Token", r.Delegation)
	}
	return req, nil
}

// authorize proves the Kerberos login by SPNEGO. A proof is good for one request.
func (c *Client) authorize(req *http.Request) error {
	login := kerberos.LoginOf(c.creds)
	if login == nil {
		return fmt.Errorf("%s asks for a Kerberos login, and there is none: "+
			"run kinit, and set hadoop.security.authentication to kerberos", req.URL.Host)
	}
	header, err := login.Negotiate(req.Context(), req.URL.Hostname())
	if err != nil {
		return fmt.Errorf("%s asks for a Kerberos login: %w", req.URL.Host, err)
	}
	req.Header.Set("Authorization", header)
	return nil
}

func (c *Client) query(r Request) url.Values {
	query := url.Values{}
	maps.Copy(query, r.Query)
	if r.Delegation != "" {
		if !r.DelegationInHeader {
			query.Set(delegationParameter, r.Delegation)
		}
		return query
	}
	login := cmp.Or(c.creds.RealUser(), c.creds.User())
	if !r.KerberosOnly || !kerberos.Enabled(c.conf) {
		query.Set("user.name", login)
	}
	if login != c.creds.User() {
		query.Set("doas", c.creds.User())
	}
	return query
}

// Follow closes a redirect and repeats its request, with body, at the place that
// it names. The daemon has put the caller's identity into that URL.
func (c *Client) Follow(ctx context.Context, redirect *http.Response, body io.Reader) (*http.Response, error) {
	Discard(redirect)
	from := redirect.Request
	target, err := redirect.Location()
	if err != nil {
		// The parser's error would quote the URL and its token.
		return nil, fmt.Errorf("%s answered %q where a redirect was due", from.URL.Host, redirect.Status)
	}
	if from.URL.Scheme == "https" && target.Scheme != "https" {
		return nil, fmt.Errorf("%s redirects from HTTPS to plain HTTP on %s, which would expose the data", from.URL.Host, target.Host)
	}
	req, err := newRequest(ctx, from.Method, target, body)
	if err != nil {
		return nil, err
	}
	if from.Header.Get("Authorization") != "" && target.Host == from.URL.Host {
		// A gateway such as HttpFS redirects to itself, and asks again.
		if err := c.authorize(req); err != nil {
			return nil, err
		}
	}
	return c.send(req)
}

func newRequest(ctx context.Context, method string, target *url.URL, body io.Reader) (*http.Request, error) {
	if body != nil {
		body = io.NopCloser(body) // The caller's reader is not ours to close.
	}
	req, err := http.NewRequestWithContext(ctx, method, target.String(), body)
	if err != nil {
		return nil, fmt.Errorf("%q is not a web address", target.Host)
	}
	req.Header.Set("Accept", "application/json, */*;q=0.5")
	// Daemons with their cross-site request filter on refuse writes without it.
	req.Header.Set("X-XSRF-HEADER", "yarnkit")
	if body != nil {
		req.Header.Set("Content-Type", "application/octet-stream")
	}
	return req, nil
}

// send goes straight to the transport, because http.Client puts the whole URL
// into its errors.
func (c *Client) send(req *http.Request) (*http.Response, error) {
	if req.URL.Scheme == "http" {
		c.warnOfPlainHTTP(req.Context(), req.URL.Host)
	}
	address := req.URL.Scheme + "://" + req.URL.Host
	resp, err := c.transport.RoundTrip(req)
	if err != nil {
		switch {
		case req.Context().Err() != nil:
			return nil, pace.ContextError(req.Context())
		case errors.As(err, new(trust.Error)):
			return nil, fmt.Errorf("%s: %w", req.URL.Host, err)
		}
		return nil, &ConnectionError{Address: address, Err: err}
	}
	if resp.StatusCode >= http.StatusBadRequest {
		return nil, newStatusError(resp)
	}
	resp.Body = replyBody{resp.Body, req.Context(), address}
	return resp, nil
}
