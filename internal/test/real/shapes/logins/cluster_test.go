//go:build hadoop

package logins

import (
	"context"
	"crypto/rand"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/yarnkit/yarnkit/appsubmit"
	"github.com/yarnkit/yarnkit/auth"
	"github.com/yarnkit/yarnkit/client"
	"github.com/yarnkit/yarnkit/hadoopfs"
	"github.com/yarnkit/yarnkit/internal/test/authority"
	"github.com/yarnkit/yarnkit/internal/test/hadoop"
	"github.com/yarnkit/yarnkit/internal/test/real/programs"
	"github.com/yarnkit/yarnkit/yarnconf"
)

const rulesKey = "hadoop.security.auth_to_local"

const home = "/user/web"

// rules map services and the accounts named svc_*, and nobody else.
const rules = `
	RULE:[2:$1@$0](.*@\QYARNKIT.TEST\E$)s/@.*//
	RULE:[1:$1@$0](svc_.*@YARNKIT\.TEST)s/^svc_(.*)@.*/$1//L`

// cluster has HDFS, HTTPS with certificates that have only a common name, and one node on a host of its own.
type cluster struct {
	*hadoop.Cluster
	ad   hadoop.ActiveDirectory
	conf *yarnconf.Config
	// ticket is the variable that names a cache with the ticket of svc_web.
	ticket string
}

func startCluster(t *testing.T, ad hadoop.ActiveDirectory) cluster {
	elsewhere := filepath.Join(t.TempDir(), "krb5.conf")
	require.NoError(t, os.WriteFile(elsewhere, []byte("[libdefaults]\ndefault_realm = "+hadoop.OtherRealm+"\ninclude "+ad.Config+"\n"), 0o600))
	c := cluster{ad: ad, ticket: "KRB5CCNAME=" + filepath.Join(t.TempDir(), "krb5cc")}
	c.Cluster = hadoop.Start(t, hadoop.Options{
		Name: "logins", HDFS: true, Hosts: true, Nodes: []hadoop.Node{{}},
		Settings:        hadoop.Settings{rulesKey: rules, "yarn.acl.enable": "true", "yarn.admin.acl": "yarn"},
		ResourceManager: hadoop.Extras{Settings: maps.Clone(queues)},
		Prepare: func(c *hadoop.Cluster) error {
			err := ad.Secure(c)
			for _, d := range c.Daemons() {
				d.Settings[rulesKey] = rules
			}
			// Containers have another default realm than the submitter.
			c.NodeManagers[0].Settings["yarn.nodemanager.admin-env"] = "KRB5_CONFIG=" + elsewhere
			return err
		},
	})
	var err error
	c.conf, err = yarnconf.LoadDir(c.ConfDir)
	require.NoError(t, err)
	ad.Kinit(t, "svc_web", strings.TrimPrefix(c.ticket, "KRB5CCNAME="))

	// Only the administrator can make a home folder, so staging under any other name is denied.
	require.NoError(t, c.files(t, c.conf, "hdfs/"+c.Host).MkdirAll(patiently(t), home, 0o777))
	return c
}

func (c cluster) user(env ...string) programs.User {
	return programs.User{Cluster: c.Cluster, Env: env}
}

func (c cluster) login(t *testing.T, name string) *auth.Credentials {
	credentials, err := auth.FromKeytab(name, c.ad.Keytab(name))
	require.NoError(t, err)
	return credentials
}

func (c cluster) connect(t *testing.T, name string) *client.Client {
	rm, err := client.New(c.conf, client.Options{Credentials: c.login(t, name)})
	require.NoError(t, err)
	t.Cleanup(func() { rm.Close() })
	return rm
}

func (c cluster) files(t *testing.T, conf *yarnconf.Config, name string) hadoopfs.FS {
	fsys, _, err := hadoopfs.Open(conf, "/", hadoopfs.Options{Credentials: c.login(t, name)})
	require.NoError(t, err)
	t.Cleanup(func() { fsys.Close() })
	return fsys
}

// reach makes one call to the file system at url.
func (c cluster) reach(t *testing.T, conf *yarnconf.Config, name, url string) error {
	_, err := c.files(t, conf.With("fs.defaultFS", url), name).Stat(patiently(t), "/")
	return err
}

func (c cluster) assertOwnedByWeb(t *testing.T, name string) {
	info, err := c.files(t, c.conf, "svc_web").Stat(patiently(t), home+"/"+name)
	if assert.NoError(t, err) {
		assert.Equal(t, "web", info.Owner)
	}
}

func (c cluster) webHDFS() string { return "swebhdfs://" + c.NameNode.WebAddress }

func patiently(t *testing.T) context.Context {
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	t.Cleanup(cancel)
	return ctx
}

// testJava shows that Java takes the same rules, trust store and certificates.
func (c cluster) testJava(t *testing.T) {
	java := c.Java("org.apache.hadoop.fs.FsShell", "-fs", c.webHDFS(), "-mkdir", "by-java")
	java.Env = append(java.Env, c.ticket)
	_, err := java.Output(patiently(t))
	require.NoError(t, err)
	c.assertOwnedByWeb(t, "by-java")
}

