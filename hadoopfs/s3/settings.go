package s3

import (
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"encoding/base64"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"os"
	"strings"
	"time"

	"github.com/minio/minio-go/v7"
	"github.com/minio/minio-go/v7/pkg/encrypt"

	"github.com/yarnkit/yarnkit/internal/web"
	"github.com/yarnkit/yarnkit/yarn"
	"github.com/yarnkit/yarnkit/yarnconf"
)

// settings are the fs.s3a.* settings as they apply to one bucket.
type settings struct {
	conf   *yarnconf.Config
	bucket string
	// secrets come with the caller's tokens. That is how keys reach a container without the manifest.
	secrets map[string]yarn.Secret
}

// get takes the part of a key after "fs.s3a.", and then any older names for it. The bucket's
// own setting comes first, under whichever name.
func (s settings) get(names ...string) string {
	for _, scope := range []string{"fs.s3a.bucket." + s.bucket + ".", "fs.s3a."} {
		for _, name := range names {
			if value := cmp.Or(string(s.secrets[scope+name].Reveal()), s.conf.Get(scope+name)); value != "" {
				return value
			}
		}
	}
	return ""
}

func (s settings) is(name, value string) bool { return strings.EqualFold(s.get(name), value) }

func (s settings) region() string {
	return cmp.Or(s.get("endpoint.region"), os.Getenv("AWS_REGION"), os.Getenv("AWS_DEFAULT_REGION"))
}

func (s settings) endpoint() (*url.URL, error) {
	return s.parseEndpoint(cmp.Or(s.get("endpoint"), os.Getenv("AWS_ENDPOINT_URL_S3"), os.Getenv("AWS_ENDPOINT_URL"), "s3.amazonaws.com"))
}

// parseEndpoint accepts a host with no scheme, as Hadoop does.
func (s settings) parseEndpoint(text string) (*url.URL, error) {
	switch {
	case strings.Contains(text, "://"):
	case s.is("connection.ssl.enabled", "false"):
		text = "http://" + text
	default:
		text = "https://" + text
	}
	u, err := url.Parse(text)
	if err != nil || u.User != nil || u.Host == "" || strings.Trim(u.Path, "/") != "" || u.Scheme != "http" && u.Scheme != "https" {
		// The text may hold a password.
		return nil, errors.New("an endpoint, in fs.s3a.endpoint or AWS_ENDPOINT_URL, must be a host or a URL such as https://store.example.com:9000")
	}
	return u, nil
}

func (s settings) bucketLookup() minio.BucketLookupType {
	if s.is("path.style.access", "true") {
		return minio.BucketLookupPath
	}
	return minio.BucketLookupAuto // by host name on the large clouds, and by path elsewhere
}

// encryption returns what to ask of the server for new objects, or nil for the bucket's default.
func (s settings) encryption() (encrypt.ServerSide, error) {
	key := s.get("encryption.key", "server-side-encryption.key")
	switch algorithm := s.get("encryption.algorithm", "server-side-encryption-algorithm"); strings.ToUpper(algorithm) {
	case "":
		return nil, nil
	case "AES256":
		return encrypt.NewSSE(), nil
	case "SSE-KMS":
		return encrypt.NewSSEKMS(key, nil)
	case "SSE-C":
		raw, err := base64.StdEncoding.DecodeString(key)
		if err != nil || len(raw) != 32 {
			return nil, errors.New("for SSE-C, fs.s3a.encryption.key must be 32 bytes in base64")
		}
		return encrypt.NewSSEC(raw)
	default:
		return nil, fmt.Errorf("fs.s3a.encryption.algorithm is %q, and yarnkit has only AES256, SSE-KMS and SSE-C", algorithm)
	}
}

func (s settings) transport(dial yarn.Dialer) (*http.Transport, error) {
	t := &http.Transport{
		DialContext:         web.WithTimeouts(dial),
		Proxy:               http.ProxyFromEnvironment,
		TLSClientConfig:     &tls.Config{MinVersion: tls.VersionTLS12},
		DisableCompression:  true, // An object that was stored compressed must arrive so.
		IdleConnTimeout:     15 * time.Second,
		MaxIdleConnsPerHost: 16,
	}
	if host := s.get("proxy.host"); host != "" {
		scheme, port := "http", "80"
		if s.is("proxy.ssl.enabled", "true") {
			scheme, port = "https", "443"
		}
		proxy := &url.URL{Scheme: scheme, Host: net.JoinHostPort(host, cmp.Or(s.get("proxy.port"), port))}
		if user := s.get("proxy.username"); user != "" {
			proxy.User = url.UserPassword(user, s.get("proxy.password"))
		}
		t.Proxy = http.ProxyURL(proxy)
	}
	if bundle := os.Getenv("AWS_CA_BUNDLE"); bundle != "" {
		certificates, err := os.ReadFile(bundle)
		if err != nil {
			return nil, fmt.Errorf("AWS_CA_BUNDLE: %w", err)
		}
		t.TLSClientConfig.RootCAs = x509.NewCertPool()
		if !t.TLSClientConfig.RootCAs.AppendCertsFromPEM(certificates) {
			return nil, fmt.Errorf("AWS_CA_BUNDLE: %s holds no certificate in PEM form", bundle)
		}
	}
	return t, nil
}
