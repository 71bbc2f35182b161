//go:build hadoop

package secure

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/yarnkit/yarnkit/auth"
	"github.com/yarnkit/yarnkit/client"
	"github.com/yarnkit/yarnkit/hadoopfs"
	"github.com/yarnkit/yarnkit/internal/test/hadoop"
	"github.com/yarnkit/yarnkit/yarn"
	"github.com/yarnkit/yarnkit/yarnconf"
)

func TestSeveralIdentitiesInOneProcess(t *testing.T) {
	fromCache := func(principal string) *auth.Credentials {
		credentials, err := auth.FromTicketCache("FILE:" + kinit(t, principal))
		require.NoError(t, err)
		return credentials
	}
	for name, tc := range map[string]struct {
		credentials *auth.Credentials
		user        string
	}{
		"keytab":                    {login(t, "alice"), "alice"},
		"keytab with SHA-2 keys":    {login(t, "bob"), "bob"},
		"keytab of another realm":   {login(t, "carol"), "carol"},
		"cache":                     {fromCache("alice"), "alice"},
		"cache of another realm":    {fromCache("carol@" + hadoop.OtherRealm), "carol"},
		"proxy user":                {login(t, "bob").Proxy("alice"), "alice"},
		"proxy user from the cache": {fromCache("bob").Proxy("alice"), "alice"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			assertKnownAs(t, config(t), tc.credentials, tc.user)
		})
	}
}

// assertKnownAs checks whom the ResourceManager (by SASL) and the NameNode (by SPNEGO) take the caller for.
func assertKnownAs(t *testing.T, conf *yarnconf.Config, credentials *auth.Credentials, user string) {
	t.Helper()
	rm := connect(t, conf, client.Options{Credentials: credentials})
	report, err := rm.Submit(patiently(t), yarn.SubmissionContext{Unmanaged: true})
	require.NoError(t, err)
	assert.Equal(t, user, report.User)
	require.NoError(t, rm.Kill(patiently(t), report.ID, ""))

	home, err := openHDFS(t, credentials).Home(patiently(t))
	require.NoError(t, err)
	assert.Equal(t, "/user/"+user, home)
}

func TestSHA2SessionKeysThroughAnIncludedFile(t *testing.T) {
	conf := config(t)
	path := filepath.Join(t.TempDir(), "krb5.conf")
	text := "[libdefaults]\ndns_canonicalize_hostname = fallback\ndefault_tgs_enctypes = aes256-sha2\ninclude " + kdc.Config + "\n"
	require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
	t.Setenv("KRB5_CONFIG", path)
	for _, level := range levels {
		assertKnownAs(t, conf.With(protectionKey, level), login(t, "bob"), "bob")
	}
	log, err := os.ReadFile(filepath.Join(kdc.Dir, "log"))
	require.NoError(t, err)
	assert.Regexp(t, `ses=aes256-cts-hmac-sha384-192\(20\)}, bob@\S+ for yarn/localhost`, string(log))
}

