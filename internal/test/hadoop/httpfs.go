//go:build hadoop

package hadoop

import (
	"crypto/rand"
	"errors"
	"net"
)

// StartHTTPFS starts a gateway to an HDFS without Kerberos, which must let the current user
// act for others. It serves at its Address. It does not wait.
func StartHTTPFS(c *Cluster) (*Daemon, error) {
	own, ownErr := Jar(toolsVersion, "hadoop-hdfs-httpfs")
	json, jsonErr := mavenJar("com.googlecode.json-simple", "json-simple", "1.1.1")
	if err := errors.Join(ownErr, jsonErr); err != nil {
		return nil, err
	}
	d := c.newDaemon("httpfs", c.Host, "org.apache.hadoop.fs.http.server.HttpFSServerWebServer", "Started ServerConnector")
	d.release, d.Jars = toolsVersion, []string{own, json}
	d.Flags = []string{"-Dhttpfs.config.dir=" + d.ConfDir(), "-Dhttpfs.home.dir=" + d.Dir, "-Dhttpfs.log.dir=" + d.Dir, "-Dhttpfs.temp.dir=" + d.Dir}
	d.Files["httpfs-signature.secret"] = rand.Text()
	host, port, err := net.SplitHostPort(d.Address)
	err = errors.Join(err, d.addSiteFile("httpfs-site.xml", Settings{"httpfs.http.hostname": host, "httpfs.http.port": port}), d.writeConf())
	if err != nil {
		return nil, err
	}
	return d, d.launch()
}
