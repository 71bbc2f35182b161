//go:build hadoop

package logins

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/jcmturner/gokrb5/v8/iana/etypeID"
	"github.com/jcmturner/gokrb5/v8/keytab"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/yarnkit/yarnkit/internal/kerberos"
	"github.com/yarnkit/yarnkit/internal/test/hadoop"
)

// The passwords of the user etl. The KDC holds the current one, as version 3.
const previous, current, future = "Second-password-2", "Third-password-3", "Fourth-password-4"

const aes128, aes256 = etypeID.AES128_CTS_HMAC_SHA1_96, etypeID.AES256_CTS_HMAC_SHA1_96

type entry struct {
	version  uint8
	password string
	keyType  int32
	second   int64
}

var keytabs = []struct {
	name           string
	entries        []entry
	kinit, yarnkit bool // whether each logs in
}{
	{"tidy", []entry{{3, current, aes256, 1}, {3, current, aes128, 1}}, true, true},
	{"labelled too low", []entry{{1, current, aes256, 1}}, true, true},
	{"labelled too high", []entry{{9, current, aes256, 1}}, true, true},
	{"labelled zero, with no time", []entry{{0, current, aes256, 0}}, true, true},
	{"two versions in one second", []entry{{2, previous, aes256, 1}, {3, current, aes256, 1}}, true, true},
	{"the old version added later", []entry{{3, current, aes256, 1}, {2, previous, aes256, 2}}, true, true},
	{"a stronger old key", []entry{{2, previous, aes256, 1}, {3, current, aes128, 2}}, true, true},
	{"a future version", []entry{{2, previous, aes256, 1}, {3, current, aes256, 1}, {4, future, aes256, 1}}, false, true},
	{"a mistyped password, added again", []entry{{3, "typo", aes256, 1}, {3, current, aes256, 2}}, false, true},
	{"a principal made anew", []entry{{7, previous, aes256, 1}, {8, future, aes256, 2}, {3, current, aes256, 3}}, false, true},
	{"out of date", []entry{{1, "first", aes256, 1}, {2, previous, aes256, 2}}, false, false},
	{"too far behind two wrong keys", []entry{{3, current, aes256, 1}, {4, future, aes256, 2}, {5, "fifth", aes256, 3}}, false, false},
}

// tryKeytabs logs in as etl with each keytab, and fetches a ticket for service.
// kinitFails names further keytabs with which kinit fails at this KDC.
func tryKeytabs(t *testing.T, service string, kinitFails ...string) {
	for _, tc := range keytabs {
		table := keytab.New()
		for _, e := range tc.entries {
			require.NoError(t, table.AddEntry("etl", hadoop.Realm, e.password, time.Unix(e.second, 0), e.version, e.keyType))
		}
		data, err := table.Marshal()
		require.NoError(t, err)
		path := filepath.Join(t.TempDir(), "keytab")
		require.NoError(t, os.WriteFile(path, data, 0o600))

		output, err := exec.Command("kinit", "-c", "MEMORY:", "-k", "-t", path, "etl").CombinedOutput()
		assert.Equal(t, tc.kinit && !slices.Contains(kinitFails, tc.name), err == nil, "kinit with %s: %s", tc.name, output)

		login, err := kerberos.FromKeytab("etl", path)
		require.NoError(t, err)
		if err := fetch(t, login, service); tc.yarnkit {
			assert.NoError(t, err, tc.name)
		} else {
			assert.ErrorContains(t, err, "the keytab may be out of date", tc.name)
		}
	}
}

func TestKeytabsWithMITsKDC(t *testing.T) {
	kdc := hadoop.StartKDC(t)
	kdc.Admin(t, "addprinc", "-pw", current, "-kvno", "3", "etl")
	kdc.Admin(t, "modprinc", "-requires_preauth", "yarn/localhost")
	t.Run("without pre-authentication", func(t *testing.T) { tryKeytabs(t, "yarn/localhost") })

	kdc.Admin(t, "modprinc", "+requires_preauth", "etl")
	tryKeytabs(t, "yarn/localhost")
	wrongKeys := 0
	for _, tc := range keytabs {
		switch {
		case !tc.yarnkit:
			wrongKeys += 1 + 2 // kinit's, and ours
		case !tc.kinit:
			wrongKeys += 1 + 1
		}
	}
	log, err := os.ReadFile(filepath.Join(kdc.Dir, "log"))
	require.NoError(t, err)
	assert.Equal(t, wrongKeys, strings.Count(string(log), "PREAUTH_FAILED"), "each counts towards a lockout")
}
