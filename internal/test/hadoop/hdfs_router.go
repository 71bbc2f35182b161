//go:build hadoop

package hadoop

import (
	_ "embed"
	"errors"
	"maps"
	"path/filepath"
	"strconv"
)

//go:embed testdata/RouterSecrets.java
var routerSecrets string

// StartHDFSRouter starts a Router in front of [NameService]. Call it last in [Options.Prepare], with
// the KDC if the cluster has one; the Router is then yarn/HOST, and has no web server. It does not
// wait, and the Router refuses calls until it has found the active NameNode.
func StartHDFSRouter(c *Cluster, kdc *KDC) (*Daemon, error) {
	own, ownErr := Jar(toolsVersion, "hadoop-hdfs-rbf")
	balance, balanceErr := Jar(toolsVersion, "hadoop-federation-balance")
	if err := errors.Join(ownErr, balanceErr); err != nil {
		return nil, err
	}
	const federation = "org.apache.hadoop.hdfs.server.federation."
	d := c.newDaemon("hdfs-router", c.Host, federation+"router.DFSRouter", "Router RPC up at")
	d.release, d.Jars = toolsVersion, []string{own, balance}
	d.addWebFolders("router")
	settings := Settings{
		"rpc-address":                  d.Address,
		"admin-address":                FreeAddress(c.Host),
		"default.nameserviceId":        NameService,
		"monitor.namenode":             NameService + ".nn1," + NameService + ".nn2",
		"monitor.localnamenode.enable": "false",
		"http.enable":                  strconv.FormatBool(kdc == nil),
		"http-address":                 d.WebAddress,
		"safemode.enable":              "false",
		"heartbeat.interval":           "1000",
		"cache.ttl":                    "1000",
		"store.driver.class":           federation + "store.driver.impl.StateStoreFileImpl",
		"store.driver.file.directory":  filepath.Join(d.Dir, "state"),
	}
	var err error
	if kdc != nil {
		principal, source := "yarn/"+principalHost(c.Host), filepath.Join(d.Dir, "RouterSecrets.java")
		maps.Copy(d.Settings, daemonSecurity(kdc, principalHost(c.Host)))
		maps.Copy(settings, Settings{"kerberos.principal": principal + "@" + Realm, "keytab.file": kdc.Keytab(principal), "secret.manager.class": "RouterSecrets"})
		for _, nn := range c.NameNodes {
			maps.Copy(nn.Settings, Settings{"hadoop.proxyuser.yarn.hosts": "*", "hadoop.proxyuser.yarn.users": "*"})
		}
		d.Sources, err = []string{source}, replaceFile(source, routerSecrets)
	}
	site := Settings{}
	for key, value := range settings {
		site["dfs.federation.router."+key] = value
	}
	if err := errors.Join(err, d.addSiteFile("hdfs-rbf-site.xml", site), c.writeClientConf(), d.writeConf()); err != nil {
		return nil, err
	}
	return d, d.launch()
}
