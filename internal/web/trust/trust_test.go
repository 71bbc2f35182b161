package trust

import (
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"log/slog"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/yarnkit/yarnkit/internal/test/authority"
	"github.com/yarnkit/yarnkit/yarnconf"
)

type settings = map[string]string

const (
	host     = "nn.corp.test"
	password = "hunter2"
)

var (
	ca     = authority.New()
	server = ca.Issue(authority.Names{Common: []string{host}})
)

func siteFile(s settings) string {
	text := "<configuration>"
	for key, value := range s {
		text += fmt.Sprintf("<property><name>%s</name><value>%s</value></property>", key, value)
	}
	return text + "</configuration>"
}

// confDir writes files, in which $DIR is their folder, beside an empty core-site.xml.
func confDir(t testing.TB, files settings) string {
	dir := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(dir, "core-site.xml"), []byte(siteFile(nil)), 0o600))
	for name, text := range files {
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), []byte(strings.ReplaceAll(text, "$DIR", dir)), 0o600))
	}
	return dir
}

func load(t testing.TB, files settings) *yarnconf.Config {
	conf, err := yarnconf.LoadDir(confDir(t, files))
	require.NoError(t, err)
	return conf
}

// trustStore returns the files of a client with the given store.
func trustStore(content, password string) settings {
	return settings{"store.jks": content, "ssl-client.xml": siteFile(settings{
		"folder": "$DIR", "ssl.client.truststore.location": "${folder}/store.jks", "ssl.client.truststore.password": password,
	})}
}

func showing(identity authority.Identity) *tls.Config {
	return &tls.Config{Certificates: []tls.Certificate{identity.TLS()}}
}

// serve answers each TLS connection with an empty HTTP reply.
func serve(t *testing.T, config *tls.Config) (address string) {
	listener, err := tls.Listen("tcp", "127.0.0.1:0", config)
	require.NoError(t, err)
	t.Cleanup(func() { listener.Close() })
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			if _, err := conn.Read(make([]byte, 4096)); err == nil {
				fmt.Fprint(conn, "HTTP/1.0 200 OK\r\n\r\n")
			}
			conn.Close()
		}
	}()
	return listener.Addr().String()
}

// connect makes a request to a server that goes by the name of host.
func connect(t *testing.T, conf *yarnconf.Config, host string, config *tls.Config) error {
	policy, err := New(conf, slog.New(slog.DiscardHandler))
	require.NoError(t, err)
	plain, err := net.Dial("tcp", serve(t, config))
	require.NoError(t, err)
	defer plain.Close()
	conn := tls.Client(plain, policy.Config(host))
	if _, err = fmt.Fprint(conn, "GET"); err == nil {
		_, err = conn.Read(make([]byte, 1))
	}
	return err
}

// nameCases give, for a certificate and a host, the verifiers other than ALLOW_ALL that accept them.
var nameCases = []struct {
	host, common, alternative string
	acceptedBy                string
}{
	{host, host, "", everyVerifier},
	{host, "NN.Corp.Test", "", everyVerifier},
	{host, host, "other.corp.test", everyVerifier},
	{host, "other", "other.corp.test " + host, everyVerifier},
	{host, "*.corp.test", "", everyVerifier},
	{host, "other.corp.test", "", ""},
	{host, "corp.test", "", ""},
	{host, host + " other", "", everyVerifier},
	{host, "other " + host, "", "STRICT_IE6"},
	{"nn.east.corp.test", "*.corp.test", "", "DEFAULT DEFAULT_AND_LOCALHOST"},
	{"nn.east.corp.test", "other", "*.corp.test", "DEFAULT DEFAULT_AND_LOCALHOST"},
	{"nn.east.co.zz", "*.co.zz", "", ""},
	{"corp.test", "*.corp.test", "", ""},
	{"nn.xcorp.test", "*.corp.test", "", ""},
	{"localhost", host, "", "DEFAULT_AND_LOCALHOST"},
	{"127.0.0.1", host, "", "DEFAULT_AND_LOCALHOST"},
	{"127.0.0.1", "127.0.0.1", "", everyVerifier},
	{"127.0.0.1", host, "127.0.0.1", everyVerifier},
	{"127.0.0.1", "*.0.0.1", "", "DEFAULT_AND_LOCALHOST"},
}

const everyVerifier = "DEFAULT DEFAULT_AND_LOCALHOST STRICT STRICT_IE6"

func issue(common, alternative string) authority.Identity {
	return ca.Issue(authority.Names{Common: strings.Fields(common), Alternative: strings.Fields(alternative)})
}

func TestEachVerifierAcceptsItsNames(t *testing.T) {
	conf := yarnconf.New(settings{KeyCAPEM: ca.PEM()})
	for _, tc := range nameCases {
		for name := range verifiers {
			err := connect(t, conf.With(keyVerifier, strings.ToLower(name)), tc.host, showing(issue(tc.common, tc.alternative)))
			if name == "ALLOW_ALL" || strings.Contains(" "+tc.acceptedBy+" ", " "+name+" ") {
				assert.NoError(t, err, "%s: %v", name, tc)
			} else {
				assert.ErrorContains(t, err, "not for "+tc.host, "%s: %v", name, tc)
			}
		}
	}
	assert.ErrorContains(t, connect(t, conf.With(keyVerifier, "NONE"), host, showing(server)), "it must be DEFAULT, ")
}

