//go:build hadoop

package hadoop

import (
	"context"
	"encoding/xml"
	"errors"
	"maps"
	"net"
	"path/filepath"
)

// toolsVersion is the latest release whose KMS and HDFS Router are in Maven.
const toolsVersion = "3.4.2"

// KMS is a key management server.
type KMS struct {
	*Daemon
	// URI is how Hadoop's settings name it.
	URI string
}

// StartKMS starts a KMS at which only user may decrypt, and tells the NameNodes of it. Call it
// last in [Options.Prepare], with the KDC if the cluster has one. It does not wait.
func StartKMS(c *Cluster, kdc *KDC, user string) (*KMS, error) {
	own, ownErr := Jar(toolsVersion, "hadoop-kms")
	logging, loggingErr := mavenJar("org.slf4j", "jul-to-slf4j", "1.7.36")
	if err := errors.Join(ownErr, loggingErr); err != nil {
		return nil, err
	}
	d := c.newDaemon("kms", principalHost(c.Host), "org.apache.hadoop.crypto.key.kms.server.KMSWebServer", "Started ServerConnector")
	d.release, d.Jars = toolsVersion, []string{own, logging}
	d.Flags = []string{"-Dkms.config.dir=" + d.ConfDir(), "-Dlog4j.configuration=file://" + filepath.Join(d.ConfDir(), "log4j.properties")}
	host, port, err := net.SplitHostPort(d.Address)
	site := Settings{
		"hadoop.kms.http.host":        host,
		"hadoop.kms.http.port":        port,
		"hadoop.kms.key.provider.uri": "jceks://file@" + filepath.Join(d.Dir, "keys.jceks"),
	}
	if kdc != nil {
		maps.Copy(site, Settings{
			"hadoop.kms.authentication.type":               "kerberos",
			"hadoop.kms.authentication.kerberos.principal": "HTTP/" + host + "@" + Realm,
			"hadoop.kms.authentication.kerberos.keytab":    kdc.Keytab("HTTP/" + host),
		})
	}
	rights := Settings{"default.key.acl.DECRYPT_EEK": user, "default.key.acl.MANAGEMENT": "*", "default.key.acl.GENERATE_EEK": "*", "default.key.acl.READ": "*"}
	err = errors.Join(err, d.addSiteFile("kms-site.xml", site), d.addSiteFile("kms-acls.xml", rights))

	kms := &KMS{Daemon: d, URI: "kms://http@" + d.Address + "/kms"}
	for _, nn := range c.NameNodes { // Clients must learn it from them.
		nn.Settings["hadoop.security.key.provider.path"] = kms.URI
	}
	if err := errors.Join(err, c.writeClientConf(), d.writeConf()); err != nil {
		return nil, err
	}
	return kms, d.launch()
}

// CreateKey waits until the KMS serves, and makes a key for an encryption zone.
func (k *KMS) CreateKey(name string) error {
	if err := k.awaitReady(); err != nil {
		return err
	}
	_, err := k.cluster.AsSuperuser("org.apache.hadoop.crypto.key.KeyShell", "create", name, "-provider", k.URI).Output(context.Background())
	return err
}

// addSiteFile gives the daemon a configuration file that no other daemon reads.
func (d *Daemon) addSiteFile(name string, settings Settings) error {
	var file siteFile
	for key, value := range settings {
		file.Properties = append(file.Properties, property{key, value})
	}
	text, err := xml.Marshal(file)
	d.Files[name] = string(text)
	return err
}
