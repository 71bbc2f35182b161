package auth_test

import (
	"os"
	"os/user"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/jcmturner/gokrb5/v8/iana/etypeID"
	"github.com/jcmturner/gokrb5/v8/keytab"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/yarnkit/yarnkit/auth"
	"github.com/yarnkit/yarnkit/yarn"
	"github.com/yarnkit/yarnkit/yarnconf"
)

var (
	simple  = yarnconf.New(nil)
	secured = simple.With("hadoop.security.authentication", "KERBEROS")
)

const containerID = "container_1700000000000_0001_01_000001"

// load calls Load with only the given variables, as KEY=value, of those that it reads.
func load(t *testing.T, conf *yarnconf.Config, variables ...string) (*auth.Credentials, error) {
	for _, name := range []string{"HADOOP_USER_NAME", "HADOOP_PROXY_USER", "HADOOP_TOKEN", "HADOOP_TOKEN_FILE_LOCATION", "CONTAINER_ID", "KRB5KEYTAB", "KRB5PRINCIPAL"} {
		t.Setenv(name, "")
	}
	t.Setenv("KRB5_CONFIG", filepath.Join(t.TempDir(), "krb5.conf"))
	t.Setenv("KRB5CCNAME", filepath.Join(t.TempDir(), "krb5cc"))
	for _, variable := range variables {
		name, value, _ := strings.Cut(variable, "=")
		t.Setenv(name, value)
	}
	return auth.Load(conf)
}

func write(t *testing.T, data []byte) string {
	path := filepath.Join(t.TempDir(), "file")
	require.NoError(t, os.WriteFile(path, data, 0o600))
	return path
}

func tokenFileOf(t *testing.T, kind string) string {
	return write(t, auth.TokenFile{Tokens: map[string]yarn.Token{kind: newToken(kind, kind)}}.Marshal())
}

func TestLoadFindsTheIdentity(t *testing.T) {
	owner, err := user.Current()
	require.NoError(t, err)
	keys := keytab.New()
	require.NoError(t, keys.AddEntry("etl/host", "EXAMPLE.COM", "password", time.Now(), 1, etypeID.AES128_CTS_HMAC_SHA1_96))
	data, err := keys.Marshal()
	require.NoError(t, err)
	withKeytab := "KRB5KEYTAB=" + write(t, data)
	inContainer := []string{"CONTAINER_ID=" + containerID, "USER=submitter"}

	for _, tc := range []struct {
		want      string
		conf      *yarnconf.Config
		variables []string
	}{
		{filepath.Base(owner.Username), simple, []string{"USER=ignored", withKeytab}},
		{"alice", simple, []string{"HADOOP_USER_NAME=alice"}},
		{"submitter", simple, inContainer},
		{"carol via alice", simple, []string{"HADOOP_USER_NAME=alice", "HADOOP_PROXY_USER=carol"}},
		{"etl/host@EXAMPLE.COM", secured, []string{withKeytab, "HADOOP_USER_NAME=ignored"}},
		{"carol via etl/host@EXAMPLE.COM", secured, []string{withKeytab, "KRB5PRINCIPAL=etl/host", "HADOOP_PROXY_USER=carol"}},
		{"submitter", secured, inContainer},
		{"alice", secured, []string{"HADOOP_USER_NAME=alice", "HADOOP_TOKEN_FILE_LOCATION=" + tokenFileOf(t, yarn.TokenRMDelegation)}},
	} {
		c, err := load(t, tc.conf, tc.variables...)
		require.NoError(t, err, tc.variables)
		assert.Equal(t, tc.want, c.String())
	}
}

func TestLoadGathersTokensFromEverySource(t *testing.T) {
	conf := simple.With("hadoop.token.files", tokenFileOf(t, "a")).With("hadoop.tokens", auth.EncodeToken(newToken("b", "b")))
	c, err := load(t, conf, "HADOOP_PROXY_USER=carol",
		"HADOOP_TOKEN_FILE_LOCATION="+tokenFileOf(t, "c")+", "+tokenFileOf(t, "d"), "HADOOP_TOKEN="+auth.EncodeToken(newToken("e", "e")))
	require.NoError(t, err)
	assert.Equal(t, []yarn.Token{newToken("a", "a"), newToken("b", "b"), newToken("c", "c"), newToken("d", "d"), newToken("e", "e")}, c.Tokens())
}

func TestLoadNamesWhatIsWrong(t *testing.T) {
	_, err := load(t, simple, "HADOOP_TOKEN_FILE_LOCATION="+write(t, []byte("damaged")))
	assert.ErrorContains(t, err, "HADOOP_TOKEN_FILE_LOCATION")

	cutShort := auth.EncodeToken(newToken("kind", "service"))[:24]
	_, err = load(t, simple, "HADOOP_TOKEN="+cutShort)
	require.ErrorContains(t, err, "not an encoded token")
	assert.NotContains(t, err.Error(), cutShort)

	_, err = load(t, secured, "HADOOP_USER_NAME=alice")
	assert.ErrorIs(t, err, auth.ErrKerberos, "a name does not stand in for a ticket")
	assert.ErrorContains(t, err, "run kinit")
}

func TestAMissingTokenFileIsOnlyAWarning(t *testing.T) {
	gone := filepath.Join(t.TempDir(), "gone")
	c, err := load(t, simple, "HADOOP_USER_NAME=alice@CORP", "HADOOP_TOKEN_FILE_LOCATION="+gone+","+tokenFileOf(t, "a"))
	require.NoError(t, err)
	assert.Len(t, c.Tokens(), 1)
	require.Len(t, c.Warnings(), 1)
	assert.Contains(t, c.Warnings()[0], gone)
}
