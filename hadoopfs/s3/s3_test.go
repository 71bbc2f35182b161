package s3

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/yarnkit/yarnkit/auth"
	"github.com/yarnkit/yarnkit/hadoopfs"
	"github.com/yarnkit/yarnkit/yarn"
	"github.com/yarnkit/yarnkit/yarnconf"
)

type values = map[string]string

// withoutAWS hides the credentials and settings of whoever runs the tests.
func withoutAWS(t *testing.T) {
	for _, entry := range os.Environ() {
		if name, _, _ := strings.Cut(entry, "="); strings.HasPrefix(name, "AWS_") {
			t.Setenv(name, "")
		}
	}
	t.Setenv("AWS_SHARED_CREDENTIALS_FILE", filepath.Join(t.TempDir(), "none"))
}

// openAt returns a bucket that can dial nothing but server.
func openAt(t *testing.T, server *httptest.Server, conf values, credentials *auth.Credentials) (hadoopfs.FS, error) {
	base := yarnconf.New(conf).With("fs.s3a.endpoint", server.URL).With("fs.s3a.endpoint.region", "north")
	fsys, _, err := hadoopfs.Open(base, "s3a://data/", hadoopfs.Options{
		Credentials: credentials,
		Dial: func(ctx context.Context, network, address string) (net.Conn, error) {
			if address != server.Listener.Addr().String() {
				t.Errorf("it would have dialled %s", address)
				return nil, net.ErrClosed
			}
			return new(net.Dialer).DialContext(ctx, network, address)
		},
	})
	if err == nil {
		t.Cleanup(func() { fsys.Close() })
	}
	return fsys, err
}

func describeObject(w http.ResponseWriter, version string) {
	w.Header().Set("Last-Modified", "Tue, 29 Dec 2026 03:00:00 GMT")
	w.Header().Set("ETag", version)
}

var keys = values{"fs.s3a.access.key": "site", "fs.s3a.secret.key": "s"}

func TestCredentialsComeFromTheFirstSourceThatHasAny(t *testing.T) {
	var signed string
	// The server also plays the metadata service.
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch {
		case strings.HasSuffix(r.URL.Path, "/security-credentials/role"):
			fmt.Fprint(w, `{"Code":"Success","AccessKeyId":"machine","SecretAccessKey":"s","Expiration":"2999-01-01T00:00:00Z"}`)
		case strings.HasPrefix(r.URL.Path, "/latest/"):
			fmt.Fprint(w, "role")
		default:
			signed = r.Header.Get("Authorization")
			describeObject(w, "1")
		}
	}))
	defer server.Close()
	profile := filepath.Join(t.TempDir(), "credentials")
	require.NoError(t, os.WriteFile(profile, []byte("[work]\r\naws_access_key_id = profile\r\naws_secret_access_key = s\r\n"), 0o600))
	variables := values{"AWS_ACCESS_KEY_ID": "variable", "AWS_SECRET_ACCESS_KEY": "s"}
	const provider = "fs.s3a.aws.credentials.provider"
	const machine = "com.example.Custom,\n  org.apache.hadoop.fs.s3a.auth.IAMInstanceCredentialsProvider"

	for name, test := range map[string]struct {
		conf, env, secrets values
		want               string // the access key, or nothing for an error
	}{
		"settings":     {keys, variables, nil, "site"},
		"the bucket's": {values{"fs.s3a.access.key": "site", "fs.s3a.bucket.data.access.key": " own\n", "fs.s3a.secret.key": "s"}, nil, nil, "own"},
		"secrets":      {nil, variables, keys, "site"},
		"variables":    {nil, variables, nil, "variable"},
		"profile":      {nil, values{"AWS_SHARED_CREDENTIALS_FILE": profile, "AWS_PROFILE": "work"}, nil, "profile"},
		"machine":      {values{provider: machine}, nil, nil, "machine"},
		"switched off": {values{provider: machine}, values{"AWS_EC2_METADATA_DISABLED": "true"}, nil, ""},
		"not listed":   {values{provider: "org.apache.hadoop.fs.s3a.SimpleAWSCredentialsProvider"}, variables, nil, ""},
		"none":         {nil, nil, nil, ""},
	} {
		t.Run(name, func(t *testing.T) {
			withoutAWS(t)
			t.Setenv("AWS_EC2_METADATA_SERVICE_ENDPOINT", server.URL)
			for key, value := range test.env {
				t.Setenv(key, value)
			}
			credentials := auth.New("ada")
			for key, value := range test.secrets {
				credentials.AddTokenFile(auth.TokenFile{Secrets: map[string]yarn.Secret{key: yarn.NewSecret([]byte(value))}})
			}
			fsys, err := openAt(t, server, test.conf, credentials)
			if test.want == "" {
				assert.ErrorIs(t, err, fs.ErrPermission)
				assert.ErrorContains(t, err, provider)
				return
			}
			require.NoError(t, err)
			_, err = fsys.Stat(t.Context(), "/a")
			require.NoError(t, err)
			assert.Regexp(t, "Credential="+test.want+`/\d+/north/`, signed)
		})
	}
}

func TestEndpointsAsPeopleWriteThem(t *testing.T) {
	withoutAWS(t)
	for _, test := range []struct{ endpoint, ssl, want string }{
		{"", "", "https://s3.amazonaws.com"},
		{"store:9000", "", "https://store:9000"},
		{"store:9000", "False", "http://store:9000"},
		{"http://store/", "true", "http://store/"},
		{"https://key:hunter2@store", "", ""},
		{"https://store/bucket", "", ""},
	} {
		u, err := settings{conf: yarnconf.New(values{"fs.s3a.endpoint": test.endpoint, "fs.s3a.connection.ssl.enabled": test.ssl})}.endpoint()
		if test.want == "" {
			require.ErrorContains(t, err, "fs.s3a.endpoint")
			assert.NotContains(t, err.Error(), "hunter2")
			continue
		}
		require.NoError(t, err)
		assert.Equal(t, test.want, u.String())
	}
}

