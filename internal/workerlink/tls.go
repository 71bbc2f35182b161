package workerlink

import (
	"crypto/ed25519"
	"crypto/hkdf"
	"crypto/rand"
	"crypto/sha256"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"errors"
	"math/big"
	"time"

	"github.com/yarnkit/yarnkit/auth"
	"github.com/yarnkit/yarnkit/internal/format/manifest"
)

// The names in the two certificates. They are never looked up.
const masterName, workerName = "master.yarnkit.invalid", "worker.yarnkit.invalid"

var errNoSecret = errors.New("the credentials hold no application secret: submit the application with appsubmit")

func serverTLS(creds *auth.Credentials) (*tls.Config, error) {
	own, trusted, err := identities(creds, masterName, workerName)
	if err != nil {
		return nil, err
	}
	return &tls.Config{
		MinVersion: tls.VersionTLS13, Certificates: own,
		ClientAuth: tls.RequireAndVerifyClientCert, ClientCAs: trusted, SessionTicketsDisabled: true,
	}, nil
}

func clientTLS(creds *auth.Credentials) (*tls.Config, error) {
	own, trusted, err := identities(creds, workerName, masterName)
	if err != nil {
		return nil, err
	}
	return &tls.Config{MinVersion: tls.VersionTLS13, Certificates: own, ServerName: masterName, RootCAs: trusted}, nil
}

// identities returns the certificate to show and the only one to trust. Each side derives both
// from the secret, so there is nothing to distribute and the secret never crosses the channel.
func identities(creds *auth.Credentials, self, peer string) ([]tls.Certificate, *x509.CertPool, error) {
	secret := creds.TokenFile().Secrets[manifest.SecretAlias].Reveal()
	if len(secret) == 0 {
		return nil, nil, errNoSecret
	}
	own, ownErr := derive(secret, self)
	other, otherErr := derive(secret, peer)
	if err := errors.Join(ownErr, otherErr); err != nil {
		return nil, nil, err
	}
	trusted := x509.NewCertPool()
	trusted.AddCert(other.Leaf)
	return []tls.Certificate{own}, trusted, nil
}

// derive gives the same bytes in every process, as Ed25519 signs without randomness.
func derive(secret []byte, name string) (tls.Certificate, error) {
	seed, err := hkdf.Key(sha256.New, secret, nil, name, ed25519.SeedSize)
	if err != nil {
		return tls.Certificate{}, err
	}
	key := ed25519.NewKeyFromSeed(seed)
	template := &x509.Certificate{
		SerialNumber: big.NewInt(1),
		Subject:      pkix.Name{CommonName: name},
		DNSNames:     []string{name},
		// The secret is of use only while the application runs. With no expiry, a wrong clock does no harm.
		NotBefore: time.Unix(0, 0),
		NotAfter:  time.Date(9999, 12, 31, 23, 59, 59, 0, time.UTC),
	}
	der, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	if err != nil {
		return tls.Certificate{}, err
	}
	leaf, err := x509.ParseCertificate(der)
	return tls.Certificate{Certificate: [][]byte{der}, PrivateKey: key, Leaf: leaf}, err
}
