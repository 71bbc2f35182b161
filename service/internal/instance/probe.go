package instance

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"strconv"
	"strings"

	"github.com/yarnkit/yarnkit/service/internal/plan"
)

const maxBody, maxRedirects = 64 << 10, 10

// A probe makes one kind of check.
type probe struct {
	plan.Check
	// ownPort is the port that it tries, if that is on this node.
	ownPort uint32
	try     func(context.Context) error
}

// newProbe returns nil for no check. fill replaces the placeholders in a path or a URL.
func newProbe(check *plan.Check, n node, ports map[string]uint32, fill func(string) string) (*probe, error) {
	if check == nil {
		return nil, nil
	}
	p := &probe{Check: *check}
	p.MinStatus, p.MaxStatus = cmp.Or(p.MinStatus, 200), cmp.Or(p.MaxStatus, 299)
	if port, named := ports[p.Port]; named {
		p.Port = strconv.Itoa(int(port))
	}
	// The texts are left out of the errors, since they may hold a password.
	target, err := url.Parse(cmp.Or(fill(p.URL), "http://"+net.JoinHostPort(n.name, p.Port)+"/"+strings.TrimPrefix(fill(p.Path), "/")))
	switch {
	case err != nil || target.Hostname() == "" || target.Scheme != "http" && target.Scheme != "https":
		return nil, errors.New("its port, path or URL is not valid")
	case p.Timeout <= 0 || p.Interval <= 0:
		return nil, errors.New("its timeout and its interval must be positive")
	}
	own := n.is(target.Hostname())
	if own {
		port, err := net.LookupPort("tcp", cmp.Or(target.Port(), target.Scheme))
		if err != nil {
			return nil, err
		}
		p.ownPort = uint32(port)
	}
	if p.Path == "" && p.URL == "" {
		p.try = func(ctx context.Context) error { return connect(ctx, n, target.Host) }
		return p, nil
	}
	client := &http.Client{CheckRedirect: p.checkRedirect, Transport: &http.Transport{
		DialContext: n.dial, DisableKeepAlives: true,
		// A connection that never leaves the node has no need of a certificate that the node trusts.
		TLSClientConfig: &tls.Config{InsecureSkipVerify: own},
	}}
	p.try = func(ctx context.Context) error { return p.get(ctx, client, target.String()) }
	return p, nil
}

// check tries once. The same trouble gives the same words each time, so that it is reported once.
func (p *probe) check(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, p.Timeout)
	defer cancel()
	err := p.try(ctx)
	if timeout, ok := errors.AsType[net.Error](err); err != nil && (ctx.Err() != nil || ok && timeout.Timeout()) {
		return fmt.Errorf("no answer within %v", p.Timeout)
	}
	if request, ok := errors.AsType[*url.Error](err); ok {
		err = request.Err
	}
	if op, ok := errors.AsType[*net.OpError](err); ok && op.Addr != nil {
		return fmt.Errorf("%v: %w", op.Addr, op.Err)
	}
	return err
}

func connect(ctx context.Context, n node, address string) error {
	conn, err := n.dial(ctx, "tcp", address)
	if err != nil {
		return err
	}
	return conn.Close()
}

func (p *probe) get(ctx context.Context, client *http.Client, target string) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, target, nil)
	if err != nil {
		return err
	}
	response, err := client.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if !p.accepts(response.StatusCode) {
		return fmt.Errorf("HTTP status %d", response.StatusCode)
	}
	_, err = io.Copy(io.Discard, io.LimitReader(response.Body, maxBody))
	return err
}

func (p *probe) accepts(status int) bool { return p.MinStatus <= status && status <= p.MaxStatus }

// checkRedirect follows a redirect only if it is no success in itself, and stays on the host.
func (p *probe) checkRedirect(next *http.Request, before []*http.Request) error {
	if p.accepts(next.Response.StatusCode) || len(before) > maxRedirects || !strings.EqualFold(next.URL.Hostname(), before[0].URL.Hostname()) {
		return http.ErrUseLastResponse
	}
	return nil
}
