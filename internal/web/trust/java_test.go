//go:build hadoop

package trust

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/yarnkit/yarnkit/internal/test/authority"
	"github.com/yarnkit/yarnkit/internal/test/hadoop"
)

func TestJavaAcceptsTheSameServers(t *testing.T) {
	files := trustStore(ca.TrustJKS(password), password)
	conf := load(t, files)
	var args, ours []string
	try := func(host string, identity authority.Identity) {
		_, port, err := net.SplitHostPort(serve(t, showing(identity)))
		require.NoError(t, err)
		files["hosts"] += "127.0.0.1 " + host + "\n"
		for name := range verifiers {
			args = append(args, fmt.Sprintf("%s=https://%s:%s/", name, host, port))
			ours = append(ours, strconv.FormatBool(connect(t, conf.With(keyVerifier, name), host, showing(identity)) == nil))
		}
	}
	for _, tc := range nameCases {
		try(tc.host, issue(tc.common, tc.alternative))
	}
	try(host, authority.New().Issue(authority.Names{Common: []string{host}}))
	try(host, ca.Issue(authority.Names{Common: []string{host}, Expired: true}))

	dir := confDir(t, files)
	java := hadoop.Program{Source: "testdata/Connect.java", Args: args, ConfDir: dir, Flags: []string{"-Djdk.net.hosts.file=" + filepath.Join(dir, "hosts")}}
	theirs := strings.Fields(java.Run(t))
	require.Len(t, theirs, len(args))
	for i, arg := range args {
		assert.Equal(t, theirs[i], ours[i], "server %d, %s", i/len(verifiers), arg)
	}
}

func TestKeytoolsOwnStoresAreRead(t *testing.T) {
	for name, flags := range map[string][]string{
		"PKCS12": nil, "PKCS12 of Java 8": {"-J-Dkeystore.pkcs12.legacy"}, "JKS": {"-storetype", "jks"},
	} {
		path := filepath.Join(t.TempDir(), "store")
		keytool := exec.Command("keytool", append(flags, "-J-XX:TieredStopAtLevel=1", "-importcert", "-noprompt", "-keystore", path, "-storepass", password)...)
		keytool.Stdin = strings.NewReader(ca.PEM())
		output, err := keytool.CombinedOutput()
		require.NoError(t, err, "%s", output)
		store, err := os.ReadFile(path)
		require.NoError(t, err)
		assert.NoError(t, connect(t, load(t, trustStore(string(store), password)), host, showing(server)), name)
	}
}
