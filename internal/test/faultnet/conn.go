package faultnet

import (
	"net"
	"sync/atomic"
)

type conn struct {
	net.Conn
	network *Network
	address string
	closed  chan struct{}

	silent    atomic.Bool
	loseReply atomic.Bool
}

func (c *conn) Write(p []byte) (int, error) {
	if c.silent.Load() {
		return len(p), nil
	}
	if l, ok := c.network.takeLoss(p); ok {
		if !l.reply {
			c.Close()
			return 0, errCut
		}
		c.loseReply.Store(true)
	}
	c.network.record(&c.network.sent, p)
	return c.Conn.Write(p)
}

func (c *conn) Read(p []byte) (int, error) {
	for {
		n, err := c.Conn.Read(p)
		switch {
		case c.silent.Load() && err == nil:
			continue
		case c.silent.Load():
			<-c.closed // not even the peer's hanging up gets through
			return 0, err
		case c.loseReply.Load():
			c.Close()
			return 0, errCut
		}
		c.network.record(&c.network.received, p[:n])
		return n, err
	}
}

func (c *conn) Close() error {
	c.network.mu.Lock()
	if _, open := c.network.conns[c]; open {
		delete(c.network.conns, c)
		close(c.closed)
	}
	c.network.mu.Unlock()
	return c.Conn.Close()
}
