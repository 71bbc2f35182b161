//go:build hadoop

package logins

import (
	"crypto/rand"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/yarnkit/yarnkit/internal/kerberos"
	"github.com/yarnkit/yarnkit/internal/test/hadoop"
)

// followsKinit checks that a login from the default cache, which is a collection, sees what klist sees.
func followsKinit(t *testing.T, kdc *hadoop.KDC) {
	t.Cleanup(func() { tool(t, "kdestroy", "-A") })
	_, err := kerberos.FromCache("")
	require.ErrorContains(t, err, "there is no ticket")

	var logins []*kerberos.Login
	var aliceCache string
	for _, user := range []string{"alice", "bob"} {
		tool(t, "kinit", "-k", "-t", kdc.Keytab(user), user)
		tool(t, "kvno", "hdfs/localhost") // a second credential
		l, err := kerberos.FromCache("")
		require.NoError(t, err)
		listing := tool(t, "klist")
		assert.Contains(t, listing, "Default principal: "+l.Principal()+"\n")
		assert.NoError(t, fetch(t, l, "yarn/localhost"))
		if logins = append(logins, l); user == "alice" {
			aliceCache = strings.Fields(listing)[2] // after "Ticket cache:"
		}
	}
	assert.ErrorContains(t, fetch(t, logins[0], "HTTP/localhost"), "now belongs to bob")
	named, err := kerberos.FromCache(aliceCache)
	require.NoError(t, err)
	assert.Equal(t, "alice@"+hadoop.Realm, named.Principal(), aliceCache)

	tool(t, "kswitch", "-p", "alice")
	var threads sync.WaitGroup
	for range 8 {
		threads.Go(func() {
			if l, err := kerberos.FromCache(""); assert.NoError(t, err) {
				assert.Equal(t, "alice@"+hadoop.Realm, l.Principal())
			}
		})
	}
	threads.Wait()

	tool(t, "kdestroy", "-A")
	assert.ErrorContains(t, fetch(t, logins[0], "HTTP/localhost"), "there is no ticket")
}

func TestAFolderOfCaches(t *testing.T) {
	t.Setenv("KRB5CCNAME", "DIR:"+t.TempDir())
	followsKinit(t, hadoop.StartKDC(t))
}

func TestKCM(t *testing.T) {
	for name, start := range map[string]func(*hadoop.KDC) (*hadoop.KCM, error){"Heimdal": (*hadoop.KDC).StartKCM, "SSSD": (*hadoop.KDC).StartSSSD} {
		t.Run(name, func(t *testing.T) {
			kdc := hadoop.StartKDC(t)
			kcm, err := start(kdc)
			require.NoError(t, err)
			t.Setenv("KRB5_CONFIG", kcm.Config)
			t.Setenv("KRB5CCNAME", "")
			require.NoError(t, os.Unsetenv("KRB5CCNAME")) // MIT's tools take an empty name for a file's.
			followsKinit(t, kdc)
		})
	}
}

// The test runs itself again as a plain user of a new user namespace, whose keyrings are its own.
func TestKeyrings(t *testing.T) {
	const variable = "YARNKIT_TEST_KDC"
	if dir := os.Getenv(variable); dir != "" {
		unique := "yarnkit-" + rand.Text()
		for _, name := range []string{"persistent:4242", "persistent:", "user:" + unique, "session:" + unique, unique + "-legacy"} {
			t.Run(name, func(t *testing.T) {
				t.Setenv("KRB5CCNAME", "KEYRING:"+name)
				followsKinit(t, &hadoop.KDC{Dir: dir})
			})
		}
		return
	}
	t.Setenv(variable, hadoop.StartKDC(t).Dir)
	self, err := filepath.Abs(os.Args[0])
	require.NoError(t, err)
	output := tool(t, "unshare", "--map-user=4242", "--map-group=4242", "keyctl", "session", "-", self, "-test.v", "-test.run=^"+t.Name()+"$")
	assert.Equal(t, 6, strings.Count(output, "--- PASS"), output)
}