func (c cluster) testMappedUser(t *testing.T) {
	kcm, err := c.ad.StartKCM()
	require.NoError(t, err)
	kcm.Kinit(t, "svc_web")
	// ssl-client.xml lies in another folder of the list than the site files.
	sites, ssl := c.ConfDirWith(t, nil), t.TempDir()
	require.NoError(t, os.Rename(filepath.Join(sites, "ssl-client.xml"), filepath.Join(ssl, "ssl-client.xml")))
	user := c.user("KRB5_CONFIG="+kcm.Config, "HADOOP_CONF_DIR=/gone:"+ssl+":"+sites, "HADOOP_TOKEN_FILE_LOCATION=/gone")

	assert.Equal(t, "web\n", user.Run(t, "examples/distributedshell", "-container_resources", "memory=2048m", "-shell_command", "echo $USER"))
	assert.True(t, strings.Contains(c.ResourceManagers[0].Log(), "RESOURCE=<memory:2048,"), "a container of 2048 MB was granted")
	c.assertOwnedByWeb(t, ".yarnkit-staging")
}

func (c cluster) testShippedPrincipal(t *testing.T) {
	user := c.user("KRB5CCNAME=" + filepath.Join(t.TempDir(), "none"))
	assert.Equal(t, "web\n", user.Run(t, "examples/distributedshell", "-principal", "svc_web", "-keytab", c.ad.Keytab("svc_web"), "-shell_command", "echo $USER"))
}

func (c cluster) testUnmappedPrincipal(t *testing.T) {
	_, err := c.connect(t, "stranger").Metrics(patiently(t))
	assert.ErrorContains(t, err, rulesKey)
	assert.ErrorContains(t, c.reach(t, c.conf, "stranger", c.Settings["fs.defaultFS"]), rulesKey)
	assert.ErrorContains(t, c.reach(t, c.conf, "stranger", c.webHDFS()), rulesKey)

	out, err := c.user("KRB5KEYTAB="+c.ad.Keytab("stranger")).Command(t, "cmd/yarnkit", "doctor").Output()
	assert.Error(t, err)
	assert.Regexp(t, `warning +identity .*no rule applies(?s:.*)failed +ResourceManager .*auth_to_local.*\n.*add a rule`, string(out))
}

func (c cluster) testCaches(t *testing.T) {
	for _, cache := range []string{"DIR:" + t.TempDir(), "KEYRING:user:yarnkit-" + rand.Text()} {
		t.Setenv("KRB5CCNAME", cache)
		c.ad.Kinit(t, "svc_web", cache)
		out, err := c.user("KRB5CCNAME="+cache).Command(t, "cmd/yarnkit", "doctor").CombinedOutput()
		tool(t, "kdestroy", "-A")
		assert.NoError(t, err)
		assert.Equal(t, 7, strings.Count("\n"+string(out), "\nok "), "%s", out)
		assert.Contains(t, string(out), "web, with Kerberos as svc_web@YARNKIT.TEST from the ticket cache "+cache)
		assert.Contains(t, string(out), "truststore.jks")
	}
}

func (c cluster) testHTTPS(t *testing.T) {
	assert.NoError(t, c.reach(t, c.conf, "svc_web", c.webHDFS()))

	store := filepath.Join(t.TempDir(), "store.jks")
	tool(t, "keytool", "-J-XX:TieredStopAtLevel=1", "-importcert", "-noprompt", "-file", filepath.Join(c.Dir, "ca.pem"), "-keystore", store, "-storepass", "changeit")
	pkcs12 := c.conf.With("ssl.client.truststore.location", store)
	assert.NoError(t, c.reach(t, pkcs12, "svc_web", c.webHDFS()))

	anyName := c.conf.With("hadoop.ssl.hostname.verifier", "ALLOW_ALL")
	alias := strings.Replace(c.webHDFS(), c.Host, "master", 1)
	assert.ErrorContains(t, c.reach(t, c.conf, "svc_web", alias), "not for master")
	assert.NoError(t, c.reach(t, anyName, "svc_web", alias))
	assert.ErrorContains(t, c.reach(t, anyName.With("yarnkit.tls.ca-pem", authority.New().PEM()), "svc_web", c.webHDFS()), "unknown authority")
}

// The node has no ssl-client.xml, so its container can trust only what the manifest holds.
func (c cluster) testShippedCertificates(t *testing.T) {
	rm, err := client.New(c.conf.With("yarnkit.hdfs.transport", "webhdfs"), client.Options{Credentials: c.login(t, "svc_web")})
	require.NoError(t, err)
	defer rm.Close()
	const script = `grep -qs changeit - yarnkit-manifest.json <<<"$YARNKIT_MANIFEST" || ./yarnkit fs mkdir by-a-container`
	app, err := appsubmit.Submit(patiently(t), rm, appsubmit.Spec{
		MaxAttempts: 1, Master: appsubmit.Master{Executable: c.Build(t, "cmd/yarnkit"), Script: script},
	})
	require.NoError(t, err)
	_, err = app.Wait(patiently(t))
	assert.Error(t, err, "it never registers")
	c.assertOwnedByWeb(t, "by-a-container")
}

func (c cluster) testStaging(t *testing.T) {
	for _, defaultFS := range []string{"wasb://data@account.invalid", "viewfs://unmounted"} {
		settings := hadoop.Settings{"fs.defaultFS": defaultFS}
		out, err := c.user(c.ticket, "HADOOP_CONF_DIR="+c.ConfDirWith(t, settings)).Command(t, "cmd/yarnkit", "doctor").Output()
		assert.Error(t, err)
		assert.Regexp(t, `failed +staging .*\n +Set yarnkit.staging-dir`, string(out))

		settings["yarnkit.staging-dir"] = c.Settings["fs.defaultFS"] + "/user/web/staging"
		user := c.user(c.ticket, "HADOOP_CONF_DIR="+c.ConfDirWith(t, settings))
		assert.Contains(t, user.Yarnkit(t, "doctor"), "/user/web/staging is writable")
		assert.Equal(t, "ran\n", user.Run(t, "examples/distributedshell", "--", "echo", "ran"), defaultFS)
	}
}
