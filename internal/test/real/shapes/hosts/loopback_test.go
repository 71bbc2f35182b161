//go:build hadoop

package hosts

import (
	"context"
	"errors"
	"io"
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/yarnkit/yarnkit/appmaster"
	"github.com/yarnkit/yarnkit/appsubmit"
	"github.com/yarnkit/yarnkit/internal/test/real/counting"
	"github.com/yarnkit/yarnkit/internal/test/real/programs"
	"github.com/yarnkit/yarnkit/internal/test/real/rig"
	"github.com/yarnkit/yarnkit/yarn"
)

func TestAGangThatFillsEveryHostFindsItself(t *testing.T) {
	c := shared.Cluster(t)
	programs.User{Cluster: c}.Gang(t, len(c.NodeManagers)*roomPerNode-1)
}

func TestAPoolFindsEachApplicationMasterAndShowsItsPage(t *testing.T) {
	c := shared.Cluster(t)
	run := counting.Start(t, c, rig.Client(t, c))

	resp, err := http.Get(run.Report().TrackingURL) // The ResourceManager fetches it from the node.
	require.NoError(t, err)
	defer resp.Body.Close()
	page, err := io.ReadAll(resp.Body)
	require.NoError(t, err)
	assert.Contains(t, string(page), "Workers (4)")

	run.KillMaster()
	run.Finish()
}

// An unmanaged ApplicationMaster that is not told its host listens on localhost, where no node can reach it.
func TestAMemberThatCannotConnectIsReported(t *testing.T) {
	c := shared.Cluster(t)
	rm, program := rig.Client(t, c), c.Build(t, "internal/test/real/programs/member")
	ctx, cancel := context.WithTimeout(t.Context(), 3*time.Minute)
	defer cancel()
	app, err := appsubmit.Submit(ctx, rm, appsubmit.Spec{Name: t.Name(), Unmanaged: true})
	require.NoError(t, err)
	credentials, err := app.MasterCredentials(ctx)
	require.NoError(t, err)

	err = appmaster.Run(ctx, appmaster.Options{Config: rm.Config(), Credentials: credentials}, func(ctx context.Context, m *appmaster.Master) error {
		return m.RunGang(ctx, appmaster.GangOptions{Size: 2, Tries: 1, Launch: yarn.Launch{Args: []string{program}}})
	})
	failure, ok := errors.AsType[*appmaster.FailedError](err)
	require.True(t, ok, err)
	assert.Regexp(t, `could not connect to the ApplicationMaster at localhost:\d+ .*connection refused`, failure.Stderr)
	t.Log(err)
}
