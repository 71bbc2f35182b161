package workerlink

import (
	"cmp"
	"context"
	"errors"
	"net"
)

// Listen opens a free port on host, and returns the address by which other hosts reach it. An
// empty host is localhost, and a nil listen uses the network.
func Listen(ctx context.Context, listen func(ctx context.Context, network, address string) (net.Listener, error), host string) (net.Listener, string, error) {
	if listen == nil {
		listen = new(net.ListenConfig).Listen
	}
	host = cmp.Or(host, "localhost")
	listener, err := listen(ctx, "tcp", net.JoinHostPort(host, "0"))
	if err != nil {
		return nil, "", err
	}
	_, port, err := net.SplitHostPort(listener.Addr().String())
	if err != nil {
		return nil, "", errors.Join(err, listener.Close())
	}
	return listener, net.JoinHostPort(host, port), nil
}
