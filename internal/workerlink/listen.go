package workerlink

import (
	"cmp"
	"context"
	"errors"
	"net"
	"net/netip"
	"slices"
	"strings"
	"syscall"
)

// Listen opens a free port on host, and returns the address by which other hosts reach it. An
// empty host is localhost, and a nil listen uses the network.
//
// A node's name may mean another address to the node than to its peers: Debian maps it to
// 127.0.1.1, and behind NAT it is an address that the node lacks. Then the port is opened on all
// of the node's addresses.
func Listen(ctx context.Context, listen func(ctx context.Context, network, address string) (net.Listener, error), host string) (net.Listener, string, error) {
	if listen == nil {
		listen = new(net.ListenConfig).Listen
	}
	host = cmp.Or(host, "localhost")
	listener, err := listen(ctx, "tcp", net.JoinHostPort(host, "0"))
	if !meansLoopback(host) && (errors.Is(err, syscall.EADDRNOTAVAIL) || err == nil && onLoopback(listener)) {
		if err == nil {
			_ = listener.Close() // Nobody knows of it yet.
		}
		listener, err = listen(ctx, "tcp", ":0")
	}
	if err != nil {
		return nil, "", err
	}
	_, port, err := net.SplitHostPort(listener.Addr().String())
	if err != nil {
		return nil, "", errors.Join(err, listener.Close())
	}
	return listener, net.JoinHostPort(host, port), nil
}

// meansLoopback reports whether host is loopback to every machine, as it is in a cluster of one.
func meansLoopback(host string) bool {
	if ip, err := netip.ParseAddr(host); err == nil {
		return ip.IsLoopback()
	}
	return slices.Contains(strings.Split(strings.ToLower(host), "."), "localhost")
}

func onLoopback(listener net.Listener) bool {
	address, ok := listener.Addr().(*net.TCPAddr)
	return ok && address.IP.IsLoopback()
}
