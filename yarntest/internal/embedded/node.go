package embedded

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/yarnkit/yarnkit/internal/rpc"
	"github.com/yarnkit/yarnkit/protocol"
	"github.com/yarnkit/yarnkit/yarn"
	"github.com/yarnkit/yarnkit/yarntest/internal/embedded/scheduler"
)

// A node is a NodeManager.
type node struct {
	scheduler.Node
	id       yarn.NodeID
	rpc, web *endpoint

	down     bool
	lost     bool // down for good
	comeback *timer
	epoch    int32 // of the ResourceManager that it last registered with

	key, previousKey int
	startKeys        map[yarn.AttemptID]int

	// launches holds what runs, and what has ended unacknowledged.
	launches map[yarn.ContainerID]*launch
}

type nodeService struct {
	protocol.UnimplementedContainerManagementProtocolServer
	*Cluster
	node *node
}

func (c *Cluster) addNode(index int, config NodeConfig) error {
	host := c.nodeHost(index)
	n := &node{
		Node: scheduler.Node{
			Index: index, Host: host, Rack: config.Rack, Partition: config.Partition, Capacity: c.types.amounts(config.Resource),
		},
		startKeys: map[yarn.AttemptID]int{},
		launches:  map[yarn.ContainerID]*launch{},
	}
	n.rpc = &endpoint{host: host, port: 8041, node: n, newServer: c.newNodeServer, up: true}
	n.web = &endpoint{host: host, port: 8042, node: n, newServer: c.newNodeWeb, up: true}
	if err := errors.Join(c.open(n.rpc), c.open(n.web)); err != nil {
		return err
	}
	n.id = yarn.NodeID{Host: host, Port: n.rpc.port}
	c.nodes, c.nodesByID[n.id] = append(c.nodes, n), n
	c.scheduler.Add(&n.Node)
	return nil
}

func (c *Cluster) newNodeServer(e *endpoint) server {
	s := c.newRPCServer(e, rpc.ServerOptions{
		Password: func(identifier []byte) ([]byte, error) { return c.nodePassword(e.node, identifier) },
	})
	protocol.RegisterContainerManagementProtocolServer(s, nodeService{Cluster: c, node: e.node})
	return s
}

// Nodes lists the nodes in the order of the configuration.
func (c *Cluster) Nodes() []yarn.NodeID {
	ids := make([]yarn.NodeID, len(c.nodes))
	for i, n := range c.nodes {
		ids[i] = n.id
	}
	return ids
}

func (c *Cluster) stopNode(id yarn.NodeID) (*node, error) {
	n := c.nodesByID[id]
	if n == nil || n.lost {
		return nil, fmt.Errorf("there is no live node %s", id)
	}
	n.down = true
	c.cancel(n.comeback)
	c.shut(n.rpc, n.web)
	return n, nil
}

// RestartNode takes a NodeManager down for a time. Its containers run on, and
// the ResourceManager goes on granting there.
func (c *Cluster) RestartNode(id yarn.NodeID, down time.Duration) error {
	c.lock()
	defer c.unlock()
	n, err := c.stopNode(id)
	if err != nil {
		return err
	}
	n.comeback = c.nowOrAfter(down, func() {
		n.down, n.rpc.up, n.web.up = false, true, true
		c.resync(n)
	})
	return nil
}

// LoseNode kills a node and its containers. The ResourceManager notices at
// once, unless it has restarted and never heard from that node.
func (c *Cluster) LoseNode(id yarn.NodeID) error {
	c.lock()
	defer c.unlock()
	n, err := c.stopNode(id)
	if err != nil {
		return err
	}
	n.lost = true
	for _, l := range n.launches {
		l.kill(exitAborted, releasedOnLostNode)
	}
	c.updateMaximum()
	if !n.Active() {
		return nil
	}
	c.scheduler.SetActive(&n.Node, false)
	for _, app := range slices.Clone(c.live) {
		app.nodes = append(app.nodes, n)
		for _, a := range app.held() {
			if a.node == n {
				c.takeBack(a, exitAborted, releasedOnLostNode)
			}
		}
	}
	return nil
}
