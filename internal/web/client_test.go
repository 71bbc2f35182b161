package web

import (
	"bytes"
	"encoding/pem"
	"fmt"
	"io"
	"log"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/yarnkit/yarnkit/auth"
	"github.com/yarnkit/yarnkit/internal/caller"
	"github.com/yarnkit/yarnkit/internal/web/trust"
	"github.com/yarnkit/yarnkit/yarnconf"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

const secret = "c2VjcmV0LXRva2Vu"

type settings = map[string]string

func newClient(t *testing.T, conf *yarnconf.Config, opts caller.Options) *Client {
	if opts.Credentials == nil {
		opts.Credentials = auth.New("alice")
	}
	c, err := New(conf, opts)
	require.NoError(t, err)
	t.Cleanup(c.Close)
	return c
}

// serve returns the server's URL and, if it uses TLS, its certificate as PEM.
func serve(t *testing.T, secure bool, handler http.HandlerFunc) (url.URL, string) {
	server := httptest.NewUnstartedServer(handler)
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	t.Cleanup(server.Close)
	if !secure {
		server.Start()
		return url.URL{Scheme: "http", Host: server.Listener.Addr().String()}, ""
	}
	server.StartTLS()
	certificate := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})
	return url.URL{Scheme: "https", Host: server.Listener.Addr().String()}, string(certificate)
}

// fetch follows one redirect, and returns the body.
func fetch(t *testing.T, c *Client, r Request) (string, error) {
	resp, err := c.Do(t.Context(), r)
	if err == nil && resp.StatusCode != http.StatusOK {
		resp, err = c.Follow(t.Context(), resp, nil)
	}
	if err != nil {
		return "", err
	}
	defer resp.Body.Close()
	body, err := io.ReadAll(resp.Body)
	return string(body), err
}

func echoQuery(w http.ResponseWriter, r *http.Request) { fmt.Fprint(w, r.URL.RawQuery) }

func TestCallerIsNamed(t *testing.T) {
	target, _ := serve(t, false, echoQuery)
	secured := settings{"hadoop.security.authentication": "kerberos"}
	for _, test := range []struct {
		settings settings
		creds    *auth.Credentials
		request  Request
		want     string
	}{
		{nil, auth.New("a&b"), Request{KerberosOnly: true}, "user.name=a%26b"},
		{nil, auth.New("bob").Proxy("alice"), Request{}, "doas=alice&user.name=bob"},
		{secured, auth.New("bob").Proxy("alice"), Request{KerberosOnly: true}, "doas=alice"},
		{secured, auth.New("bob").Proxy("alice"), Request{Delegation: secret}, "delegation=" + secret},
	} {
		test.request.URL = target
		got, err := fetch(t, newClient(t, yarnconf.New(test.settings), caller.Options{Credentials: test.creds}), test.request)
		require.NoError(t, err)
		require.Equal(t, test.want, got)
	}
}

func TestKerberosChallengeWithoutALogin(t *testing.T) {
	target, _ := serve(t, false, func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("WWW-Authenticate", "Negotiate")
		w.WriteHeader(http.StatusUnauthorized)
	})
	_, err := fetch(t, newClient(t, yarnconf.New(nil), caller.Options{}), Request{URL: target})
	require.ErrorContains(t, err, "asks for a Kerberos login")
}

func TestTokensStayOutOfErrors(t *testing.T) {
	redirect := func(to string) http.HandlerFunc {
		return func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Location", to+"?delegation="+secret)
			w.WriteHeader(http.StatusTemporaryRedirect)
		}
	}
	hangUp := func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }
	dead, _ := serve(t, false, hangUp)
	for name, handler := range map[string]http.HandlerFunc{
		"hang-up":                 hangUp,
		"redirect to a dead host": redirect(dead.String()),
		"unparsable redirect":     redirect("http://[bad"),
		"quoted in the reply": func(w http.ResponseWriter, r *http.Request) {
			http.Error(w, "bad: "+r.URL.String(), http.StatusBadRequest)
		},
	} {
		target, _ := serve(t, false, handler)
		_, err := fetch(t, newClient(t, yarnconf.New(nil), caller.Options{}), Request{URL: target, Delegation: secret})
		require.Error(t, err, name)
		require.NotContains(t, fmt.Sprintf("%v %#v", err, err), secret, name)
	}
}

func TestHTTPSTrustsTheConfiguredAuthority(t *testing.T) {
	target, certificate := serve(t, true, echoQuery)
	path := filepath.Join(t.TempDir(), "ca.pem")
	require.NoError(t, os.WriteFile(path, []byte(certificate), 0o600))
	for _, s := range []settings{{trust.KeyCAFile: path}, {trust.KeyCAPEM: certificate}} {
		_, err := fetch(t, newClient(t, yarnconf.New(s), caller.Options{}), Request{URL: target})
		require.NoError(t, err)
	}

	_, err := fetch(t, newClient(t, yarnconf.New(nil), caller.Options{}), Request{URL: target})
	require.ErrorContains(t, err, trust.KeyCAFile)
	_, err = New(yarnconf.New(settings{trust.KeyCAPEM: "nonsense"}), caller.Options{Credentials: auth.New("alice")})
	require.ErrorContains(t, err, "holds no certificate")
}

func TestRedirectOutOfHTTPSIsRefused(t *testing.T) {
	plain, _ := serve(t, false, func(http.ResponseWriter, *http.Request) { t.Error("the plain server was called") })
	target, certificate := serve(t, true, http.RedirectHandler(plain.String(), http.StatusTemporaryRedirect).ServeHTTP)
	_, err := fetch(t, newClient(t, yarnconf.New(settings{trust.KeyCAPEM: certificate}), caller.Options{}), Request{URL: target})
	require.ErrorContains(t, err, "from HTTPS to plain HTTP")
}

func TestPlainHTTPUnderPrivacyWarnsOnce(t *testing.T) {
	for _, test := range []struct {
		protection string
		secure     bool
		want       int
	}{{"privacy", false, 1}, {"privacy", true, 0}, {"integrity", false, 0}} {
		target, certificate := serve(t, test.secure, echoQuery)
		conf := yarnconf.New(settings{"hadoop.rpc.protection": test.protection, trust.KeyCAPEM: certificate})
		var logged bytes.Buffer
		// A client that nobody listens to does not use the warning up.
		for _, logger := range []*slog.Logger{nil, slog.New(slog.NewTextHandler(&logged, nil)), slog.New(slog.NewTextHandler(&logged, nil))} {
			_, err := fetch(t, newClient(t, conf, caller.Options{Logger: logger}), Request{URL: target, Delegation: secret})
			require.NoError(t, err)
		}
		require.Equal(t, test.want, strings.Count(logged.String(), "only plain HTTP"))
		require.NotContains(t, logged.String(), secret)
	}
}
