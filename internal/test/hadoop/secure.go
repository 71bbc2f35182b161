//go:build hadoop

package hadoop

import (
	_ "embed"
	"errors"
	"maps"
	"path/filepath"
	"slices"
)

//go:embed testdata/SecureIOUtils.java
var secureIOUtils string

// Secure turns on Kerberos and HTTPS for a cluster with HDFS whose nodes are all "localhost"
// or hosts of their own, and returns its KDC. Call it from [Options.Prepare].
//
// Daemons accept all three levels of protection, and clients ask for privacy.
// The user bob may act for alice and for nobody else.
func Secure(c *Cluster) (*KDC, error) {
	kdc, err := newKDC(filepath.Join(c.Dir, "kdc"), c.Host, c.principalHosts(), c.Spawn)
	if err != nil {
		return nil, err
	}
	return kdc, c.secureWith(kdc)
}

func (c *Cluster) principalHosts() (hosts []string) {
	for _, d := range c.Daemons() {
		hosts = append(hosts, principalHost(d.Host))
	}
	slices.Sort(hosts)
	return slices.Compact(hosts)
}

func (c *Cluster) secureWith(kdc *KDC) error {
	c.Env = append(c.Env, "KRB5_CONFIG="+kdc.Config)
	c.Flags = append(c.Flags, "-Djava.security.krb5.conf="+kdc.Config, "-Dzookeeper.sasl.client=false")
	maps.Copy(c.Settings, Settings{
		"hadoop.security.authentication":  "kerberos",
		"hadoop.rpc.protection":           "privacy",
		"yarn.resourcemanager.principal":  "yarn/_HOST@" + Realm,
		"yarn.nodemanager.principal":      "yarn/_HOST@" + Realm,
		"dfs.namenode.kerberos.principal": "hdfs/_HOST@" + Realm,
		"dfs.datanode.kerberos.principal": "hdfs/" + principalHost(c.Host) + "@" + Realm, // on loopback it would take _HOST to be its IP address
	})
	for _, d := range c.Daemons() {
		maps.Copy(d.Settings, daemonSecurity(kdc, principalHost(d.Host)))
	}
	shim := filepath.Join(c.Dir, "SecureIOUtils.java")
	for _, nm := range c.NodeManagers {
		nm.Sources = append(nm.Sources, shim)
	}
	return errors.Join(replaceFile(shim, secureIOUtils), c.serveHTTPS())
}

func daemonSecurity(kdc *KDC, host string) Settings {
	return Settings{
		"hadoop.rpc.protection":         "privacy,integrity,authentication",
		"hadoop.security.auth_to_local": "RULE:[1:$1] DEFAULT",
		"hadoop.security.group.mapping": "org.apache.hadoop.security.NullGroupsMapping",
		"hadoop.proxyuser.bob.hosts":    "*",
		"hadoop.proxyuser.bob.users":    "alice",

		"hadoop.http.filter.initializers":               "org.apache.hadoop.security.AuthenticationFilterInitializer",
		"hadoop.http.authentication.type":               "kerberos",
		"hadoop.http.authentication.kerberos.principal": "HTTP/" + host + "@" + Realm,
		"hadoop.http.authentication.kerberos.keytab":    kdc.Keytab("HTTP/" + host),

		"yarn.resourcemanager.keytab": kdc.Keytab("yarn/" + host),
		"yarn.nodemanager.keytab":     kdc.Keytab("yarn/" + host),
		"yarn.nodemanager.admin-env":  "KRB5_CONFIG=" + kdc.Config,

		"dfs.namenode.keytab.file":      kdc.Keytab("hdfs/" + host),
		"dfs.datanode.keytab.file":      kdc.Keytab("hdfs/" + host),
		"dfs.block.access.token.enable": "true",
		"dfs.data.transfer.protection":  "authentication",
		"dfs.heartbeat.interval":        "1",
	}
}

// principalHost returns the name that a host has in principals and certificates.
func principalHost(host string) string {
	if host == loopback {
		return "localhost"
	}
	return host
}
