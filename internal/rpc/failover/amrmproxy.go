package failover

import (
	"context"
	"errors"
	"fmt"
	"net"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"google.golang.org/grpc"

	"github.com/yarnkit/yarnkit/internal/caller"
	"github.com/yarnkit/yarnkit/internal/rpc"
	"github.com/yarnkit/yarnkit/yarn"
	"github.com/yarnkit/yarnkit/yarnconf"
)

const (
	proxyAddressKey  = "yarn.nodemanager.amrmproxy.address"
	defaultProxyPort = "8049"
)

// proxyKeys each make a NodeManager run its AMRMProxy.
var proxyKeys = []string{"yarn.nodemanager.amrmproxy.enabled", "yarn.nodemanager.distributed-scheduling.enabled"}

// A Route carries an ApplicationMaster's calls to the daemon that issued its token.
//
// A node with an AMRMProxy swaps the token for its own, which the ResourceManager refuses. In a
// federation it does so only for applications that came through a Router, and the token does not
// say whose it is. So the first call tries each daemon, and the one that accepts gets all calls.
type Route struct {
	candidates []*Channel
	chosen     atomic.Pointer[Channel]
}

var _ grpc.ClientConnInterface = (*Route)(nil)

// SchedulerRoute returns the route of an ApplicationMaster whose container is on the host node.
// One that has no container gives "". It calls token at each dial.
func SchedulerRoute(conf *yarnconf.Config, node string, token func() yarn.Token, options caller.Options) (*Route, error) {
	direct, err := Scheduler(conf, token, options)
	if err != nil {
		return nil, err
	}
	r := new(Route)
	enabled := slices.IndexFunc(proxyKeys, func(key string) bool { return conf.Bool(key, false) })
	if node == "" || enabled < 0 {
		r.add(direct)
		r.chosen.Store(direct)
		return r, nil
	}

	proxy := *direct.target
	proxy.daemon, proxy.origin, proxy.addresses = "AMRMProxy", proxyAddressKey, []string{proxyAddress(conf, node)}
	r.add(newChannel(&proxy, options))
	r.add(direct)
	// A federation's clients often name the proxy as their scheduler, and their settings override
	// the node's. The node's own files, which turned the proxy on, still name the ResourceManager.
	if file := conf.Source(proxyKeys[enabled]); filepath.Ext(file) == ".xml" {
		if own, err := yarnconf.LoadDir(filepath.Dir(file)); err == nil {
			if channel, err := Scheduler(own, token, options); err == nil {
				r.add(channel)
			}
		}
	}
	return r, nil
}

func (r *Route) add(c *Channel) {
	if !slices.ContainsFunc(r.candidates, func(known *Channel) bool { return slices.Equal(known.addresses, c.addresses) }) {
		r.candidates = append(r.candidates, c)
	}
}

// proxyAddress turns the address on which the proxy listens into one to dial.
func proxyAddress(conf *yarnconf.Config, node string) string {
	text := strings.TrimSpace(conf.Get(proxyAddressKey))
	host, port, err := net.SplitHostPort(text)
	if err != nil {
		host, port = text, defaultProxyPort
	}
	if host == "" || net.ParseIP(host).IsUnspecified() {
		host = node
	}
	return net.JoinHostPort(host, port)
}

// Invoke makes a call for a generated stub.
func (r *Route) Invoke(ctx context.Context, fullMethod string, request, reply any, options ...grpc.CallOption) error {
	if r.chosen.Load() == nil {
		_, method := rpc.SplitMethod(fullMethod)
		if err := r.choose(ctx, method); err != nil {
			return err
		}
	}
	return r.chosen.Load().Invoke(ctx, fullMethod, request, reply, options...)
}

// choose logs in at each candidate, the likeliest first. A refusal by one is no verdict while
// another is out of reach, since that one may be the issuer and restarting.
func (r *Route) choose(ctx context.Context, method string) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	var logins sync.WaitGroup
	errs := make([]error, len(r.candidates))
	for i, c := range r.candidates {
		done := make(chan struct{})
		logins.Go(func() {
			defer close(done)
			if err := c.logIn(ctx, method); err != nil {
				errs[i] = fmt.Errorf("the %s: %w", c.name(), err)
			} else if r.chosen.CompareAndSwap(nil, c) {
				cancel()
			}
		})
		select {
		case <-done:
		case <-time.After(headStart):
		}
		if r.chosen.Load() != nil {
			break
		}
	}
	logins.Wait()

	chosen := r.chosen.Load()
	if chosen == nil {
		return errors.Join(errs...)
	}
	for _, c := range r.candidates {
		if c != chosen {
			_ = c.Close() // It returns nil.
		}
	}
	return nil
}

// logIn connects with the retries that a call of method would have.
func (c *Channel) logIn(ctx context.Context, method string) error {
	k := call{method: method}
	for {
		l, err := c.connect(ctx)
		if err == nil {
			return nil
		}
		k.tries, k.address = k.tries+1, c.addressOf(l, err)
		if err = c.prepareRetry(ctx, &k, err); err != nil {
			return err
		}
	}
}

// NewStream returns an error, as Hadoop RPC has no streams.
func (r *Route) NewStream(context.Context, *grpc.StreamDesc, string, ...grpc.CallOption) (grpc.ClientStream, error) {
	return nil, rpc.ErrNoStreams
}

// Close is [Channel.Close].
func (r *Route) Close() (err error) {
	for _, c := range r.candidates {
		err = errors.Join(err, c.Close())
	}
	return err
}
