package yarntest

import (
	"context"
	"net"
	"strconv"
	"sync"
	"syscall"

	"google.golang.org/grpc/test/bufconn"
)

// Dial is a [yarn.Dialer] that reaches the daemons and whatever uses
// [Cluster.Listen]. It is the only way to a cluster in memory, and an ordinary
// TCP dialer otherwise.
func (c *Cluster) Dial(ctx context.Context, network, address string) (net.Conn, error) {
	if l, found := c.listeners.Load(address); found {
		return l.(*memoryListener).DialContext(ctx)
	}
	return c.daemons.Dial(ctx, network, address)
}

// Listen is for an application's own servers. In memory the host may be any
// name, port 0 picks a free one, and [Cluster.Dial] reaches the listener at
// exactly its Addr. Otherwise it is an ordinary listener. The caller closes it.
func (c *Cluster) Listen(ctx context.Context, network, address string) (net.Listener, error) {
	if c.dir != "" {
		return new(net.ListenConfig).Listen(ctx, network, address)
	}
	host, port, err := net.SplitHostPort(address)
	if err != nil {
		return nil, &net.OpError{Op: "listen", Net: network, Err: err}
	}
	const firstPort, bufferSize = 32768, 64 << 10
	l := &memoryListener{Listener: bufconn.Listen(bufferSize), address: memoryAddress(address), all: &c.listeners}
	if port == "0" || port == "" {
		l.address = memoryAddress(net.JoinHostPort(host, strconv.Itoa(firstPort+int(c.ports.Add(1)))))
	}
	if _, taken := c.listeners.LoadOrStore(string(l.address), l); taken {
		return nil, &net.OpError{Op: "listen", Net: network, Addr: l.address, Err: syscall.EADDRINUSE}
	}
	return l, nil
}

// A memoryListener's connections are buffered, as protocols whose two ends both speak first need.
type memoryListener struct {
	*bufconn.Listener
	address memoryAddress
	all     *sync.Map
}

func (l *memoryListener) Addr() net.Addr { return l.address }

func (l *memoryListener) Close() error {
	l.all.CompareAndDelete(string(l.address), l)
	return l.Listener.Close()
}

type memoryAddress string

func (memoryAddress) Network() string  { return "tcp" }
func (a memoryAddress) String() string { return string(a) }
