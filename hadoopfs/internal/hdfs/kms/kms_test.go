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

func TestOtherKeyProvidersAreRefusedByName(t *testing.T) {
	for _, uri := range []string{"jceks://file/keys", "kms://host:9600/kms", "kms://http@a;:9600/kms", "kms://http@a:1;b:2/kms"} {
		_, err := New(yarnconf.New(nil), uri, caller.Options{Credentials: auth.New("alice")})
		assert.ErrorContains(t, err, uri)
	}
}
