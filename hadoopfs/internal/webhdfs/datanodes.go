package webhdfs

import (
	"context"
	"maps"
	"net"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"time"

	"github.com/yarnkit/yarnkit/internal/web"
)

const (
	// maxDataNodes is how many DataNodes one transfer tries.
	maxDataNodes = 5
	// deadFor is about how long a NameNode goes on offering a DataNode that has died.
	deadFor = 10 * time.Minute
	// maxAsks bounds how often the NameNode is asked for another DataNode. It knows
	// those to leave out by IP address, and picks at random among several that share one.
	maxAsks = 30
)

// deadNodes remembers the DataNodes that did not answer, by web address.
type deadNodes struct {
	mu    sync.Mutex
	nodes map[string]deadNode
}

type deadNode struct {
	ips   []string
	since time.Time
}

func (d *deadNodes) add(address string, ips []string) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.nodes == nil {
		d.nodes = map[string]deadNode{}
	}
	d.nodes[address] = deadNode{ips, time.Now()}
}

func (d *deadNodes) current() map[string]deadNode {
	d.mu.Lock()
	defer d.mu.Unlock()
	maps.DeleteFunc(d.nodes, func(_ string, node deadNode) bool { return time.Since(node.since) > deadFor })
	return maps.Clone(d.nodes)
}

func (h *FS) markDead(ctx context.Context, target *url.URL) {
	h.web.Logger().WarnContext(ctx, "a DataNode does not answer; trying another", "address", target.Host)
	ips, _ := net.DefaultResolver.LookupHost(ctx, target.Hostname()) // Without them, asking again may still give another.
	h.dead.add(target.Host, ips)
}

// A redirect is a NameNode's answer to OPEN or CREATE, which says where the data goes.
type redirect struct {
	*http.Response
	// target is nil if a gateway has sent the data itself.
	target *url.URL
}

// toGateway reports whether the data goes through a gateway such as HttpFS, which redirects to itself.
func (r redirect) toGateway() bool {
	return r.target == nil || r.target.Host == r.Request.URL.Host || r.target.Query().Has("data")
}

// findDataNode sends op until the NameNode names a DataNode that is not known to be dead.
// If there is none, it settles for one of those, which may be back.
func (h *FS) findDataNode(ctx context.Context, op operation) (redirect, error) {
	dead := h.dead.current()
	var ips []string
	for _, node := range dead {
		ips = append(ips, node.ips...)
	}
	if len(dead) > 0 {
		avoiding := op
		avoiding.query = maps.Clone(op.query)
		if len(ips) > 0 {
			avoiding.query.Set("excludedatanodes", strings.Join(ips, ","))
		}
		for range maxAsks {
			r, err := h.askForRedirect(ctx, avoiding)
			if hasClass(err, "IOException") {
				break // No other DataNode will do.
			}
			if err != nil || r.target == nil || dead[r.target.Host].since.IsZero() {
				return r, err
			}
			web.Discard(r.Response)
		}
	}
	return h.askForRedirect(ctx, op)
}

func (h *FS) askForRedirect(ctx context.Context, op operation) (redirect, error) {
	resp, err := h.callWithOwnToken(ctx, op)
	if err != nil {
		return redirect{}, err
	}
	target, err := resp.Location()
	if err != nil {
		return redirect{Response: resp}, nil //nolint:nilerr // The caller knows whether a redirect was due.
	}
	// A NameNode escapes names twice, so the DataNode would act as another user.
	query := target.Query()
	for _, key := range []string{"user.name", "doas"} {
		sent := resp.Request.URL.Query().Get(key)
		if once, err := url.QueryUnescape(query.Get(key)); err == nil && once == sent && query.Get(key) != sent {
			query.Set(key, sent)
			target.RawQuery = query.Encode()
			resp.Header.Set("Location", target.String())
		}
	}
	return redirect{resp, target}, nil
}
