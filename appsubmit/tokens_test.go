package appsubmit

import (
	"bytes"
	"cmp"
	"context"
	"log/slog"
	"maps"
	"net"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/yarnkit/yarnkit/auth"
	"github.com/yarnkit/yarnkit/client"
	"github.com/yarnkit/yarnkit/internal/test/conformance/filesystem/flat"
	"github.com/yarnkit/yarnkit/yarn"
	"github.com/yarnkit/yarnkit/yarnconf"
)

// fetchForFileSystems does a submission's work on tokens, less the ResourceManager's, which needs a KDC.
func fetchForFileSystems(t *testing.T, settings map[string]string, spec Spec, inherited ...yarn.Token) (held []string, log string, err error) {
	all := map[string]string{
		"hadoop.security.authentication": "kerberos", "yarn.resourcemanager.hostname": "127.0.0.1",
		flat.KeyDir: t.TempDir(), "fs.defaultFS": "flat://default",
	}
	maps.Copy(all, settings)
	var logged bytes.Buffer
	credentials := auth.New("ada")
	for _, token := range inherited {
		credentials.AddToken(token)
	}
	rm, err := client.New(yarnconf.New(all), client.Options{
		Credentials: credentials, Logger: slog.New(slog.NewTextHandler(&logged, nil)),
		Dial: func(context.Context, string, string) (net.Conn, error) { return nil, net.ErrClosed },
	})
	require.NoError(t, err)
	defer rm.Close()
	staging, err := areaOf(rm, spec).open(t.Context(), rm)
	require.NoError(t, err)
	defer staging.Close()

	set := newTokenSet(rm)
	defer set.close()
	err = cmp.Or(set.findSources(t.Context(), spec, staging), set.fetchAll(t.Context(), "rm", true), set.fetchAll(t.Context(), "rm", false))
	for _, token := range set.held.Tokens() {
		held = append(held, token.Kind+" "+token.Service+" "+string(token.Identifier))
	}
	return held, logged.String(), err
}

func TestEachFileSystemInUseGivesOneToken(t *testing.T) {
	held, log, err := fetchForFileSystems(t, map[string]string{"yarn.nodemanager.remote-app-log-dir": "flat://logs/a"}, Spec{
		StagingDir: "flat://staging/a", TokensFor: []string{"flat://named/a", "flat://named/b"}, Files: []File{{Path: "flat://files/a"}},
	})
	require.NoError(t, err)
	assert.Equal(t, []string{"FLAT default rm", "FLAT files rm", "FLAT logs rm", "FLAT named rm", "FLAT staging rm"}, held)
	assert.Empty(t, log)
}

func TestAFetchedTokenReplacesOnlyAnInheritedOneOfItsOwnKind(t *testing.T) {
	held, _, err := fetchForFileSystems(t, nil, Spec{TokensFor: []string{"flat://second/"}},
		yarn.Token{Kind: "OTHER", Service: "default", Identifier: []byte("inherited")},
		yarn.Token{Kind: flat.TokenKind, Service: "second", Identifier: []byte("inherited")})
	require.NoError(t, err)
	assert.ElementsMatch(t, []string{"OTHER default inherited", "FLAT default rm", "FLAT second rm"}, held)
}

func TestOnlyTheTokensForTheApplicationsOwnFilesAreEssential(t *testing.T) {
	const down = "flat://" + flat.Down + "/a"
	view := map[string]string{
		"fs.defaultFS":                        "viewfs://c",
		"fs.viewfs.mounttable.c.link./user":   "flat://default/user",
		"fs.viewfs.mounttable.c.link./backup": down,
		"fs.viewfs.mounttable.c.link./cloud":  "gs://bucket/",
	}
	for name, test := range map[string]struct {
		settings  map[string]string
		spec      Spec
		essential bool
	}{
		"logs":           {map[string]string{"yarn.nodemanager.remote-app-log-dir": down}, Spec{}, false},
		"default":        {map[string]string{"fs.defaultFS": down}, Spec{StagingDir: "flat://default/a"}, false},
		"an unused link": {view, Spec{}, false},
		"a link in use":  {view, Spec{Files: []File{{Path: "viewfs://c/backup/a"}}}, true},
		"a whole view":   {view, Spec{TokensFor: []string{"viewfs://c/"}}, true},
		"staging":        {nil, Spec{StagingDir: down}, true},
		"named":          {nil, Spec{TokensFor: []string{down}}, true},
	} {
		held, log, err := fetchForFileSystems(t, test.settings, test.spec)
		if test.essential {
			assert.ErrorIs(t, err, yarn.ErrUnreachable, name)
			assert.ErrorContains(t, err, "flat://down/", name)
			continue
		}
		assert.NoError(t, err, name)
		assert.Equal(t, []string{"FLAT default rm"}, held, name)
		assert.Regexp(t, `^[^\n]*WARN msg="submitting without a delegation token.*service=flat://down/[^\n]*\n$`, log, name)
	}
}
