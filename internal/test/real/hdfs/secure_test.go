//go:build hadoop

package hdfs

import (
	"bytes"
	"io"
	"io/fs"
	"maps"
	"os"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/yarnkit/yarnkit/auth"
	"github.com/yarnkit/yarnkit/hadoopfs"
	"github.com/yarnkit/yarnkit/internal/test/conformance/filesystem"
	"github.com/yarnkit/yarnkit/internal/test/hadoop"
	"github.com/yarnkit/yarnkit/internal/test/real/hdfsrig"
	"github.com/yarnkit/yarnkit/yarn"
)

const protection = "dfs.data.transfer.protection"

// kdc is set once the secured cluster has started.
var kdc *hadoop.KDC

// secured has Kerberos and two DataNodes. The first offers every level, and no AES. The second offers privacy alone, with AES.
var secured = hadoop.Share(hadoop.Options{
	Name: "hdfs-secured", HDFS: true, NoYARN: true, DataNodes: make([]hadoop.Node, 2),
	Settings: settings{"dfs.replication": "2", "dfs.blocksize": "1m", protection: "privacy", "dfs.namenode.redundancy.considerLoad": "false"},
	Prepare: func(c *hadoop.Cluster) (err error) {
		if kdc, err = hadoop.Secure(c); err != nil {
			return err
		}
		c.DataNodes[0].Settings[protection] = "authentication,integrity,privacy"
		maps.Copy(c.DataNodes[1].Settings, settings{protection: "privacy", "dfs.encrypt.data.transfer.cipher.suites": "AES/CTR/NoPadding"})
		return os.Setenv("KRB5_CONFIG", kdc.Config)
	},
})

func login(t *testing.T, principal string) *auth.Credentials {
	t.Helper()
	secured.Cluster(t)
	credentials, err := auth.FromKeytab("", kdc.Keytab(principal))
	require.NoError(t, err)
	return credentials
}

// asAlice returns a client that has a Kerberos login and may write in /open.
func asAlice(t *testing.T, s settings) *hdfsrig.Client {
	t.Helper()
	admin := hdfsrig.Open(t, secured.Cluster(t), login(t, "hdfs/localhost"), nil)
	require.NoError(t, admin.MkdirAll(admin.Ctx, "/open", 0o777))
	return hdfsrig.Open(t, secured.Cluster(t), login(t, "alice"), s)
}

func TestEachLevelOfProtection(t *testing.T) {
	cluster := secured.Cluster(t)
	const size = 100_000
	content, err := io.ReadAll(hdfsrig.Content(size))
	require.NoError(t, err)
	for name, tc := range map[string]struct {
		level     string
		node      int
		plainText bool
		aes       bool
	}{
		"authentication":            {"authentication", 0, true, false},
		"integrity":                 {"integrity", 0, true, false},
		"privacy":                   {"privacy", 0, false, false},
		"privacy with AES":          {"privacy", 1, false, true},
		"the setting left out":      {"", 0, true, false},
		"more than the client asks": {"authentication", 1, false, true},
	} {
		t.Run(name, func(t *testing.T) {
			c := asAlice(t, settings{protection: tc.level, "dfs.replication": "1"})
			c.Network.Refuse(cluster.DataNodes[1-tc.node].Address)
			c.Network.Record()
			c.RoundTrip("/open/level", size)
			for _, wire := range [][]byte{c.Network.Sent(), c.Network.Received()} {
				shown := 0
				for at := 0; at+16 <= size; at += 250 {
					if bytes.Contains(wire, content[at:at+16]) {
						shown++
					}
				}
				assert.Equal(t, tc.plainText, shown > 0, "%d pieces of the content are on the wire", shown)
			}
			// Under DIGEST-MD5's own layers each piece ends in the type 1 and its number. The keys for AES take the numbers 0 and 1.
			wrapped := bytes.Contains(c.Network.Received(), []byte{0, 1, 0, 0, 0, 3})
			assert.Equal(t, !tc.aes && (tc.level == "integrity" || tc.level == "privacy"), wrapped)
			c.RoundTrip("/open/level", 2*mb+3)
		})
	}
}

func TestUnderKerberosJavaAndWeReadEachOthersFiles(t *testing.T) {
	cluster := secured.Cluster(t)
	c := asAlice(t, nil)
	c.Write("/open/to-java", mb+1)
	java := hdfsrig.Java(t, cluster, "hash /open/to-java", "write /open/from-java 1100000", "flush /open/unfinished 1000")
	assert.Equal(t, java, []string{c.Hash("/open/to-java"), c.Hash("/open/from-java"), c.Hash("/open/unfinished")})
}

func TestATokenAloneServesUntilItIsCancelled(t *testing.T) {
	cluster := secured.Cluster(t)
	owner := asAlice(t, nil)
	issuer := owner.FS.(hadoopfs.TokenIssuer)
	token, err := issuer.DelegationToken(owner.Ctx, "alice")
	require.NoError(t, err)
	assert.Equal(t, []string{yarn.TokenHDFSDelegation, cluster.NameNode.Address}, []string{token.Kind, token.Service})
	expiry, err := issuer.RenewToken(owner.Ctx, token)
	require.NoError(t, err)
	assert.WithinDuration(t, time.Now().Add(24*time.Hour), expiry, time.Hour)

	holder := auth.New("nobody")
	holder.AddToken(token)
	c := hdfsrig.Open(t, cluster, holder, settings{"dfs.replication": "1"})
	c.Network.Refuse(cluster.DataNodes[0].Address) // It has no AES, and would take its time.
	filesystem.Check(t, c.FS, "/open/contract")
	c.Write("/open/by-token", 1)
	info, err := c.Stat(c.Ctx, "/open/by-token")
	require.NoError(t, err)
	assert.Equal(t, "alice", info.Owner)

	require.NoError(t, issuer.CancelToken(owner.Ctx, token))
	_, err = hdfsrig.Open(t, cluster, holder, nil).Stat(c.Ctx, "/")
	assert.ErrorIs(t, err, yarn.ErrInvalidToken)
	assert.ErrorIs(t, err, fs.ErrPermission)
}

func TestLoginsThatAreOddOrMissing(t *testing.T) {
	cluster := secured.Cluster(t)
	asAlice(t, settings{"dfs.namenode.kerberos.principal": ""}).RoundTrip("/open/no-principal", 1)

	proxy := hdfsrig.Open(t, cluster, login(t, "bob").Proxy("alice"), nil)
	proxy.RoundTrip("/open/by-proxy", 1)
	info, err := proxy.Stat(proxy.Ctx, "/open/by-proxy")
	require.NoError(t, err)
	assert.Equal(t, "alice", info.Owner)

	_, err = hdfsrig.Open(t, cluster, auth.New("alice"), settings{"yarnkit.hdfs.transport": "auto"}).Stat(proxy.Ctx, "/")
	assert.ErrorIs(t, err, fs.ErrPermission)
	assert.ErrorContains(t, err, "run kinit")
	_, err = asAlice(t, settings{"dfs.namenode.kerberos.principal.pattern": "nn/*"}).Stat(proxy.Ctx, "/")
	assert.ErrorContains(t, err, "does not match")
}
