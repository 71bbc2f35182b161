//go:build hadoop

package hadoop

import (
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"strings"

	"github.com/yarnkit/yarnkit/internal/test/authority"
)

const storePassword = "changeit"

const sslServer = `<configuration>
  <property><name>ssl.server.keystore.type</name><value>pkcs12</value></property>
  <property><name>ssl.server.keystore.location</name><value>%[1]s</value></property>
  <property><name>ssl.server.keystore.password</name><value>%[2]s</value></property>
  <property><name>ssl.server.keystore.keypassword</name><value>%[2]s</value></property>
</configuration>
`

const sslClient = `<configuration>
  <property><name>ssl.client.truststore.location</name><value>%s</value></property>
  <property><name>ssl.client.truststore.password</name><value>%s</value></property>
</configuration>
`

// serveHTTPS moves every web port to HTTPS, under a private authority. Each host's certificate
// has only a common name, as keytool makes them by default. Clients find the authority in the JKS
// store that their ssl-client.xml names. NodeManagers have no such file, so a container can
// trust only what was shipped to it. The authority is also in ca.pem, in [Cluster.Dir].
func (c *Cluster) serveHTTPS() error {
	maps.Copy(c.Settings, Settings{"dfs.http.policy": "HTTPS_ONLY", "yarn.http.policy": "HTTPS_ONLY"})
	toHTTPS := strings.NewReplacer("webapp.address", "webapp.https.address", "http-address", "https-address", "http.address", "https.address")
	move := func(settings Settings) {
		for key, address := range maps.Clone(settings) {
			settings[toHTTPS.Replace(key)] = address
		}
	}
	move(c.Settings)

	ca, trustStore := authority.New(), filepath.Join(c.Dir, "truststore.jks")
	trusting := fmt.Sprintf(sslClient, trustStore, storePassword)
	err := errors.Join(
		replaceFile(filepath.Join(c.Dir, "ca.pem"), ca.PEM()),
		replaceFile(trustStore, ca.TrustJKS(storePassword)),
		replaceFile(filepath.Join(c.ConfDir, "ssl-client.xml"), trusting))
	for _, d := range c.Daemons() {
		move(d.Settings)
		names := authority.Names{Common: []string{principalHost(d.Host)}}
		if principalHost(d.Host) == "localhost" { // On loopback, daemons go by both name and address.
			names.Alternative = []string{loopback}
		}
		keyStore := filepath.Join(d.Dir, "keystore.p12")
		err = errors.Join(err, replaceFile(keyStore, ca.Issue(names).KeyPKCS12(storePassword)))
		d.Files["ssl-server.xml"] = fmt.Sprintf(sslServer, keyStore, storePassword)
		if !strings.HasSuffix(d.Class, ".NodeManager") {
			d.Files["ssl-client.xml"] = trusting
		}
	}
	return err
}
