//go:build hadoop

package secure

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/yarnkit/yarnkit/appsubmit"
	"github.com/yarnkit/yarnkit/hadoopfs"
	"github.com/yarnkit/yarnkit/internal/test/real/sample"
	"github.com/yarnkit/yarnkit/yarn"
)

// observeAsAlice gives a ticket to the client with which package sample looks on. The program under test does not inherit it.
func observeAsAlice(t *testing.T) { t.Setenv("KRB5CCNAME", kinit(t, "alice")) }

// noCache keeps a program from finding a ticket of whoever runs the tests.
func noCache(t *testing.T) string { return "KRB5CCNAME=" + filepath.Join(t.TempDir(), "none") }

func TestSampleStagedOnHDFS(t *testing.T) {
	c := cluster(t)
	observeAsAlice(t)
	for name, tc := range map[string]struct {
		env   string
		flags []string
	}{
		"ticket cache": {"KRB5CCNAME=FILE:" + kinit(t, "alice"), nil},
		"keytab":       {noCache(t), []string{"-principal", "alice", "-keytab", kdc.Keytab("alice")}},
		"proxy user":   {noCache(t), []string{"-principal", "bob", "-keytab", kdc.Keytab("bob"), "-proxy_user", "alice"}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			run := sample.StartWith(t, c, []string{tc.env}, append(tc.flags, "-shell_command", "echo $USER")...)
			assert.Equal(t, []string{"alice"}, run.Succeed())
			assert.Equal(t, "alice", run.Report().User)
			assert.Regexp(t, `cmd=rename .*dst=/user/alice/.yarnkit-staging/`+run.App().String(), c.NameNode.Log())
			assertUnstaged(t, run.App())
		})
	}
}

func assertUnstaged(t *testing.T, id yarn.ApplicationID) {
	_, err := openHDFS(t, login(t, "alice")).Stat(patiently(t), stagingDir(id))
	assert.ErrorIs(t, err, os.ErrNotExist)
}

func stagingDir(id yarn.ApplicationID) string { return "/user/alice/.yarnkit-staging/" + id.String() }

func TestSampleWithNoTicketSaysToRunKinit(t *testing.T) {
	c := cluster(t)
	observeAsAlice(t)
	run := sample.StartWith(t, c, []string{noCache(t)}, "--", "true")
	assert.NotZero(t, run.Wait())
	assert.Contains(t, run.Stderr(), "run kinit")
}

func TestSampleFromAWorkflowEnginesTokenFile(t *testing.T) {
	c := cluster(t)
	observeAsAlice(t)
	held := tokenOnly(t)
	hdfsToken, err := openHDFS(t, login(t, "alice")).(hadoopfs.TokenIssuer).DelegationToken(patiently(t), "yarn")
	require.NoError(t, err)
	held.AddToken(hdfsToken)
	file := filepath.Join(t.TempDir(), "tokens")
	require.NoError(t, os.WriteFile(file, held.TokenFile().Marshal(), 0o600))

	// A NodeManager shows logs to a Kerberos login only, so the program cannot stay to print them.
	run := sample.StartWith(t, c, []string{noCache(t), "HADOOP_TOKEN_FILE_LOCATION=" + file}, "-detach", "--", "true")
	id, err := yarn.ParseApplicationID(strings.Join(run.Succeed(), ""))
	require.NoError(t, err)
	app, err := appsubmit.Attach(patiently(t), run.RM, id)
	require.NoError(t, err)
	report, err := app.Wait(patiently(t))
	require.NoError(t, err)
	assert.Equal(t, "alice", report.User)

	_, err = openHDFS(t, held).Stat(patiently(t), "/user/alice")
	assert.NoError(t, err, "the engine's token outlives the application")
}
