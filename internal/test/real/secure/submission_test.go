//go:build hadoop

package secure

import (
	"context"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/yarnkit/yarnkit/appsubmit"
	"github.com/yarnkit/yarnkit/auth"
	"github.com/yarnkit/yarnkit/client"
	"github.com/yarnkit/yarnkit/hadoopfs"
	"github.com/yarnkit/yarnkit/internal/test/real/rig"
	"github.com/yarnkit/yarnkit/yarn"
)

// submitContext starts its clock once the cluster is up.
func submitContext(t *testing.T) context.Context {
	cluster(t)
	return patiently(t)
}

func TestSubmitCollectsTokensThatEndWithTheApplication(t *testing.T) {
	ctx := submitContext(t)
	// With Kerberos only a proxy user is shown an unmanaged ApplicationMaster's token.
	rm := connect(t, config(t), client.Options{Credentials: login(t, "bob").Proxy("alice")})
	spec := appsubmit.Spec{Unmanaged: true, Key: t.Name(), TokensFor: []string{"hdfs:///data"}}
	app, err := appsubmit.Submit(ctx, rm, spec)
	require.NoError(t, err)
	defer rm.Kill(ctx, app.ID(), "") //nolint:errcheck // It matters only if the test fails early.
	again, err := appsubmit.Submit(ctx, rm, spec)
	require.NoError(t, err)
	assert.Equal(t, app.ID(), again.ID(), "a key works under Kerberos too")

	master, err := app.MasterCredentials(ctx)
	require.NoError(t, err)
	var kinds []string
	for _, token := range master.Tokens() {
		kinds = append(kinds, token.Kind)
	}
	assert.ElementsMatch(t, []string{yarn.TokenAMRM, yarn.TokenHDFSDelegation, yarn.TokenRMDelegation}, kinds)
	_, err = connect(t, config(t), client.Options{Credentials: master}).Metrics(ctx)
	require.NoError(t, err)
	_, err = openHDFS(t, master).Stat(ctx, "/user/alice/.yarnkit-staging/"+app.ID().String())
	require.NoError(t, err)

	require.NoError(t, app.Kill(ctx, ""))
	rig.Until(t, func(c *assert.CollectT) {
		// A NameNode checks a token when a connection logs in, so each look takes a new one.
		hdfs := openHDFS(t, master)
		defer hdfs.Close()
		_, err := hdfs.Stat(ctx, "/")
		assert.ErrorIs(c, err, yarn.ErrInvalidToken)
	})
}

// tokenSpy is HDFS as a user's own file system, which notes the tokens that it issues.
type tokenSpy struct {
	hadoopfs.FS
	hadoopfs.TokenIssuer
	mu     sync.Mutex
	issued []yarn.Token
}

func (s *tokenSpy) DelegationToken(ctx context.Context, renewer string) (yarn.Token, error) {
	token, err := s.TokenIssuer.DelegationToken(ctx, renewer)
	s.mu.Lock()
	defer s.mu.Unlock()
	s.issued = append(s.issued, token)
	return token, err
}

func TestAFailedSubmitCancelsItsTokens(t *testing.T) {
	ctx, alice := submitContext(t), login(t, "alice")
	hdfs := openHDFS(t, alice)
	spy := &tokenSpy{FS: hdfs, TokenIssuer: hdfs.(hadoopfs.TokenIssuer)}
	rm := connect(t, config(t), client.Options{Credentials: alice})
	_, err := appsubmit.Submit(ctx, rm, appsubmit.Spec{Unmanaged: true, FileSystem: spy, StagingDir: "/forbidden"})
	require.ErrorIs(t, err, fs.ErrPermission)

	require.Len(t, spy.issued, 1)
	holder := auth.New("alice")
	holder.AddToken(spy.issued[0])
	_, err = openHDFS(t, holder).Stat(ctx, "/")
	assert.ErrorIs(t, err, yarn.ErrInvalidToken)
}

func TestSubmitFromTokensAloneLeavesThemToTheirOwner(t *testing.T) {
	program := cluster(t).Build(t, "examples/hello")
	ctx, alice := submitContext(t), login(t, "alice")
	rmToken, err := connect(t, config(t), client.Options{Credentials: alice}).DelegationToken(ctx, "yarn")
	require.NoError(t, err)
	hdfsToken, err := openHDFS(t, alice).(hadoopfs.TokenIssuer).DelegationToken(ctx, "yarn")
	require.NoError(t, err)
	engine := auth.New("alice")
	engine.AddToken(rmToken)
	engine.AddToken(hdfsToken)
	file := filepath.Join(t.TempDir(), "tokens")
	require.NoError(t, os.WriteFile(file, engine.TokenFile().Marshal(), 0o600))

	// The second run shows that the first did not have the tokens cancelled.
	for range 2 {
		hello := exec.CommandContext(ctx, program)
		hello.Env = slices.Concat(cluster(t).Environ(), []string{"HADOOP_TOKEN_FILE_LOCATION=" + file, "KRB5CCNAME=" + file + ".absent"})
		out, err := hello.CombinedOutput()
		require.NoError(t, err, "%s", out)
		assert.Equal(t, 3, strings.Count(string(out), "hello from container_"), "%s", out)
	}
}
