package embedded

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/json"
	"time"

	"github.com/yarnkit/yarnkit/yarn"
	"github.com/yarnkit/yarnkit/yarntest/internal/embedded/scheduler"
)

// A token's password is a signature of its identifier. Only nodes read these
// two identifiers, so they are JSON where Hadoop's are protobuf.
type (
	nodeIdentity struct {
		Attempt yarn.AttemptID
		Node    yarn.NodeID
		Key     int
	}
	containerIdentity struct {
		ID      yarn.ContainerID
		Node    yarn.NodeID
		User    string
		Key     scheduler.Key
		Size    scheduler.Amounts
		Epoch   int32 // of the ResourceManager that issued the token
		Expires int64 // in Unix milliseconds
	}
)

type identity interface {
	nodeIdentity | containerIdentity
}

func issue[I identity](c *Cluster, kind, service string, id I) yarn.Token {
	identifier, err := json.Marshal(id)
	if err != nil {
		panic(err) // identities hold numbers and text only
	}
	return yarn.Token{Kind: kind, Service: service, Identifier: identifier, Password: yarn.NewSecret(c.sign(kind, identifier))}
}

func identify[I identity](identifier []byte) (id I, err error) {
	if json.Unmarshal(identifier, &id) != nil {
		return id, invalidToken.with("Can't de-serialize tokenIdentifier")
	}
	return id, nil
}

func (c *Cluster) sign(kind string, identifier []byte) []byte {
	mac := hmac.New(sha256.New, []byte(c.secret+kind))
	mac.Write(identifier)
	return mac.Sum(nil)
}

// A keyring numbers the master keys. During a roll the next key is known
// beside the current one; at other times the two are equal.
type keyring struct {
	master, nextMaster int
	node, nextNode     int
	activation         *timer
}

// restart replaces the NodeManager key, which a ResourceManager does not store.
func (k *keyring) restart() {
	k.nextNode++
	k.node = k.nextNode
}

// RollKeys announces new keys for ApplicationMaster and NodeManager tokens, and
// retires the old ones after overlap. A roll that is under way completes first.
func (c *Cluster) RollKeys(overlap time.Duration) {
	c.lock()
	defer c.unlock()
	c.activateKeys()
	c.keys.nextMaster++
	c.keys.nextNode++
	for _, n := range c.nodes {
		if c.inTouch(n) {
			n.learnKey(c.keys.nextNode)
		}
	}
	c.keys.activation = c.nowOrAfter(overlap, c.activateKeys)
}

func (c *Cluster) activateKeys() {
	c.cancel(c.keys.activation)
	c.keys.master = c.keys.nextMaster
	if c.keys.node != c.keys.nextNode {
		c.keys.node = c.keys.nextNode
		for _, app := range c.live {
			app.current().tokenSent = nil
		}
	}
}

// nodePassword admits a connection to a node, which knows its last two keys and
// the key with which the attempt last started a container.
func (c *Cluster) nodePassword(n *node, identifier []byte) ([]byte, error) {
	id, err := identify[nodeIdentity](identifier)
	if err != nil {
		return nil, err
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	startKey, hasStarted := n.startKeys[id.Attempt]
	switch {
	case id.Node != n.id:
		return nil, invalidToken.with("Given NMToken for application : %s is not valid for current node manager.expected : %s found : %s",
			id.Attempt, n.id, id.Node)
	case id.Key == n.key || id.Key == n.previousKey || id.Key == startKey:
		return c.sign(yarn.TokenNodeManager, identifier), nil
	case hasStarted: // a NodeManager signs with the key it has, so the login fails as a mismatch
		return c.sign("another key", identifier), nil
	}
	return nil, invalidToken.with("Given NMToken for application : %s seems to have been generated illegally.", id.Attempt)
}

func (n *node) learnKey(key int) {
	if key != n.key {
		n.previousKey, n.key = n.key, key
	}
}
