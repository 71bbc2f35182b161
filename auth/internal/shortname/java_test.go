//go:build hadoop

package shortname

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/yarnkit/yarnkit/internal/test/hadoop"
)

// Every rule meets every name, but for the last rule, which Go cannot run on all of them.
func TestJavaGivesTheSameNames(t *testing.T) {
	var args []string
	for i, rule := range cases {
		for j, name := range cases {
			if i < len(cases)-1 || i == j {
				args = append(args, rule.rules, "hadoop", name.name, rule.rules, "mit", name.name)
			}
		}
	}
	krb5 := filepath.Join(t.TempDir(), "krb5.conf")
	require.NoError(t, os.WriteFile(krb5, []byte("[libdefaults]\ndefault_realm = R\n"), 0o600))
	java := hadoop.Program{Source: "testdata/ShortNames.java", Args: args, Flags: []string{"-Djava.security.krb5.conf=" + krb5}}
	theirs := strings.Split(strings.TrimSuffix(java.Run(t), "\n"), "\n")
	require.Len(t, theirs, len(args)/3)
	for i, want := range theirs {
		rules, mechanism, name := args[3*i], args[3*i+1], args[3*i+2]
		if want == refused && !strings.Contains(name, "@") && strings.Contains(rules, "#") {
			continue // Java refuses bad rules even for a name that needs none.
		}
		assert.Equal(t, want, outcome(rules, mechanism, name), "%q under %s, for %q", rules, mechanism, name)
	}
}
