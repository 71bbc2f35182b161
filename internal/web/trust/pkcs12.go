package trust

import (
	"crypto/tls"
	"crypto/x509"
	"encoding/asn1"
	"errors"
	"fmt"

	"software.sslmate.com/src/go-pkcs12"
)

const (
	pkcs12Magic = "\x30" // an ASN.1 sequence
	// maxRounds is Java's own limit on how often a store may ask for its password to be hashed.
	maxRounds = 5_000_000
)

// pkcs12File is a store in the format that keytool has written since Java 9.
type pkcs12File []byte

// checkRounds refuses a store that would take hours to open. The store's checksum covers its other counts.
func checkRounds(data []byte) error {
	var file struct {
		Version  int
		Content  asn1.RawValue
		Checksum struct {
			Digest asn1.RawValue
			Salt   []byte
			Rounds int `asn1:"optional"`
		} `asn1:"optional"`
	}
	if _, err := asn1.Unmarshal(data, &file); err != nil {
		return errors.New("it is damaged, or is neither JKS nor PKCS12")
	}
	if file.Checksum.Rounds > maxRounds {
		return fmt.Errorf("it asks for %d rounds of hashing, and the limit is %d", file.Checksum.Rounds, maxRounds)
	}
	return nil
}

func (f pkcs12File) certificates(s store) ([]*x509.Certificate, error) {
	certificates, err := pkcs12.DecodeTrustStore(f, s.password)
	if err == nil {
		return certificates, nil
	}
	// Some clusters use one file as both key store and trust store.
	if _, own, others, err := pkcs12.DecodeChain(f, s.password); err == nil {
		return append(others, own), nil
	}
	return nil, explainPKCS12(err)
}

func (f pkcs12File) keyPair(s store) (tls.Certificate, error) {
	key, own, others, err := pkcs12.DecodeChain(f, s.password)
	if err != nil {
		return tls.Certificate{}, explainPKCS12(err)
	}
	pair := tls.Certificate{PrivateKey: key, Certificate: [][]byte{own.Raw}}
	for _, certificate := range others {
		pair.Certificate = append(pair.Certificate, certificate.Raw)
	}
	return pair, nil
}

func explainPKCS12(err error) error {
	if errors.Is(err, pkcs12.ErrIncorrectPassword) {
		return errPassword
	}
	return err
}
