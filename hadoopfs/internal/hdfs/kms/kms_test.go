package kms

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/yarnkit/yarnkit/auth"
	"github.com/yarnkit/yarnkit/internal/caller"
	"github.com/yarnkit/yarnkit/yarn"
	"github.com/yarnkit/yarnkit/yarnconf"
)

func TestADeadServerIsPassedOverOnceAndTheTokenStaysOutOfTheURL(t *testing.T) {
	const uri = "kms://http@dead;alive:9600/kms"
	token := yarn.Token{Identifier: []byte("id"), Password: yarn.NewSecret([]byte("secret")), Kind: tokenKind, Service: uri}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		assert.Equal(t, "/kms/v1/keyversion/key@0/_eek?eek_op=decrypt", r.URL.Path+"?"+r.URL.RawQuery)
		assert.Equal(t, auth.EncodeToken(token), r.Header.Get("X-Hadoop-Delegation-Token"))
		fmt.Fprint(w, `{"material": "-_8"}`)
	}))
	defer server.Close()
	var dialled []string
	credentials := auth.New("alice")
	credentials.AddToken(token)
	c, err := New(yarnconf.New(nil), uri, caller.Options{Credentials: credentials, Dial: func(ctx context.Context, network, address string) (net.Conn, error) {
		if dialled = append(dialled, address); address != "alive:9600" {
			return nil, errors.New("connection refused")
		}
		return new(net.Dialer).DialContext(ctx, network, server.Listener.Addr().String())
	}})
	require.NoError(t, err)
	defer c.Close()
	for range 2 {
		key, err := c.Decrypt(t.Context(), EncryptedKey{Name: "key", Version: "key@0"})
		require.NoError(t, err)
		assert.Equal(t, []byte{0xFB, 0xFF}, key)
	}
	assert.Equal(t, []string{"dead:9600", "alive:9600"}, dialled)
}

func TestAServerThatFailsIsPassedOverButARefusalIsFinal(t *testing.T) {
	for _, test := range []struct {
		a, b       int // the servers' statuses
		asked, err string
	}{
		{http.StatusInternalServerError, http.StatusOK, "ab", ""},
		{http.StatusInternalServerError, http.StatusServiceUnavailable, "ab", "answered 500"},
		{http.StatusForbidden, http.StatusOK, "a", "answered 403"},
	} {
		var asked string
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			asked += r.Host
			w.WriteHeader(map[string]int{"a": test.a, "b": test.b}[r.Host])
			fmt.Fprint(w, `{"material": "-_8"}`)
		}))
		t.Cleanup(server.Close)
		c, err := New(yarnconf.New(nil), "kms://http@a;b/kms", caller.Options{Credentials: auth.New("alice"), Dial: func(ctx context.Context, network, _ string) (net.Conn, error) {
			return new(net.Dialer).DialContext(ctx, network, server.Listener.Addr().String())
		}})
		require.NoError(t, err)
		t.Cleanup(c.Close)
		_, err = c.Decrypt(t.Context(), EncryptedKey{Name: "key", Version: "key@0"})
		assert.Equal(t, test.asked, asked)
		if test.err == "" {
			assert.NoError(t, err)
			continue
		}
		assert.ErrorContains(t, err, test.err)
		assert.NotErrorIs(t, err, yarn.ErrUnreachable)
	}
}

func TestOtherKeyProvidersAreRefusedByName(t *testing.T) {
	for _, uri := range []string{"jceks://file/keys", "kms://host:9600/kms", "kms://http@a;:9600/kms", "kms://http@a:1;b:2/kms"} {
		_, err := New(yarnconf.New(nil), uri, caller.Options{Credentials: auth.New("alice")})
		assert.ErrorContains(t, err, uri)
	}
}