func TestRefusalsSayWhatToDo(t *testing.T) {
	c, conf, alice := cluster(t), config(t), login(t, "alice")
	at := func(address string) *yarnconf.Config {
		return conf.With("yarn.resourcemanager.ha.enabled", "false").With("yarn.resourcemanager.address", address)
	}
	const principalKey = "yarn.resourcemanager.principal"
	for name, tc := range map[string]struct {
		conf        *yarnconf.Config
		credentials *auth.Credentials
		want        string
	}{
		"simple client":      {conf.With("hadoop.security.authentication", "simple"), auth.New("alice"), "the cluster needs Kerberos"},
		"no login":           {conf, auth.New("alice"), "run kinit"},
		"refused proxy user": {conf, login(t, "bob").Proxy("carol"), "hadoop.proxyuser.bob.hosts"},
		"not a proxy":        {conf, alice.Proxy("bob"), "alice@YARNKIT.TEST is not allowed to impersonate bob"},
		"other principal":    {conf.With(principalKey, "rm/_HOST@YARNKIT.TEST"), alice, `calls itself "yarn/localhost"`},
		"no principal":       {conf.With(principalKey, ""), alice, principalKey + " is not set"},
		"other pattern":      {conf.With(principalKey+".pattern", "rm/*"), alice, "does not match"},
		"web port":           {at(c.Active(t).WebAddress), alice, "web port"},
		// The login ends before any call, so the DataNode can stand for any daemon without privacy.
		"missing level": {at(c.DataNode.Settings["dfs.datanode.ipc.address"]).With(principalKey, "hdfs/_HOST"), alice, `asks for "privacy", but the server offers only "authentication"`},
	} {
		t.Run(name, func(t *testing.T) {
			_, err := connect(t, tc.conf, client.Options{Credentials: tc.credentials}).Metrics(patiently(t))
			require.ErrorContains(t, err, tc.want)
			t.Log(err)
		})
	}

	_, err := connect(t, conf.With(principalKey, "").With(principalKey+".pattern", "{rm,yarn}/*@YARNKIT.TEST"), client.Options{Credentials: alice}).Metrics(patiently(t))
	assert.NoError(t, err, "a pattern that matches")
}

func TestResourceManagerTokenIsRenewedAndCancelled(t *testing.T) {
	cluster(t)
	ctx := patiently(t)
	owner := connect(t, config(t), client.Options{Credentials: login(t, "alice")})
	renewer := connect(t, config(t), client.Options{Credentials: login(t, "bob")})
	token, err := owner.DelegationToken(ctx, "bob")
	require.NoError(t, err)
	holder := auth.New("alice")
	holder.AddToken(token)
	use := func() error {
		_, err := connect(t, config(t), client.Options{Credentials: holder}).Metrics(ctx)
		return err
	}
	require.NoError(t, use())

	_, err = owner.RenewToken(ctx, token)
	assert.ErrorContains(t, err, "non-matching renewer")
	expiry, err := renewer.RenewToken(ctx, token)
	require.NoError(t, err)
	assert.WithinDuration(t, time.Now().Add(24*time.Hour), expiry, time.Hour)

	require.NoError(t, owner.CancelToken(ctx, token))
	assert.ErrorIs(t, use(), yarn.ErrInvalidToken)
}

func TestHDFSTokenIsRenewedAndCancelled(t *testing.T) {
	cluster(t)
	ctx := patiently(t)
	owner := openHDFS(t, login(t, "alice")).(hadoopfs.TokenIssuer)
	token, err := owner.DelegationToken(ctx, "bob")
	require.NoError(t, err)
	holder := auth.New("alice")
	holder.AddToken(token)
	fsys := openHDFS(t, holder)
	const name = "/user/alice/by-token"
	require.NoError(t, fsys.Create(ctx, name, strings.NewReader("text"), 0o600))
	info, err := fsys.Stat(ctx, name)
	require.NoError(t, err)
	assert.Equal(t, "alice", info.Owner)

	expiry, err := openHDFS(t, login(t, "bob")).(hadoopfs.TokenIssuer).RenewToken(ctx, token)
	require.NoError(t, err)
	assert.WithinDuration(t, time.Now().Add(24*time.Hour), expiry, time.Hour)

	require.NoError(t, owner.CancelToken(ctx, token))
	// A NameNode checks a token when a connection logs in, so this takes a new one.
	_, err = openHDFS(t, holder).Stat(ctx, name)
	require.ErrorIs(t, err, yarn.ErrInvalidToken)
	assert.NotContains(t, err.Error(), auth.EncodeToken(token))
}

func TestHTTPSNeedsTheCertificateAuthority(t *testing.T) {
	conf := config(t).With("ssl.client.truststore.location", "").With("yarnkit.hdfs.transport", "webhdfs")
	fsys, name, err := hadoopfs.Open(conf, "/", hadoopfs.Options{Credentials: login(t, "alice")})
	require.NoError(t, err)
	defer fsys.Close()
	_, err = fsys.Stat(patiently(t), name)
	assert.ErrorContains(t, err, "yarnkit.tls.ca-file")
}
