package workerlink

import (
	"context"
	"net"
	"os"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// fakeListener has an address and no socket.
type fakeListener struct {
	net.Listener
	ip     net.IP
	closed bool
}

func (l *fakeListener) Addr() net.Addr { return &net.TCPAddr{IP: l.ip, Port: 7} }
func (l *fakeListener) Close() error   { l.closed = true; return nil }

func TestListenOpensThePortWhereOtherHostsWillDial(t *testing.T) {
	for _, c := range []struct{ host, resolved, listensOn string }{
		{"node1", "192.0.2.1", "192.0.2.1"},
		{"node1", "127.0.1.1", "0.0.0.0"},
		{"node1.example.com", "::1", "0.0.0.0"},
		{"behind-nat", "", "0.0.0.0"},
		{"localhost", "127.0.0.1", "127.0.0.1"},
		{"LOCALHOST.localdomain", "127.0.0.1", "127.0.0.1"},
		{"127.0.0.2", "127.0.0.2", "127.0.0.2"},
	} {
		first := &fakeListener{ip: net.ParseIP(c.resolved)}
		listener, address, err := Listen(t.Context(), func(_ context.Context, _, address string) (net.Listener, error) {
			switch {
			case address == ":0":
				return &fakeListener{ip: net.IPv4zero}, nil
			case first.ip == nil:
				return nil, os.NewSyscallError("bind", syscall.EADDRNOTAVAIL)
			}
			return first, nil
		}, c.host)
		require.NoError(t, err, c)
		assert.Equal(t, c.host+":7", address)
		assert.Equal(t, c.listensOn+":7", listener.Addr().String(), c)
		assert.Equal(t, first.ip.IsLoopback() && c.listensOn != c.resolved, first.closed, c)
	}
}
