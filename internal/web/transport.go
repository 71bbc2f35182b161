package web

import (
	"context"
	"crypto/tls"
	"net"
	"net/http"
	"time"

	"github.com/yarnkit/yarnkit/internal/web/trust"
	"github.com/yarnkit/yarnkit/yarn"
)

const (
	dialTimeout = 5 * time.Second
	// stallTimeout ends a transfer that has stopped moving, however long it is.
	stallTimeout = 2 * time.Minute
	// idleTimeout is below the 60 s after which Hadoop's web servers hang up.
	idleTimeout  = 30 * time.Second
	idlePerHost  = 8
	uploadBuffer = 64 << 10
)

// WithTimeouts returns a dialer that gives up after some seconds, and whose connections fail once they stall.
func WithTimeouts(dial yarn.Dialer) yarn.Dialer {
	return func(ctx context.Context, network, address string) (net.Conn, error) {
		ctx, cancel := context.WithTimeout(ctx, dialTimeout)
		defer cancel()
		conn, err := dial(ctx, network, address)
		if err != nil {
			return nil, err
		}
		return movingConn{conn}, nil
	}
}

func newTransport(policy *trust.Policy, dial yarn.Dialer) *http.Transport {
	dialPlain := WithTimeouts(dial)
	return &http.Transport{
		DialContext: dialPlain,
		DialTLSContext: func(ctx context.Context, network, address string) (net.Conn, error) {
			conn, err := dialPlain(ctx, network, address)
			if err != nil {
				return nil, err
			}
			host, _, _ := net.SplitHostPort(address)
			return tls.Client(conn, policy.Config(host)), nil // The transport does the handshake.
		},
		DisableCompression:  true,
		IdleConnTimeout:     idleTimeout,
		MaxIdleConnsPerHost: idlePerHost,
		WriteBufferSize:     uploadBuffer,
	}
}

// movingConn fails once no byte has moved in either direction for stallTimeout.
type movingConn struct{ net.Conn }

func (c movingConn) Read(p []byte) (int, error) {
	_ = c.SetDeadline(time.Now().Add(stallTimeout)) // On a closed connection Read reports it.
	return c.Conn.Read(p)
}

func (c movingConn) Write(p []byte) (int, error) {
	_ = c.SetDeadline(time.Now().Add(stallTimeout))
	return c.Conn.Write(p)
}
