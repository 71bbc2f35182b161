package kerberos

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/jcmturner/gokrb5/v8/iana/etypeID"
	"github.com/jcmturner/gokrb5/v8/keytab"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/yarnkit/yarnkit/yarnconf"
)

func TestUnusableCachesSayWhatToDo(t *testing.T) {
	dir := useFiles(t, map[string]string{
		"krb5.conf": "[libdefaults]\ndefault_ccache_name = KCM:\nkcm_socket = $DIR/socket",
		"empty":     "",
		"cut":       "\x05\x04\x00\x0c\x00\x01",
		"no-ticket": "\x05\x03" + "\x00\x00\x00\x01\x00\x00\x00\x01" + "\x00\x00\x00\x01R" + "\x00\x00\x00\x01a",
	})
	t.Setenv("KRB5CCNAME", "")
	for name, want := range map[string]string{
		"":                                    "the ticket cache KCM:: no KCM server answers",
		"DIR:" + dir:                          "there is no ticket in DIR:",
		"API:0A1B":                            "API, and only DIR, FILE, KCM, KEYRING caches can be read: run `kinit -c FILE:",
		filepath.Join(dir, "missing"):         "there is no ticket in",
		"FILE:" + filepath.Join(dir, "empty"): "there is no ticket in FILE:",
		filepath.Join(dir, "cut"):             "is damaged",
		filepath.Join(dir, "no-ticket"):       "no ticket-granting ticket: run kinit",
	} {
		_, err := FromCache(name)
		assert.ErrorIs(t, err, ErrLogin, name)
		assert.ErrorContains(t, err, want)
	}
}

func keytabOf(t *testing.T, keyType int32, names ...string) (data string, key []byte) {
	keys := keytab.New()
	for _, name := range names {
		require.NoError(t, keys.AddEntry(name, "R.TEST", "password", time.Now(), 1, keyType))
	}
	encoded, err := keys.Marshal()
	require.NoError(t, err)
	return string(encoded), keys.Entries[0].Key.KeyValue
}

func TestThePrincipalIsCompletedFromTheKeytabAndTheHost(t *testing.T) {
	host, err := os.Hostname()
	require.NoError(t, err)
	local := "etl/" + strings.ToLower(host)
	keys, _ := keytabOf(t, etypeID.AES128_CTS_HMAC_SHA256_128, "alice", local)
	path := filepath.Join(useFiles(t, map[string]string{"keytab": keys}), "keytab")
	for name, want := range map[string]string{"": "alice", "alice": "alice", "etl/_HOST@R.TEST": local} {
		l, err := FromKeytab(name, path)
		require.NoError(t, err)
		assert.Equal(t, want+"@R.TEST", l.Principal())
	}
}

func TestUnusableKeytabsAreExplainedWithoutTheirKeys(t *testing.T) {
	keys, key := keytabOf(t, etypeID.AES128_CTS_HMAC_SHA1_96, "bob", "carol")
	old, _ := keytabOf(t, etypeID.RC4_HMAC, "alice")
	dir := useFiles(t, map[string]string{"others": keys, "cut": keys[:len(keys)-9], "rc4": old, "empty": ""})
	for name, want := range map[string]string{
		"others":  `no AES key for alice@R.TEST; its principals are ["bob@R.TEST" "carol@R.TEST"]`,
		"rc4":     "no AES key for alice@R.TEST",
		"cut":     "is not a keytab",
		"empty":   "is not a keytab",
		"missing": "cannot read the keytab",
	} {
		_, err := FromKeytab("alice", filepath.Join(dir, name))
		require.ErrorIs(t, err, ErrLogin)
		assert.ErrorContains(t, err, want)
		assert.NotContains(t, err.Error(), string(key))
	}
}

func TestTheServersPrincipalIsCheckedAgainstTheConfiguration(t *testing.T) {
	const key = "principal"
	l := &Login{principal: principal{"alice", "HOME.TEST"}, profile: &profile{relations: []relation{{"domain_realm", "", ".corp.test", "CORP.TEST"}}}}
	for _, tc := range []struct{ key, value, want string }{
		{key, "rm/_HOST@OTHER.TEST", "rm/rm1.corp.test@OTHER.TEST"},
		{key, "rm/rm1.corp.test", "rm/rm1.corp.test@CORP.TEST"},
		{key, "rm/rm2.corp.test", ""},
		{key, "", ""},
		{key + ".pattern", "*", "rm/rm1.corp.test@CORP.TEST"},
		{key + ".pattern", "{yarn,rm}/rm[0-9].*@CORP.TES?", "rm/rm1.corp.test@CORP.TEST"},
		{key + ".pattern", "rm/rm[!1].*", ""},
		{key + ".pattern", "rm/rm1.corp", ""},
		{key + ".pattern", "{rm/*", ""},
	} {
		got, err := l.CheckServer(t.Context(), yarnconf.New(map[string]string{tc.key: tc.value}), key, "RM1.corp.test", "rm/rm1.corp.test")
		assert.Equal(t, tc.want, got, tc.value)
		assert.Equal(t, tc.want == "", err != nil, tc.value)
	}
}
