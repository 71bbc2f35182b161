package am

import (
	"container/list"
	"context"
	"errors"
	"fmt"
	"sync"

	"google.golang.org/grpc"

	"github.com/yarnkit/yarnkit/internal/caller"
	"github.com/yarnkit/yarnkit/internal/rpc/failover"
	"github.com/yarnkit/yarnkit/protocol"
	"github.com/yarnkit/yarnkit/yarn"
	"github.com/yarnkit/yarnkit/yarnconf"
)

// maxIdle bounds the connections that are kept with no call on them, whatever the cluster's size.
const maxIdle = 128

// Nodes is a pool of connections to NodeManagers.
type Nodes struct {
	conf    *yarnconf.Config
	options caller.Options
	tokens  *NodeTokens

	mu     sync.Mutex
	open   map[yarn.NodeID]*pooled // nil once closed
	unused list.List               // of *pooled, least recently used first
}

type pooled struct {
	node    yarn.NodeID
	channel *failover.Channel
	calls   int
	unused  *list.Element
}

// NewNodes returns an empty pool.
func NewNodes(conf *yarnconf.Config, options caller.Options, tokens *NodeTokens) *Nodes {
	return &Nodes{conf: conf, options: options, tokens: tokens, open: map[yarn.NodeID]*pooled{}}
}

// Stub returns a stub that borrows a connection to node for each call.
func (n *Nodes) Stub(node yarn.NodeID) protocol.ContainerManagementProtocolClient {
	return protocol.NewContainerManagementProtocolClient(nodeConn{pool: n, node: node})
}

// Close ends all calls and connections.
func (n *Nodes) Close() error {
	n.mu.Lock()
	open := n.open
	n.open = nil
	n.mu.Unlock()
	var errs []error
	for _, p := range open {
		errs = append(errs, p.channel.Close())
	}
	return errors.Join(errs...)
}

func (n *Nodes) borrow(node yarn.NodeID) (*pooled, error) {
	n.mu.Lock()
	defer n.mu.Unlock()
	if n.open == nil {
		return nil, failover.ErrClosed
	}
	p := n.open[node]
	if p == nil {
		channel, err := failover.NodeManager(n.conf, node, func() yarn.Token { return n.tokens.Get(node) }, n.options)
		if err != nil {
			return nil, err
		}
		p = &pooled{node: node, channel: channel}
		n.open[node] = p
	} else if p.calls == 0 {
		n.unused.Remove(p.unused)
	}
	p.calls++
	return p, nil
}

func (n *Nodes) giveBack(p *pooled) {
	n.mu.Lock()
	if p.calls--; p.calls == 0 {
		p.unused = n.unused.PushBack(p)
	}
	var evicted *pooled
	if n.unused.Len() > maxIdle {
		evicted = n.unused.Remove(n.unused.Front()).(*pooled)
		delete(n.open, evicted.node)
	}
	n.mu.Unlock()
	if evicted != nil {
		_ = evicted.channel.Close() // nothing was in flight, so nothing can be lost
	}
}

type nodeConn struct {
	pool *Nodes
	node yarn.NodeID
}

func (c nodeConn) Invoke(ctx context.Context, method string, args, reply any, options ...grpc.CallOption) error {
	token := c.pool.tokens.Get(c.node)
	if token.IsZero() {
		return fmt.Errorf("%w: this attempt has had no container on %v", yarn.ErrContainerNotFound, c.node)
	}
	p, err := c.pool.borrow(c.node)
	if err != nil {
		return err
	}
	defer c.pool.giveBack(p)
	err = p.channel.Invoke(ctx, method, args, reply, options...)
	// A refused login has applied nothing, so every call may be sent again.
	if errors.Is(err, yarn.ErrInvalidToken) && c.pool.tokens.replace(c.node, token) {
		err = p.channel.Invoke(ctx, method, args, reply, options...)
	}
	return err
}

func (nodeConn) NewStream(context.Context, *grpc.StreamDesc, string, ...grpc.CallOption) (grpc.ClientStream, error) {
	return nil, errors.ErrUnsupported
}
