package trust

import (
	"bytes"
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"

	"github.com/yarnkit/yarnkit/internal/files/capped"
	"github.com/yarnkit/yarnkit/yarnconf"
)

const (
	storePrefix   = "ssl.client."
	keyClientCert = "hadoop.ssl.require.client.cert"
	keyProviders  = "hadoop.security.credential.provider.path"
	maxFileSize   = 16 << 20
)

var errPassword = errors.New("the password in ssl-client.xml is wrong or missing (a credential provider is not read)")

// A store is a Java key store that ssl-client.xml names.
type store struct {
	path                  string
	password, keyPassword string
	// inProvider is true if Java may have the real password from a credential provider.
	inProvider bool
}

// configuredStore returns the "truststore" or the "keystore". Its path is empty if there is none.
func configuredStore(conf *yarnconf.Config, role string) (store, error) {
	ssl, err := conf.SSLClient()
	if err != nil {
		return store{}, err
	}
	get := func(key string) string { return ssl.Get(storePrefix + role + "." + key) }
	return store{get("location"), get("password"), cmp.Or(get("keypassword"), get("password")), ssl.Get(keyProviders) != ""}, nil
}

// A format reads the content of one kind of store.
type format interface {
	certificates(store) ([]*x509.Certificate, error)
	keyPair(store) (tls.Certificate, error)
}

// formatOf goes by content, as Java does: keytool writes PKCS12 whatever the file is called.
func formatOf(data []byte) (format, error) {
	switch {
	case bytes.HasPrefix(data, []byte(jksMagic)):
		return jksFile(data), nil
	case bytes.HasPrefix(data, []byte(pkcs12Magic)):
		return pkcs12File(data), checkRounds(data)
	}
	return nil, errors.New("it is neither JKS nor PKCS12")
}

func (s store) open() (format, error) {
	data, err := capped.ReadFile(s.path, maxFileSize)
	if err != nil {
		return nil, err
	}
	return formatOf(data)
}

func (s store) certificates() ([]*x509.Certificate, error) {
	file, err := s.open()
	if err != nil {
		return nil, err
	}
	certificates, err := file.certificates(s)
	if err == nil && len(certificates) == 0 {
		err = errors.New("it holds no certificate")
	}
	return certificates, err
}

// clientCertificate returns what to show to a server that asks, which is nothing unless the cluster requires it.
func clientCertificate(conf *yarnconf.Config) (pair tls.Certificate, err error) {
	if !conf.Bool(keyClientCert, false) {
		return pair, nil
	}
	s, err := configuredStore(conf, "keystore")
	if err != nil {
		return pair, err
	}
	if s.path == "" {
		return pair, fmt.Errorf("%s is true, but ssl-client.xml does not set %skeystore.location", keyClientCert, storePrefix)
	}
	file, err := s.open()
	if err == nil {
		pair, err = file.keyPair(s)
	}
	if err != nil {
		return pair, fmt.Errorf("cannot use the key store %s: %w", s.path, err)
	}
	return pair, nil
}
