//go:build hadoop

// Package logins tests the ways in which people log in: each kind of ticket cache, keytabs as they
// make them, and a cluster whose KDC is Active Directory. MIT's tools and Java are the controls.
package logins

import (
	"log"
	"os"
	"os/exec"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/yarnkit/yarnkit/internal/kerberos"
	"github.com/yarnkit/yarnkit/internal/test/hadoop"
)

func TestMain(m *testing.M) {
	if err := hadoop.Isolate(); err != nil {
		log.Fatal(err)
	}
	os.Exit(m.Run())
}

// tool runs one of MIT's programs in the test's own environment.
func tool(t *testing.T, program string, args ...string) string {
	t.Helper()
	output, err := exec.Command(program, args...).CombinedOutput()
	require.NoError(t, err, "%s %q: %s", program, args, output)
	return string(output)
}

// fetch gets a ticket for a service.
func fetch(t *testing.T, l *kerberos.Login, service string) error {
	_, err := l.SASL(t.Context(), service+"@"+hadoop.Realm, nil)
	return err
}