func TestNoVerifierSkipsTheChain(t *testing.T) {
	names := authority.Names{Common: []string{"localhost"}}
	for name := range verifiers {
		conf := load(t, trustStore(ca.TrustJKS(password), password)).With(keyVerifier, name)
		for _, impostor := range []authority.Identity{
			authority.New().Issue(names), authority.Identity{}.Issue(names), server.Issue(names),
			ca.Issue(authority.Names{Common: names.Common, Expired: true}),
		} {
			err := connect(t, conf, "localhost", showing(impostor))
			assert.ErrorAs(t, err, new(Error), name)
			assert.ErrorContains(t, err, "store.jks", name)
		}
		intermediate := ca.Issue(authority.Names{Common: []string{"intermediate"}, Authority: true})
		assert.NoError(t, connect(t, conf, "localhost", showing(intermediate.Issue(names))), name)
	}
}

func TestStoresAreReadAsJavaReadsThem(t *testing.T) {
	location := siteFile(settings{"ssl.client.truststore.location": "$DIR/store"})
	for name, files := range map[string]settings{
		"JKS":                  trustStore(ca.TrustJKS(password), password),
		"JKS with no password": trustStore(ca.TrustJKS(password), ""),
		"PKCS12 named .jks":    trustStore(ca.TrustPKCS12(password), password),
		"the server's own":     trustStore(server.TrustJKS(password), password),
		"a JKS key store":      trustStore(server.KeyJKS(password), password),
		"a PKCS12 key store":   trustStore(server.KeyPKCS12(password), password),
		"in the site files":    {"store": ca.TrustJKS(password), "core-site.xml": location},
		"a renamed file":       {"store": ca.TrustJKS(password), "tls.xml": location, "core-site.xml": siteFile(settings{"hadoop.ssl.client.conf": "tls.xml"})},
		"a masked password": {"store": ca.TrustJKS(password), "ssl-client.xml": siteFile(settings{
			"ssl.client.truststore.location": "$DIR/store", "ssl.client.truststore.password": "********", keyProviders: "localjceks://file/creds",
		})},
	} {
		assert.NoError(t, connect(t, load(t, files), host, showing(server)), name)
	}
}

func TestAnUnusableStoreIsNamedOnceItMatters(t *testing.T) {
	location := siteFile(settings{"ssl.client.truststore.location": "$DIR/store"})
	for _, tc := range []struct {
		files settings
		want  string
	}{
		{trustStore(ca.TrustJKS("other"), password), "store.jks: the password in ssl-client.xml is wrong"},
		{trustStore(ca.TrustPKCS12("other"), password), "store.jks: the password in ssl-client.xml is wrong"},
		{trustStore(ca.TrustJKS(password)[:100], password), "store.jks: it is damaged"},
		{trustStore(ca.TrustPKCS12(password)[:100], password), "store.jks: it is damaged"},
		{trustStore(ca.PEM(), password), "neither JKS nor PKCS12"},
		{trustStore("\x30\x10\x02\x01\x03\x30\x00\x30\x09\x30\x00\x04\x00\x02\x03\x7f\xff\xff", password), "8388607 rounds"},
		{settings{"ssl-client.xml": location}, "cannot use the trust store"},
		{settings{"ssl-client.xml": "<configuration>"}, "ssl-client.xml"},
		{settings{"ssl-client.xml": siteFile(nil), "core-site.xml": location, "store": ca.TrustJKS(password)}, "those of this machine"},
	} {
		err := connect(t, load(t, tc.files), host, showing(server))
		require.ErrorContains(t, err, tc.want)
		assert.NotContains(t, err.Error(), password)
	}
}

func TestContainersGetCertificatesAndNoPassword(t *testing.T) {
	conf := load(t, trustStore(ca.TrustPKCS12(password), "stale")).With("ssl.client.truststore.password", password).
		With("ssl.client.keystore.location", "/home/alice/key").With(keyVerifier, "STRICT")
	shipped := conf.ForContainers()
	require.NoError(t, Ship(conf, shipped))
	assert.Equal(t, ca.PEM(), shipped[KeyCAPEM])
	assert.Equal(t, "STRICT", shipped[keyVerifier])
	assert.NotContains(t, fmt.Sprint(shipped), password)
	assert.NotContains(t, fmt.Sprint(shipped), storePrefix)
	assert.NoError(t, connect(t, yarnconf.New(shipped), host, showing(server)))
}

func TestAClientCertificateIsShownOnlyWhereRequired(t *testing.T) {
	demanding := showing(server)
	demanding.ClientAuth, demanding.ClientCAs = tls.RequireAndVerifyClientCert, x509.NewCertPool()
	demanding.ClientCAs.AppendCertsFromPEM([]byte(ca.PEM()))
	alice := issue("alice", "")
	for _, store := range []string{alice.KeyJKS(password), alice.KeyPKCS12(password)} {
		conf := load(t, settings{"key": store, "ssl-client.xml": siteFile(settings{
			"ssl.client.keystore.location": "$DIR/key", "ssl.client.keystore.password": password,
		})}).With(KeyCAPEM, ca.PEM())
		assert.Error(t, connect(t, conf, host, demanding))

		conf = conf.With(keyClientCert, "true")
		assert.NoError(t, connect(t, conf, host, demanding))
		assert.ErrorIs(t, connect(t, conf.With("ssl.client.keystore.password", "other"), host, demanding), errPassword)
		assert.ErrorContains(t, connect(t, conf.With("ssl.client.keystore.location", ""), host, demanding), "does not set ssl.client.keystore.location")
	}
}

func FuzzStore(f *testing.F) {
	for _, seed := range []string{ca.TrustJKS(password), ca.TrustPKCS12(password), server.KeyJKS(password), server.KeyPKCS12(password)} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		file, err := formatOf(data)
		if err != nil {
			return
		}
		s := store{password: password, keyPassword: password, inProvider: true}
		certificates, _ := file.certificates(s)
		require.NotContains(t, certificates, (*x509.Certificate)(nil))
		if pair, err := file.keyPair(s); err == nil {
			require.NotNil(t, pair.PrivateKey)
		}
	})
}
