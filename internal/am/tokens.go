package am

import (
	"bytes"
	"sync"

	"github.com/yarnkit/yarnkit/protocol"
	"github.com/yarnkit/yarnkit/yarn"
)

// NodeTokens holds the token for each NodeManager. A ResourceManager sends one only with the
// first grant on a node and after a key roll, so none is ever evicted. The zero value is ready.
type NodeTokens struct {
	mu     sync.Mutex
	byNode map[yarn.NodeID]nodeToken
}

type nodeToken struct {
	newest yarn.Token
	// proven last started a container. A NodeManager keeps its key through any number of rolls,
	// where an unused token dies with the second.
	proven yarn.Token
}

// Store keeps the tokens of a reply.
func (t *NodeTokens) Store(tokens []*protocol.NMToken) {
	for _, m := range tokens {
		t.change(m.GetNodeId().Value(), func(slot *nodeToken) { slot.newest = m.GetToken().Value() })
	}
}

// Get returns the token to use for node, which is zero if there is none.
func (t *NodeTokens) Get(node yarn.NodeID) yarn.Token {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.byNode[node].newest
}

// Prove records that node has started a container under its newest token.
func (t *NodeTokens) Prove(node yarn.NodeID) {
	t.change(node, func(slot *nodeToken) { slot.proven = slot.newest })
}

// replace reports whether there is another token to try after node refused this one.
func (t *NodeTokens) replace(node yarn.NodeID, refused yarn.Token) (replaced bool) {
	t.change(node, func(slot *nodeToken) {
		if bytes.Equal(slot.newest.Identifier, refused.Identifier) && !slot.proven.IsZero() {
			slot.newest = slot.proven
		}
		replaced = !bytes.Equal(slot.newest.Identifier, refused.Identifier)
	})
	return replaced
}

func (t *NodeTokens) change(node yarn.NodeID, f func(*nodeToken)) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.byNode == nil {
		t.byNode = map[yarn.NodeID]nodeToken{}
	}
	slot := t.byNode[node]
	f(&slot)
	t.byNode[node] = slot
}
