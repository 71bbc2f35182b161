// Package trust decides which HTTPS servers to believe, from the same settings as Hadoop's own
// clients: the stores named in ssl-client.xml, and hadoop.ssl.hostname.verifier.
//
// No setting turns off the check of a server's chain of certificates.
package trust

import (
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"log/slog"
	"sync"

	"github.com/yarnkit/yarnkit/yarnconf"
)

// Policy makes the TLS settings for connections to a cluster's web ports. It is safe for concurrent use.
type Policy struct {
	conf *yarnconf.Config
	// authorities are read at the first HTTPS connection. Clusters without
	// HTTPS often have an ssl-client.xml that names stores which do not exist.
	authorities func() Authorities
}

// New returns the policy of a configuration.
func New(conf *yarnconf.Config, logger *slog.Logger) (*Policy, error) {
	own, err := ownAuthorities(conf)
	if err != nil {
		return nil, err
	}
	return &Policy{conf, sync.OnceValue(func() Authorities {
		if own.Certificates != nil {
			return own
		}
		stored := storedAuthorities(conf)
		if stored.Unusable != nil {
			logger.Warn("trusting only this machine's certificate authorities", "err", stored.Unusable)
		}
		return stored
	})}, nil
}

// Authorities returns whom the policy trusts.
func (p *Policy) Authorities() Authorities { return p.authorities() }

// Error is a connection that the policy refused. Trying again will not help.
type Error struct{ error }

func (e Error) Unwrap() error { return e.error }

// Config returns the settings for a connection to host. A handshake that they refuse fails with an [Error].
func (p *Policy) Config(host string) *tls.Config {
	return &tls.Config{
		MinVersion: tls.VersionTLS12,
		ServerName: host,
		// Go's own check cannot accept a certificate by its common name, so VerifyConnection replaces it.
		InsecureSkipVerify: true,
		VerifyConnection: func(state tls.ConnectionState) error {
			if err := p.verify(host, state.PeerCertificates); err != nil {
				return Error{&tls.CertificateVerificationError{UnverifiedCertificates: state.PeerCertificates, Err: err}}
			}
			return nil
		},
		GetClientCertificate: func(*tls.CertificateRequestInfo) (*tls.Certificate, error) {
			certificate, err := clientCertificate(p.conf)
			if err != nil {
				return nil, Error{fmt.Errorf("the server asks for a client certificate: %w", err)}
			}
			return &certificate, nil
		},
	}
}

// verify checks a server's certificates, of which crypto/tls guarantees at least one.
func (p *Policy) verify(host string, chain []*x509.Certificate) error {
	trusted := p.authorities()
	if _, err := chain[0].Verify(x509.VerifyOptions{Roots: pool(trusted.Certificates), Intermediates: pool(chain[1:])}); err != nil {
		return fmt.Errorf("%w (%s)", err, trusted.advice())
	}
	return checkName(p.conf.Get(keyVerifier), host, chain[0])
}

// pool returns nil for no certificates. As a pool of roots, nil means the machine's.
func pool(certificates []*x509.Certificate) *x509.CertPool {
	if len(certificates) == 0 {
		return nil
	}
	all := x509.NewCertPool()
	for _, certificate := range certificates {
		all.AddCert(certificate)
	}
	return all
}
