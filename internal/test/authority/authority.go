// Package authority is a private certificate authority for tests. It writes its
// certificates in the forms that Java's and Go's programs read.
//
// Its input is a test's own, so its functions panic rather than return errors.
package authority

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/asn1"
	"encoding/pem"
	"net"
	"strings"
	"time"

	"github.com/pavlo-v-chernykh/keystore-go/v4"
	"software.sslmate.com/src/go-pkcs12"
)

// Identity is a key and its certificate. Any identity can issue others, but only an authority's are valid.
type Identity struct {
	key   *ecdsa.PrivateKey
	chain []*x509.Certificate // its own certificate first, and the root's last
}

// Names describe a certificate.
type Names struct {
	// Common names are in the order in which Java prints them.
	Common []string
	// Alternative names are host names and IP addresses.
	Alternative []string
	// Authority lets the certificate sign others.
	Authority bool
	Expired   bool
}

// New returns a new root authority.
func New() Identity {
	return Identity{}.Issue(Names{Common: []string{"Authority " + rand.Text()}, Authority: true})
}

// Issue returns a new identity that i has signed. The zero Identity makes one that signs itself.
func (i Identity) Issue(names Names) Identity {
	key := must(ecdsa.GenerateKey(elliptic.P256(), rand.Reader))
	template := names.template()
	parent, signer := template, key
	if i.key != nil {
		parent, signer = i.chain[0], i.key
	}
	certificate := must(x509.ParseCertificate(must(x509.CreateCertificate(rand.Reader, template, parent, key.Public(), signer))))
	return Identity{key, append([]*x509.Certificate{certificate}, i.chain...)}
}

func (n Names) template() *x509.Certificate {
	t := &x509.Certificate{
		NotBefore: time.Now().Add(-time.Hour), NotAfter: time.Now().Add(24 * time.Hour),
		IsCA: n.Authority, BasicConstraintsValid: n.Authority,
	}
	if n.Expired {
		t.NotAfter = time.Now().Add(-time.Minute)
	}
	for index := range n.Common {
		name := pkix.AttributeTypeAndValue{Type: asn1.ObjectIdentifier{2, 5, 4, 3}, Value: n.Common[len(n.Common)-1-index]}
		t.Subject.ExtraNames = append(t.Subject.ExtraNames, name)
	}
	for _, name := range n.Alternative {
		if ip := net.ParseIP(name); ip != nil {
			t.IPAddresses = append(t.IPAddresses, ip)
		} else {
			t.DNSNames = append(t.DNSNames, name)
		}
	}
	return t
}

// TLS returns what a Go server shows.
func (i Identity) TLS() tls.Certificate {
	shown := tls.Certificate{PrivateKey: i.key}
	for _, certificate := range i.chain {
		shown.Certificate = append(shown.Certificate, certificate.Raw)
	}
	return shown
}

// PEM returns the certificate as text.
func (i Identity) PEM() string {
	return string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: i.chain[0].Raw}))
}

// TrustPKCS12 returns a trust store that holds the certificate.
func (i Identity) TrustPKCS12(password string) string {
	return string(must(pkcs12.Modern2023.EncodeTrustStore(i.chain[:1], password)))
}

// KeyPKCS12 returns a key store that holds the key and its chain.
func (i Identity) KeyPKCS12(password string) string {
	return string(must(pkcs12.Modern2023.Encode(i.key, i.chain[0], i.chain[1:], password)))
}

// TrustJKS returns a trust store that holds the certificate.
func (i Identity) TrustJKS(password string) string {
	store := keystore.New()
	check(store.SetTrustedCertificateEntry("authority", keystore.TrustedCertificateEntry{Certificate: i.jksChain()[0]}))
	return encode(store, password)
}

// KeyJKS returns a key store that holds the key and its chain.
func (i Identity) KeyJKS(password string) string {
	store := keystore.New()
	entry := keystore.PrivateKeyEntry{PrivateKey: must(x509.MarshalPKCS8PrivateKey(i.key)), CertificateChain: i.jksChain()}
	check(store.SetPrivateKeyEntry("key", entry, []byte(password)))
	return encode(store, password)
}

func (i Identity) jksChain() (chain []keystore.Certificate) {
	for _, certificate := range i.chain {
		chain = append(chain, keystore.Certificate{Type: "X.509", Content: certificate.Raw})
	}
	return chain
}

func encode(store keystore.KeyStore, password string) string {
	var file strings.Builder
	check(store.Store(&file, []byte(password)))
	return file.String()
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}
