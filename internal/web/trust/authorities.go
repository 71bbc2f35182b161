package trust

import (
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"maps"
	"strings"

	"github.com/yarnkit/yarnkit/internal/files/capped"
	"github.com/yarnkit/yarnkit/yarnconf"
)

// yarnkit's own way to name authorities, which beats ssl-client.xml: the path of
// a PEM file, or the PEM text itself, which is how authorities reach a container.
const (
	KeyCAFile = "yarnkit.tls.ca-file"
	KeyCAPEM  = "yarnkit.tls.ca-pem"
)

const (
	pemCertificate = "CERTIFICATE"
	ofThisMachine  = "this machine"
)

// Authorities are the certificates that a server's chain must lead to.
type Authorities struct {
	// Certificates is nil for the machine's own authorities.
	Certificates []*x509.Certificate
	// Source says where they come from.
	Source string
	// Unusable says why the configured trust store could not be read. Hadoop's
	// clients then go on with the machine's authorities, and so do we.
	Unusable error
}

func (a Authorities) advice() string {
	const remedy = "name the cluster's trust store in ssl-client.xml, or its authority's PEM file in " + KeyCAFile
	if a.Unusable != nil {
		return fmt.Sprintf("%v; %s", a.Unusable, remedy)
	}
	return fmt.Sprintf("the authorities trusted are those of %s; to change them, %s", a.Source, remedy)
}

// ownAuthorities returns those of yarnkit's own settings, and no certificates if neither is set.
func ownAuthorities(conf *yarnconf.Config) (Authorities, error) {
	a, text := Authorities{Source: KeyCAPEM}, []byte(conf.Get(KeyCAPEM))
	if path := conf.Get(KeyCAFile); path != "" {
		file, err := capped.ReadFile(path, maxFileSize)
		if err != nil {
			return a, fmt.Errorf("setting %s: %w", KeyCAFile, err)
		}
		a.Source, text = KeyCAFile+" ("+path+")", fmt.Appendf(text, "\n%s", file)
	}
	if len(text) == 0 {
		return a, nil
	}
	for block, rest := pem.Decode(text); block != nil; block, rest = pem.Decode(rest) {
		if block.Type == pemCertificate { // A file may hold a private key too.
			a.Certificates = appendParsed(a.Certificates, block.Bytes)
		}
	}
	if a.Certificates == nil {
		return a, fmt.Errorf("%s holds no certificate in PEM form", a.Source)
	}
	return a, nil
}

// appendParsed skips a certificate that Go refuses, as it does some old ones in Java's own store.
func appendParsed(certificates []*x509.Certificate, der []byte) []*x509.Certificate {
	if certificate, err := x509.ParseCertificate(der); err == nil {
		return append(certificates, certificate)
	}
	return certificates
}

// storedAuthorities returns those of the trust store in ssl-client.xml.
func storedAuthorities(conf *yarnconf.Config) Authorities {
	s, err := configuredStore(conf, "truststore")
	if err != nil || s.path == "" {
		return Authorities{Source: ofThisMachine, Unusable: err}
	}
	certificates, err := s.certificates()
	if err != nil {
		return Authorities{Source: ofThisMachine, Unusable: fmt.Errorf("cannot use the trust store %s: %w", s.path, err)}
	}
	return Authorities{Certificates: certificates, Source: s.path}
}

// Ship changes the settings for an application's containers, so that they trust whom the submitter
// does. They get the certificates themselves, and no store's path or password.
func Ship(conf *yarnconf.Config, settings map[string]string) error {
	trusted, err := ownAuthorities(conf)
	if err != nil {
		return err
	}
	if trusted.Certificates == nil {
		trusted = storedAuthorities(conf)
	}
	maps.DeleteFunc(settings, func(key, _ string) bool { return key == KeyCAFile || strings.HasPrefix(key, storePrefix) })
	var text []byte
	for _, certificate := range trusted.Certificates {
		text = append(text, pem.EncodeToMemory(&pem.Block{Type: pemCertificate, Bytes: certificate.Raw})...)
	}
	for key, value := range map[string]string{KeyCAPEM: string(text), keyVerifier: conf.Get(keyVerifier)} {
		if value != "" {
			settings[key] = value
		}
	}
	return nil
}
