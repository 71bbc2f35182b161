//go:build hadoop

package logins

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/yarnkit/yarnkit/internal/test/hadoop"
)

// The subtests share one domain, which takes long to make.
func TestActiveDirectory(t *testing.T) {
	ad := hadoop.StartActiveDirectory(t)
	for _, name := range []string{"etl", "svc_web", "stranger"} {
		require.NoError(t, ad.AddAccount(name))
	}
	t.Run("keytabs", func(t *testing.T) {
		ad.SetPassword(t, "etl", previous)
		ad.SetPassword(t, "etl", current)
		tryKeytabs(t, "yarn/master.yarnkit.test", "a stronger old key")
	})
	t.Run("cluster", func(t *testing.T) {
		c := startCluster(t, ad)
		t.Run("Java", c.testJava)
		t.Run("a mapped user", c.testMappedUser)
		t.Run("a shipped principal", c.testShippedPrincipal)
		t.Run("an unmapped principal", c.testUnmappedPrincipal)
		t.Run("each kind of cache", c.testCaches)
		t.Run("HTTPS", c.testHTTPS)
		t.Run("HTTPS from a container", c.testShippedCertificates)
		t.Run("staging", c.testStaging)
		t.Run("queues", c.testQueues)
	})
}
