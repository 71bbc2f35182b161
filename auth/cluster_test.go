package auth_test

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/jcmturner/gokrb5/v8/iana/etypeID"
	"github.com/jcmturner/gokrb5/v8/keytab"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/yarnkit/yarnkit/auth"
	"github.com/yarnkit/yarnkit/internal/format/manifest"
)

const rulesKey = "hadoop.security.auth_to_local"

func keytabFor(t *testing.T, name, realm string) string {
	keys := keytab.New()
	require.NoError(t, keys.AddEntry(name, realm, "password", time.Now(), 1, etypeID.AES128_CTS_HMAC_SHA1_96))
	data, err := keys.Marshal()
	require.NoError(t, err)
	return write(t, data)
}

func TestLoadNamesTheUserAsTheClusterDoes(t *testing.T) {
	conf := secured.With(rulesKey, `RULE:[1:$1](svc_.*)s/svc_// DEFAULT`)
	homeRealm := "KRB5_CONFIG=" + write(t, []byte("[libdefaults]\ndefault_realm = R"))
	for _, tc := range []struct{ name, realm, want, warning string }{
		{"svc_web", "R", "web", ""},
		{"etl/host", "R", "etl", ""},
		{"carol", "OTHER", "carol", rulesKey + ` gives no short name for "carol@OTHER": no rule applies; assuming carol`},
	} {
		c, err := load(t, conf, homeRealm, "KRB5KEYTAB="+keytabFor(t, tc.name, tc.realm))
		require.NoError(t, err)
		assert.Equal(t, tc.want, c.User())
		assert.Equal(t, tc.name+"@"+tc.realm, c.Principal())
		assert.Equal(t, tc.warning, append(c.Warnings(), "")[0])
		assert.Same(t, c, c.ForCluster(conf))
	}
}

func TestWithoutKerberosOnlyARealmOrAHostIsCut(t *testing.T) {
	for given, want := range map[string]string{
		"700123": "700123", `CORP\ann`: `CORP\ann`, "Ann Lee": "Ann Lee", "zoë": "zoë", "ann@corp.test": "ann", "etl/host": "etl",
	} {
		c := auth.New(given).Proxy(given).ForCluster(simple)
		assert.Equal(t, []string{want, want}, []string{c.User(), c.RealUser()})
		assert.Empty(t, c.Warnings())
	}
}

func TestOneLoginServesClustersWithDifferentRules(t *testing.T) {
	login := auth.New("Ann@CORP")
	lower := login.ForCluster(simple.With(rulesKey, "RULE:[1:$1]/L"))
	prefixed := lower.ForCluster(simple.With(rulesKey, "RULE:[1:corp-$1]"))
	assert.Equal(t, []string{"Ann@CORP", "ann", "corp-Ann"}, []string{login.User(), lower.User(), prefixed.User()})

	login.AddToken(newToken("a", "a"))
	prefixed.AddToken(newToken("b", "b"))
	for _, c := range []*auth.Credentials{login, lower, prefixed} {
		assert.Len(t, c.Tokens(), 2)
	}
}

func TestAStagedKeytabKeepsTheApplicationsUser(t *testing.T) {
	path := keytabFor(t, "svc_web", "R")
	t.Chdir(filepath.Dir(path))
	require.NoError(t, os.Rename(path, manifest.KeytabName))
	c, err := load(t, secured, "CONTAINER_ID="+containerID, "USER=web", manifest.EnvPrincipal+"=svc_web@R")
	require.NoError(t, err)
	assert.Equal(t, "web", c.User())
	assert.Empty(t, c.Warnings())
}
