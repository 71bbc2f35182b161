//go:build hadoop

package kerberos

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/yarnkit/yarnkit/internal/test/hadoop"
	"github.com/yarnkit/yarnkit/yarn"
)

func fetch(t *testing.T, l *Login, service string) error {
	_, err := l.SASL(t.Context(), service+"@"+hadoop.Realm, nil)
	return err
}

func keytabLogin(t *testing.T, name, path string) *Login {
	l, err := FromKeytab(name, path)
	require.NoError(t, err)
	return l
}

func TestAnExpiredCacheSaysSoAndARefreshedOneIsPickedUp(t *testing.T) {
	kdc := hadoop.StartKDC(t)
	cache := filepath.Join(t.TempDir(), "krb5cc")
	kdc.Kinit(t, "alice", cache)
	l, err := FromCache(cache)
	require.NoError(t, err)

	kdc.Kinit(t, "alice", cache, "-l", "2s")
	time.Sleep(3 * time.Second)
	assert.Regexp(t, "expired at .*: run kinit", fetch(t, l, "yarn/localhost"))

	kdc.Kinit(t, "bob", cache)
	assert.ErrorContains(t, fetch(t, l, "yarn/localhost"), "now belongs to bob")

	kdc.Kinit(t, "alice", cache)
	assert.NoError(t, fetch(t, l, "yarn/localhost"))
}

func TestAKeytabLoginOutlivesItsTicketAndItsKey(t *testing.T) {
	kdc := hadoop.StartKDC(t)
	const life = 5 * time.Second
	kdc.Admin(t, "modprinc", "-maxlife", life.String(), "alice")
	l := keytabLogin(t, "alice", kdc.Keytab("alice"))
	require.NoError(t, fetch(t, l, "yarn/localhost"))
	time.Sleep(life + time.Second)

	kdc.Admin(t, "cpw", "-randkey", "alice")
	assert.ErrorContains(t, fetch(t, l, "yarn/localhost"), "the keytab may be out of date")

	kdc.Admin(t, "ktadd", "-k", kdc.Keytab("alice"), "alice")
	assert.NoError(t, fetch(t, l, "yarn/localhost"))
}

func TestTicketsAreKeptWhileTheyLast(t *testing.T) {
	kdc := hadoop.StartKDC(t)
	l := keytabLogin(t, "bob", kdc.Keytab("bob"))
	first, err := l.Negotiate(t.Context(), "127.0.0.1")
	require.NoError(t, err)

	kdc.Admin(t, "delprinc", "HTTP/localhost")
	second, err := l.Negotiate(t.Context(), "127.0.0.1")
	require.NoError(t, err)
	assert.NotEqual(t, first, second, "a server refuses a header that it has seen")
}

func TestTheKDCsRefusalsSayWhatToDo(t *testing.T) {
	kdc := hadoop.StartKDC(t)
	assert.ErrorContains(t, fetch(t, keytabLogin(t, "alice", kdc.Keytab("alice")), "rm/localhost"), "the KDC does not know the service rm/localhost@YARNKIT.TEST")

	kdc.Admin(t, "delprinc", "bob")
	assert.ErrorContains(t, fetch(t, keytabLogin(t, "bob", kdc.Keytab("bob")), "yarn/localhost"), "the KDC does not know bob@YARNKIT.TEST")

	cache := filepath.Join(t.TempDir(), "krb5cc")
	kdc.Kinit(t, "alice", cache)
	synctest.Test(t, func(t *testing.T) { // whose clock is in the year 2000
		fromCache, err := FromCache(cache)
		require.NoError(t, err)
		assert.ErrorContains(t, fetch(t, fromCache, "yarn/localhost"), "clock skew")
		assert.ErrorContains(t, fetch(t, keytabLogin(t, "alice", kdc.Keytab("alice")), "yarn/localhost"), "clock skew")
	})

	down := fmt.Sprintf("[realms]\n%s = {\nkdc = %s\n}\n", hadoop.Realm, hadoop.FreeAddress("127.0.0.1"))
	require.NoError(t, os.WriteFile(kdc.Config, []byte(down), 0o600))
	err := fetch(t, keytabLogin(t, "alice", kdc.Keytab("alice")), "yarn/localhost")
	assert.ErrorContains(t, err, "cannot reach a KDC of YARNKIT.TEST")
	assert.ErrorIs(t, err, yarn.ErrUnreachable)
}
