//go:build hadoop

package hadoop

import (
	_ "embed"
	"errors"
	"fmt"
	"maps"
	"os/exec"
	"path/filepath"
	"strings"
)

//go:embed testdata/SecureIOUtils.java
var secureIOUtils string

const keystorePassword = "changeit"

// Secure turns on Kerberos and HTTPS for a cluster with HDFS whose nodes are all "localhost",
// and returns its KDC. Call it from [Options.Prepare].
//
// Daemons accept all three levels of protection, and clients ask for privacy.
// The user bob may act for alice and for nobody else.
func Secure(c *Cluster) (*KDC, error) {
	kdc, err := newKDC(filepath.Join(c.Dir, "kdc"), c.Spawn)
	if err != nil {
		return nil, err
	}
	c.Env = append(c.Env, "KRB5_CONFIG="+kdc.Config)
	c.Flags = append(c.Flags, "-Djava.security.krb5.conf="+kdc.Config, "-Dzookeeper.sasl.client=false")
	maps.Copy(c.Settings, Settings{
		"hadoop.security.authentication":  "kerberos",
		"hadoop.rpc.protection":           "privacy",
		"yarn.resourcemanager.principal":  "yarn/_HOST@" + Realm,
		"yarn.nodemanager.principal":      "yarn/_HOST@" + Realm,
		"dfs.namenode.kerberos.principal": "hdfs/_HOST@" + Realm,
		"dfs.datanode.kerberos.principal": "hdfs/localhost@" + Realm, // it would take _HOST to be its IP address
	})
	for _, d := range c.Daemons() {
		maps.Copy(d.Settings, daemonSecurity(kdc))
	}
	shim := filepath.Join(c.Dir, "SecureIOUtils.java")
	for _, nm := range c.NodeManagers {
		nm.Sources = append(nm.Sources, shim)
	}
	return kdc, errors.Join(replaceFile(shim, secureIOUtils), c.serveHTTPS())
}

func daemonSecurity(kdc *KDC) Settings {
	return Settings{
		"hadoop.rpc.protection":         "privacy,integrity,authentication",
		"hadoop.security.auth_to_local": "RULE:[1:$1] DEFAULT",
		"hadoop.security.group.mapping": "org.apache.hadoop.security.NullGroupsMapping",
		"hadoop.proxyuser.bob.hosts":    "*",
		"hadoop.proxyuser.bob.users":    "alice",

		"hadoop.http.filter.initializers":               "org.apache.hadoop.security.AuthenticationFilterInitializer",
		"hadoop.http.authentication.type":               "kerberos",
		"hadoop.http.authentication.kerberos.principal": "HTTP/localhost@" + Realm,
		"hadoop.http.authentication.kerberos.keytab":    kdc.Keytab("HTTP/localhost"),

		"yarn.resourcemanager.keytab": kdc.Keytab("yarn/localhost"),
		"yarn.nodemanager.keytab":     kdc.Keytab("yarn/localhost"),
		"yarn.nodemanager.admin-env":  "KRB5_CONFIG=" + kdc.Config,

		"dfs.namenode.keytab.file":      kdc.Keytab("hdfs/localhost"),
		"dfs.datanode.keytab.file":      kdc.Keytab("hdfs/localhost"),
		"dfs.block.access.token.enable": "true",
		"dfs.data.transfer.protection":  "authentication",
		"dfs.heartbeat.interval":        "1",
	}
}

// serveHTTPS moves every web port to HTTPS, under one self-signed certificate that clients are told to trust.
func (c *Cluster) serveHTTPS() error {
	keystore, certificate := filepath.Join(c.Dir, "keystore.p12"), filepath.Join(c.Dir, "ca.pem")
	keytool := func(args ...string) error {
		return run(exec.Command("keytool", append(args, "-J-XX:TieredStopAtLevel=1", "-alias", "web", "-keystore", keystore, "-storepass", keystorePassword)...))
	}
	if err := keytool("-genkeypair", "-keyalg", "EC", "-dname", "CN=localhost", "-ext", "SAN=dns:localhost,ip:"+loopback); err != nil {
		return err
	}
	maps.Copy(c.Settings, Settings{"dfs.http.policy": "HTTPS_ONLY", "yarn.http.policy": "HTTPS_ONLY", "yarnkit.tls.ca-file": certificate})
	toHTTPS := strings.NewReplacer("webapp.address", "webapp.https.address", "http-address", "https-address", "http.address", "https.address")
	move := func(settings Settings) {
		for key, address := range maps.Clone(settings) {
			settings[toHTTPS.Replace(key)] = address
		}
	}
	move(c.Settings)
	for _, d := range c.Daemons() {
		move(d.Settings)
		d.Files["ssl-server.xml"] = fmt.Sprintf(sslServer, keystore, keystorePassword)
	}
	return keytool("-exportcert", "-rfc", "-file", certificate)
}

const sslServer = `<configuration>
  <property><name>ssl.server.keystore.type</name><value>pkcs12</value></property>
  <property><name>ssl.server.keystore.location</name><value>%[1]s</value></property>
  <property><name>ssl.server.keystore.password</name><value>%[2]s</value></property>
  <property><name>ssl.server.keystore.keypassword</name><value>%[2]s</value></property>
</configuration>
`