func TestEncryptionIsAskedForOrRefused(t *testing.T) {
	withoutAWS(t)
	var put http.Header
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		put = r.Header
		fmt.Fprint(w, "<ListBucketResult/>")
	}))
	defer server.Close()
	conf := maps.Clone(keys)
	conf["fs.s3a.encryption.algorithm"], conf["fs.s3a.encryption.key"] = "SSE-KMS", "arn:key"
	fsys, err := openAt(t, server, conf, auth.New("ada"))
	require.NoError(t, err)
	require.NoError(t, fsys.Create(t.Context(), "/a", strings.NewReader("x"), 0))
	assert.Equal(t, "arn:key", put.Get("X-Amz-Server-Side-Encryption-Aws-Kms-Key-Id"))

	conf["fs.s3a.encryption.algorithm"] = "CSE-KMS"
	_, err = openAt(t, server, conf, auth.New("ada"))
	assert.ErrorContains(t, err, "yarnkit has only")
}

func TestABucketsEncryptionWinsUnderItsOlderNameToo(t *testing.T) {
	encryption, err := settings{bucket: "data", conf: yarnconf.New(values{
		"fs.s3a.encryption.algorithm":                         "AES256",
		"fs.s3a.encryption.key":                               "arn:site",
		"fs.s3a.bucket.data.server-side-encryption-algorithm": "SSE-KMS",
		"fs.s3a.bucket.data.server-side-encryption.key":       "arn:own",
	})}.encryption()
	require.NoError(t, err)
	header := http.Header{}
	encryption.Marshal(header)
	assert.Equal(t, "arn:own", header.Get("X-Amz-Server-Side-Encryption-Aws-Kms-Key-Id"))
}

func TestAProxyIsReachedOverTLSIfTheSettingsSaySo(t *testing.T) {
	withoutAWS(t)
	for _, test := range []struct{ ssl, port, want string }{
		{"", "", "http://proxy:80"},
		{"true", "", "https://proxy:443"},
		{"true", "3128", "https://proxy:3128"},
	} {
		conf := yarnconf.New(values{"fs.s3a.proxy.host": "proxy", "fs.s3a.proxy.port": test.port, "fs.s3a.proxy.ssl.enabled": test.ssl})
		transport, err := settings{conf: conf}.transport(nil)
		require.NoError(t, err)
		proxy, err := transport.Proxy(new(http.Request))
		require.NoError(t, err)
		assert.Equal(t, test.want, proxy.String())
	}
}

func TestTheSimpleProviderSendsNoSessionToken(t *testing.T) {
	s := settings{conf: yarnconf.New(keys).With("fs.s3a.session.token", "session")}
	for class, want := range (values{"SimpleAWSCredentialsProvider": "", "TemporaryAWSCredentialsProvider": "session"}) {
		found, err := s.firstCredentials("org.apache.hadoop.fs.s3a."+class, nil, false)
		require.NoError(t, err)
		value, err := found.GetWithContext(nil)
		require.NoError(t, err)
		assert.Equal(t, want, value.SessionToken, class)
	}
}

func TestABrokenReadGoesOnUnlessTheObjectHasChanged(t *testing.T) {
	withoutAWS(t)
	for _, secondVersion := range []string{"1", "2"} {
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if r.Header.Get("Range") == "" {
				describeObject(w, "1")
				w.Header().Set("Content-Length", "100")
				fmt.Fprint(w, "abc")
				return
			}
			describeObject(w, secondVersion)
			fmt.Fprint(w, " ", r.Header.Get("Range"))
		}))
		defer server.Close()
		fsys, err := openAt(t, server, keys, auth.New("ada"))
		require.NoError(t, err)
		content, err := fsys.Open(t.Context(), "/a", 0, -1)
		require.NoError(t, err)
		got, err := io.ReadAll(content)
		if err = errors.Join(err, content.Close()); secondVersion == "2" {
			assert.ErrorContains(t, err, "the file changed")
			continue
		}
		require.NoError(t, err)
		assert.Equal(t, "abc bytes=3-", string(got))
	}
}

func TestAKeyThatABulkDeleteRefusesIsAPermissionError(t *testing.T) {
	withoutAWS(t)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch r.Method {
		case http.MethodHead:
			w.WriteHeader(http.StatusNotFound)
		case http.MethodGet:
			fmt.Fprint(w, "<ListBucketResult><Contents><Key>d/a</Key></Contents></ListBucketResult>")
		default:
			fmt.Fprint(w, "<DeleteResult><Error><Key>d/a</Key><Code>AccessDenied</Code><Message>Access Denied</Message></Error></DeleteResult>")
		}
	}))
	defer server.Close()
	fsys, err := openAt(t, server, keys, auth.New("ada"))
	require.NoError(t, err)
	assert.ErrorIs(t, fsys.RemoveAll(t.Context(), "/d"), fs.ErrPermission)
}

func TestACancelledListingIsNotTakenForAnEmptyOne(t *testing.T) {
	withoutAWS(t)
	server := httptest.NewServer(http.NotFoundHandler())
	defer server.Close()
	fsys, err := openAt(t, server, keys, auth.New("ada"))
	require.NoError(t, err)
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, err = fsys.ReadDir(ctx, "/")
	assert.ErrorIs(t, err, context.Canceled)
}
