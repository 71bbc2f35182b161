package trust

import (
	"bytes"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"strings"

	"github.com/pavlo-v-chernykh/keystore-go/v4"
)

const jksMagic = "\xfe\xed\xfe\xed"

// jksFile is a store in Java's own older format.
type jksFile []byte

// load needs no password, as JKS does not encrypt certificates. Given one, it checks the file with it, as Java does.
func (f jksFile) load(s store) (keystore.KeyStore, error) {
	entries := keystore.New(keystore.WithOrderedAliases(), keystore.WithCaseExactAliases())
	err := entries.Load(bytes.NewReader(f), []byte(s.password))
	switch {
	case err == nil:
	case !strings.Contains(err.Error(), "invalid digest"): // The library says this last, with every entry read.
		return entries, fmt.Errorf("it is damaged: %w", err)
	case s.password != "" && !s.inProvider:
		return entries, errPassword
	}
	return entries, nil
}

func (f jksFile) certificates(s store) (certificates []*x509.Certificate, err error) {
	entries, err := f.load(s)
	if err != nil {
		return nil, err
	}
	for _, alias := range entries.Aliases() {
		if entry, err := entries.GetTrustedCertificateEntry(alias); err == nil {
			certificates = appendParsed(certificates, entry.Certificate.Content)
		} else if chain, _ := entries.GetPrivateKeyEntryCertificateChain(alias); len(chain) > 0 {
			certificates = appendParsed(certificates, chain[0].Content) // Java trusts a key's own certificate too.
		}
	}
	return certificates, nil
}

func (f jksFile) keyPair(s store) (pair tls.Certificate, err error) {
	entries, err := f.load(s)
	if err != nil {
		return pair, err
	}
	for _, alias := range entries.Aliases() {
		if !entries.IsPrivateKeyEntry(alias) {
			continue
		}
		entry, err := entries.GetPrivateKeyEntry(alias, []byte(s.keyPassword))
		if err != nil {
			return pair, errPassword
		}
		for _, certificate := range entry.CertificateChain {
			pair.Certificate = append(pair.Certificate, certificate.Content)
		}
		pair.PrivateKey, err = x509.ParsePKCS8PrivateKey(entry.PrivateKey)
		return pair, err
	}
	return pair, errors.New("it holds no private key")
}
