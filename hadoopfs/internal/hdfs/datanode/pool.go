package datanode

import (
	"slices"
	"sync"
	"time"
)

const (
	// maxIdleTime is a little less than the 4 s after which a DataNode hangs up.
	maxIdleTime = 3 * time.Second
	maxIdle     = 16
)

// A pool keeps the connections of finished reads. A new one costs the DataNode a
// thread and perhaps a login, which is more than a small read does.
type pool struct {
	mu     sync.Mutex
	idle   []*idleConn
	closed bool
}

type idleConn struct {
	*conn
	address string
	expiry  *time.Timer
}

func (p *pool) put(address string, c *conn) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.closed || len(p.idle) >= maxIdle || len(c.buffer) > 2*readAhead {
		c.close()
		return
	}
	entry := &idleConn{conn: c, address: address}
	entry.expiry = time.AfterFunc(maxIdleTime, func() {
		if expired := p.remove(func(e *idleConn) bool { return e == entry }); expired != nil {
			expired.close()
		}
	})
	p.idle = append(p.idle, entry)
}

// take returns a connection to address, or nil.
func (p *pool) take(address string) *conn {
	return p.remove(func(e *idleConn) bool { return e.address == address })
}

func (p *pool) remove(match func(*idleConn) bool) *conn {
	p.mu.Lock()
	defer p.mu.Unlock()
	i := slices.IndexFunc(p.idle, match)
	if i < 0 {
		return nil
	}
	entry := p.idle[i]
	entry.expiry.Stop()
	p.idle = slices.Delete(p.idle, i, i+1)
	return entry.conn
}

func (p *pool) close() {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, entry := range p.idle {
		entry.expiry.Stop()
		entry.close()
	}
	p.idle, p.closed = nil, true
}
