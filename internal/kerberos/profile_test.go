package kerberos

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/jcmturner/gokrb5/v8/config"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// useFiles writes files, in which $DIR is their folder, and makes krb5.conf among them the configuration.
func useFiles(t *testing.T, files map[string]string) (dir string) {
	dir = t.TempDir()
	for name, text := range files {
		path := filepath.Join(dir, name)
		require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o700))
		require.NoError(t, os.WriteFile(path, []byte(strings.ReplaceAll(text, "$DIR", dir)), 0o600))
	}
	t.Setenv("KRB5_CONFIG", filepath.Join(dir, "absent")+string(filepath.ListSeparator)+filepath.Join(dir, "krb5.conf"))
	return dir
}

const enterpriseConf = `# Written by a tool.
includedir $DIR/conf.d/

[logging]
 default = FILE:/var/log/krb5libs.log

[libdefaults]
 default_realm = CORP.TEST
 dns_canonicalize_hostname = fallback
 dns_lookup_kdc = off
 spake_preauth_groups = edwards25519
 include $DIR/extra
 udp_preference_limit = 1
 CORP.TEST = {
  clockskew = 1
 }

[realms]
 CORP.TEST =
 {
  kdc = kdc1.corp.test
  auth_to_local = RULE:[1:$1@$0](^.*@AD\.TEST$)s/@.{7}//
  auth_to_local_names = {
   kdc = nobody
  }
  kdc = tcp/[::1]:750
 }*

[domain_realm]
 .corp.test = CORP.TEST
`

func TestAConfigurationOfTheKindThatPeopleHave(t *testing.T) {
	useFiles(t, map[string]string{
		"krb5.conf":              enterpriseConf,
		"conf.d/crypto-policies": "\ufeff[libdefaults]\r\npermitted_enctypes = camellia256-cts-cmac, aes256-cts-hmac-sha384-192 aes128-cts\r\n",
		"conf.d/site.conf":       "[domain_realm]\n.corp.test = FIRST.TEST\n[realms]\nCORP.TEST = {\nkdc = kdc0.corp.test:88\n}\n",
		"conf.d/site.conf.orig":  "[libdefaults]\ndefault_realm = STALE.TEST\n",
		"extra":                  "[appdefaults]\nclockskew = 2\n",
	})
	p, err := loadProfile()
	require.NoError(t, err)
	conf := p.gokrb5()
	assert.Equal(t, "CORP.TEST", conf.LibDefaults.DefaultRealm)
	assert.False(t, conf.LibDefaults.DNSLookupKDC)
	assert.Equal(t, 1, conf.LibDefaults.UDPPreferenceLimit, "the section goes on after an include")
	assert.Equal(t, config.New().LibDefaults.Clockskew, conf.LibDefaults.Clockskew)
	assert.Equal(t, []int32{20, 17}, conf.LibDefaults.DefaultTGSEnctypeIDs)
	assert.Equal(t, "FIRST.TEST", conf.ResolveRealm("rm.corp.test"))
	assert.Contains(t, conf.Realms, config.Realm{Realm: "CORP.TEST", KDC: []string{"kdc0.corp.test:88", "kdc1.corp.test:88", "[::1]:750"}})
}

func TestSHA2KeysAreAllowedUnlessTheListNamesOthers(t *testing.T) {
	for _, list := range []string{"", "permitted_enctypes = DEFAULT -rc4", "default_tgs_enctypes = aes"} {
		useFiles(t, map[string]string{"krb5.conf": "[libdefaults]\n" + list})
		p, err := loadProfile()
		require.NoError(t, err)
		assert.Equal(t, []int32{18, 17, 20, 19}, p.gokrb5().LibDefaults.DefaultTGSEnctypeIDs, list)
	}
}

func TestAListOfKeyTypesAddsAndRemovesInOrder(t *testing.T) {
	for list, want := range map[string][]int32{
		"DEFAULT -aes128-cts -aes128-sha2": {18, 20},
		"aes256-sha2, aes":                 {20, 18, 17, 19},
		"default -AES +AES128-CTS":         {17},
		"aes256-cts aes256-sha1":           {18},
		"rc4":                              {18, 17, 20, 19},
	} {
		useFiles(t, map[string]string{"krb5.conf": "[libdefaults]\npermitted_enctypes = " + list})
		p, err := loadProfile()
		require.NoError(t, err)
		assert.Equal(t, want, p.allowedKeyTypes("default_tkt_enctypes"), list)
	}
}

func TestADomainCoversItsHostsWithOrWithoutALeadingDot(t *testing.T) {
	useFiles(t, map[string]string{"krb5.conf": `[domain_realm]
corp.test = CORP.TEST
lab.corp.test = ITSELF.TEST
.lab.corp.test = LAB.TEST
.only.test = ONLY.TEST
`})
	p, err := loadProfile()
	require.NoError(t, err)
	for host, want := range map[string]string{
		"corp.test": "CORP.TEST", "rm.dc.corp.test": "CORP.TEST", "notcorp.test": "",
		"lab.corp.test": "ITSELF.TEST", "rm.lab.corp.test": "LAB.TEST", "only.test": "",
	} {
		assert.Equal(t, want, p.gokrb5().ResolveRealm(host), host)
	}
}

func TestAFolderMayStandInTheListOfConfigurations(t *testing.T) {
	dir := useFiles(t, map[string]string{
		"a.orig": "[libdefaults]\ndefault_realm = STALE.TEST\n",
		"site":   "[libdefaults]\ndefault_realm = CORP.TEST\n",
	})
	t.Setenv("KRB5_CONFIG", dir)
	assert.Equal(t, "CORP.TEST", DefaultRealm())
}

func TestABadConfigurationIsLocated(t *testing.T) {
	for text, want := range map[string]string{
		"[libdefaults]\n\ndefault_realm": "krb5.conf:3: expected",
		"include $DIR/krb5.conf":         "include itself?",
		"include $DIR/missing":           "missing",
	} {
		useFiles(t, map[string]string{"krb5.conf": text})
		_, err := loadProfile()
		assert.ErrorIs(t, err, ErrLogin)
		assert.ErrorContains(t, err, want)
	}
}

func FuzzProfile(f *testing.F) {
	f.Add(enterpriseConf)
	f.Fuzz(func(t *testing.T, text string) {
		var p profile
		if p.parse("krb5.conf", text, func(_, _ string) error { return nil }) == nil {
			require.Subset(t, aesKeyTypes, p.gokrb5().LibDefaults.DefaultTGSEnctypeIDs)
		}
	})
}
