package embedded

import (
	"context"
	"fmt"
	"net"
	"net/netip"
	"os"
	"strconv"
	"syscall"
)

// A server speaks one protocol on the connections that it is handed.
type server interface {
	ServeConn(conn net.Conn)
	Disconnect()
	Close()
}

// An endpoint is one port of a daemon.
type endpoint struct {
	host      string
	port      int
	listener  net.Listener // nil in memory
	node      *node        // nil for a ResourceManager
	newServer func(*endpoint) server

	up     bool
	server server // made at the first connection, and anew after each restart
}

func (e *endpoint) address() string { return net.JoinHostPort(e.host, strconv.Itoa(e.port)) }

// nodeHost gives each node a host of its own where the machine allows it.
func (c *Cluster) nodeHost(index int) string {
	switch n := index + 2; {
	case c.config.InMemory:
		return fmt.Sprintf("node%d", index+1)
	case c.config.SharedHost:
		return "127.0.0.1"
	default:
		return netip.AddrFrom4([4]byte{127, byte(n >> 16), byte(n >> 8), byte(n)}).String()
	}
}

// open enters an endpoint, which is down at first. On a real network the system
// chooses the port, and it stays bound through outages so that nobody takes it.
func (c *Cluster) open(e *endpoint) error {
	if !c.config.InMemory {
		listener, err := net.Listen("tcp", net.JoinHostPort(e.host, "0"))
		if err != nil {
			return err
		}
		e.listener, e.port = listener, listener.Addr().(*net.TCPAddr).Port
		c.work.Go(func() { c.accept(e) })
	}
	c.endpoints[e.address()] = e
	return nil
}

func (c *Cluster) accept(e *endpoint) {
	for {
		conn, err := e.listener.Accept()
		if err != nil {
			return
		}
		if !c.connect(e, conn) {
			_ = conn.(*net.TCPConn).SetLinger(0) // a reset is the nearest thing to a refusal
			_ = conn.Close()
		}
	}
}

func (c *Cluster) connect(e *endpoint, conn net.Conn) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	if !e.up || c.closed {
		return false
	}
	if e.server == nil {
		e.server = e.newServer(e)
	}
	e.server.ServeConn(conn)
	return true
}

// shut takes endpoints down and cuts their connections.
func (c *Cluster) shut(endpoints ...*endpoint) {
	for _, e := range endpoints {
		old := e.server
		e.up, e.server = false, nil
		if old != nil {
			c.work.Go(old.Close) // it waits for calls, which wait for the mutex
		}
	}
}

// Dial connects to a daemon, through a pipe if the cluster is in memory.
func (c *Cluster) Dial(ctx context.Context, network, address string) (net.Conn, error) {
	if !c.config.InMemory {
		return new(net.Dialer).DialContext(ctx, network, address)
	}
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	near, far := net.Pipe()
	if e := c.endpoints[address]; e == nil || !c.connect(e, far) {
		return nil, &net.OpError{Op: "dial", Net: network, Err: os.NewSyscallError("connect", syscall.ECONNREFUSED)}
	}
	return near, nil
}

// Disconnect cuts every open connection.
func (c *Cluster) Disconnect() {
	var servers []server
	c.mu.Lock()
	for _, e := range c.endpoints {
		if e.server != nil {
			servers = append(servers, e.server)
		}
	}
	c.mu.Unlock()
	for _, s := range servers {
		s.Disconnect()
	}
}
