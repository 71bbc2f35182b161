// Package faultnet puts a faulty network between a client and its daemons, for tests.
// It works inside a testing/synctest bubble if the dialer beneath it does.
package faultnet

import (
	"bytes"
	"context"
	"errors"
	"maps"
	"net"
	"slices"
	"sync"

	"github.com/yarnkit/yarnkit/yarn"
)

var (
	errRefused = errors.New("connection refused")
	errCut     = errors.New("connection reset by peer")
)

type state int

const (
	healthy state = iota
	refusing
	silent
)

// A Network is a [yarn.Dialer] whose connections can be broken. It is safe for concurrent use.
type Network struct {
	dial yarn.Dialer

	mu             sync.Mutex
	conns          map[*conn]struct{}
	states         map[string]state // by address
	losses         []loss
	recording      bool
	sent, received bytes.Buffer
}

// A loss waits for the next call of a method.
type loss struct {
	method string
	reply  bool
}

// New returns a healthy network over dial, or over the real one if dial is nil.
func New(dial yarn.Dialer) *Network {
	if dial == nil {
		dial = new(net.Dialer).DialContext
	}
	return &Network{dial: dial, conns: map[*conn]struct{}{}, states: map[string]state{}}
}

// Dial is a [yarn.Dialer].
func (n *Network) Dial(ctx context.Context, network, address string) (net.Conn, error) {
	switch n.state(address) {
	case refusing:
		return nil, &net.OpError{Op: "dial", Net: network, Err: errRefused}
	case silent:
		<-ctx.Done()
		return nil, ctx.Err()
	}
	inner, err := n.dial(ctx, network, address)
	if err != nil {
		return nil, err
	}
	c := &conn{Conn: inner, network: n, address: address, closed: make(chan struct{})}
	n.mu.Lock()
	defer n.mu.Unlock()
	n.conns[c] = struct{}{}
	return c, nil
}

// LoseRequest cuts the connection that next carries a call of method, before the
// daemon sees it. Like LoseReply, it cannot find a call that is encrypted.
func (n *Network) LoseRequest(method string) { n.plan(loss{method, false}) }

// LoseReply lets the next call of method reach the daemon, and cuts the connection
// as soon as a reply arrives. With other calls in flight that may be one of theirs.
func (n *Network) LoseReply(method string) { n.plan(loss{method, true}) }

// PendingLosses returns how many losses still wait for their call.
func (n *Network) PendingLosses() int {
	n.mu.Lock()
	defer n.mu.Unlock()
	return len(n.losses)
}

// Cut breaks every open connection.
func (n *Network) Cut() {
	for _, c := range n.open() {
		c.Close()
	}
}

// Refuse breaks the connections to address and refuses new ones, as when a daemon has died.
func (n *Network) Refuse(address string) {
	n.set(address, refusing)
	for _, c := range n.open() {
		if c.address == address {
			c.Close()
		}
	}
}

// Everywhere stands for all addresses in [Network.BlackHole] and [Network.Heal].
const Everywhere = "*"

// BlackHole makes address silent, as when a host has lost power: dials hang, and
// its open connections stay open but carry nothing, even after Heal.
func (n *Network) BlackHole(address string) {
	n.set(address, silent)
	for _, c := range n.open() {
		if c.address == address || address == Everywhere {
			c.silent.Store(true)
		}
	}
}

// Heal lets new connections reach address again.
func (n *Network) Heal(address string) { n.set(address, healthy) }

// Record starts to keep the bytes that pass.
func (n *Network) Record() {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.recording = true
}

// Sent returns the bytes that clients have written since Record.
func (n *Network) Sent() []byte { return n.copyOf(&n.sent) }

// Received returns the bytes that clients have read since Record.
func (n *Network) Received() []byte { return n.copyOf(&n.received) }

func (n *Network) copyOf(log *bytes.Buffer) []byte {
	n.mu.Lock()
	defer n.mu.Unlock()
	return bytes.Clone(log.Bytes())
}

func (n *Network) record(log *bytes.Buffer, p []byte) {
	n.mu.Lock()
	defer n.mu.Unlock()
	if n.recording {
		log.Write(p)
	}
}

func (n *Network) plan(l loss) {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.losses = append(n.losses, l)
}

// takeLoss removes and returns the first loss whose method is called in p.
func (n *Network) takeLoss(p []byte) (loss, bool) {
	n.mu.Lock()
	defer n.mu.Unlock()
	for i, l := range n.losses {
		// In a call's header the method is field 1, and field 2 follows.
		if bytes.Contains(p, slices.Concat([]byte{0x0A, byte(len(l.method))}, []byte(l.method), []byte{0x12})) {
			n.losses = slices.Delete(n.losses, i, i+1)
			return l, true
		}
	}
	return loss{}, false
}

func (n *Network) state(address string) state {
	n.mu.Lock()
	defer n.mu.Unlock()
	return max(n.states[address], n.states[Everywhere])
}

func (n *Network) set(address string, s state) {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.states[address] = s
}

func (n *Network) open() []*conn {
	n.mu.Lock()
	defer n.mu.Unlock()
	return slices.Collect(maps.Keys(n.conns))
}
