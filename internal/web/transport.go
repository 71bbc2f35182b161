package web

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"net"
	"net/http"
	"os"
	"time"

	"github.com/yarnkit/yarnkit/yarn"
	"github.com/yarnkit/yarnkit/yarnconf"
)

// The certificate authorities to trust in place of the system's: the path of a
// PEM file, or the PEM text itself, which is how it reaches a container.
const (
	KeyCAFile = "yarnkit.tls.ca-file"
	KeyCAPEM  = "yarnkit.tls.ca-pem"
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

func newTransport(conf *yarnconf.Config, dial yarn.Dialer) (*http.Transport, error) {
	roots, err := authorities(conf)
	if err != nil {
		return nil, err
	}
	return &http.Transport{
		DialContext: func(ctx context.Context, network, address string) (net.Conn, error) {
			ctx, cancel := context.WithTimeout(ctx, dialTimeout)
			defer cancel()
			conn, err := dial(ctx, network, address)
			if err != nil {
				return nil, err
			}
			return movingConn{conn}, nil
		},
		TLSClientConfig:     &tls.Config{RootCAs: roots, MinVersion: tls.VersionTLS12},
		DisableCompression:  true,
		IdleConnTimeout:     idleTimeout,
		MaxIdleConnsPerHost: idlePerHost,
		WriteBufferSize:     uploadBuffer,
	}, nil
}

// authorities returns the configured authorities, or nil for the system's.
func authorities(conf *yarnconf.Config) (*x509.CertPool, error) {
	key, pem := KeyCAPEM, []byte(conf.Get(KeyCAPEM))
	if len(pem) == 0 {
		path := conf.Get(KeyCAFile)
		if path == "" {
			return nil, nil
		}
		var err error
		if pem, err = os.ReadFile(path); err != nil {
			return nil, fmt.Errorf("%s: %w", KeyCAFile, err)
		}
		key = KeyCAFile
	}
	pool := x509.NewCertPool()
	if !pool.AppendCertsFromPEM(pem) {
		return nil, fmt.Errorf("%s holds no certificate in PEM form", key)
	}
	return pool, nil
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
