package appsubmit_test

import (
	"context"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/yarnkit/yarnkit/appsubmit"
	"github.com/yarnkit/yarnkit/internal/format/manifest"
	"github.com/yarnkit/yarnkit/protocol"
	"github.com/yarnkit/yarnkit/yarn"
	"github.com/yarnkit/yarnkit/yarntest"
)

func TestFinishedWithAFailedVerdictIsAFailure(t *testing.T) {
	r := newRig(t, yarntest.Options{Run: func(ctx context.Context, p *yarntest.Process) int {
		_ = finish(ctx, p.Config, p.Credentials, p.Dial, protocol.FinalApplicationStatus_APP_FAILED, "2 tasks failed") // The end cancels ctx.
		return 0
	}})
	app := r.submit(withFiles())
	report, err := app.Wait(t.Context())

	var failed *appsubmit.FailedError
	require.ErrorAs(t, err, &failed)
	assert.EqualError(t, err, app.ID().String()+" failed: 2 tasks failed")
	assert.Equal(t, yarn.AppFinished, report.State)
	assert.Equal(t, report, failed.Report)
	r.nothingIsLeft()
}

func TestAProgramMissingOnTheNodeIsNamed(t *testing.T) {
	r := newRig(t, yarntest.Options{})
	_, err := r.submit(appsubmit.Spec{Master: appsubmit.Master{Args: []string{"no-such-program"}}}).Wait(t.Context())
	assert.ErrorContains(t, err, "the program was not found on the node")
	assert.ErrorContains(t, err, "no-such-program")
	r.nothingIsLeft()
}

func TestCancellingWaitLeavesTheApplicationForAnotherToAttachAndKill(t *testing.T) {
	r := newRig(t, yarntest.Options{Run: idle})
	app := r.submit(withFiles())
	ctx, cancel := context.WithCancel(t.Context())
	report, err := app.Watch(ctx, func(appsubmit.Status) { cancel() })
	require.ErrorIs(t, err, context.Canceled)
	assert.Equal(t, yarn.AppAccepted, report.State)
	assert.Len(t, r.staged(), 1)

	_, err = appsubmit.Attach(t.Context(), r.rm, yarn.ApplicationID{Cluster: 1, Seq: 1})
	require.ErrorIs(t, err, yarn.ErrApplicationNotFound)
	attached, err := appsubmit.Attach(t.Context(), r.rm, app.ID())
	require.NoError(t, err)
	require.NoError(t, attached.Kill(t.Context(), "enough"))
	r.nothingIsLeft()

	_, err = app.Wait(t.Context())
	assert.ErrorContains(t, err, "was killed")
	assert.ErrorContains(t, err, "enough")
}

func TestAnUnmanagedApplicationMasterRunsInTheSubmitter(t *testing.T) {
	r := newRig(t, yarntest.Options{})
	app := r.submit(appsubmit.Spec{Unmanaged: true, Files: []appsubmit.File{{Name: "a"}}})
	assert.Equal(t, []string{"a", manifest.Name}, fileNames(app.Files()))

	credentials, err := app.MasterCredentials(t.Context())
	require.NoError(t, err)
	assert.Empty(t, r.credentials.Tokens(), "the submitter's own credentials stay as they were")
	require.NoError(t, finish(t.Context(), r.Config(), credentials, r.Dial, protocol.FinalApplicationStatus_APP_SUCCEEDED, ""))
	_, err = app.Wait(t.Context())
	require.NoError(t, err)
	r.nothingIsLeft()
}

func TestWatchExplainsAWaitAndPollsSlowlyThroughIt(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t, yarntest.Options{InMemory: true, Nodes: []yarntest.Node{{Resource: yarn.Resource{MemoryMB: 1024}}}, Run: idle})
		first, second := r.submit(withFiles()), r.submit(withFiles())
		start := time.Now()
		polls := yarntest.Record[*protocol.GetApplicationReportRequest](r.Cluster)
		time.AfterFunc(10*time.Minute, func() { assert.NoError(t, first.Kill(t.Context(), "")) })
		time.AfterFunc(10*time.Minute+1500*time.Millisecond, func() { assert.NoError(t, second.Kill(t.Context(), "")) })

		var statuses []appsubmit.Status
		var explained time.Duration
		_, err := second.Watch(t.Context(), func(s appsubmit.Status) {
			if statuses = append(statuses, s); len(statuses) == 2 {
				explained = time.Since(start)
			}
		})
		require.ErrorContains(t, err, "was killed")

		require.Len(t, statuses, 4, "accepted, explained, granted, killed")
		assert.Empty(t, statuses[0].Waiting)
		assert.Contains(t, statuses[1].Waiting, "1024")
		assert.Less(t, explained, 5*time.Second)
		assert.Empty(t, statuses[2].Waiting)
		assert.Equal(t, yarn.AppKilled, statuses[3].Report.State)
		assert.Less(t, len(polls()), 800)
	})
}

func TestWaitSurvivesAFailover(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t, yarntest.Options{InMemory: true, HA: true, Run: func(ctx context.Context, p *yarntest.Process) int {
			time.Sleep(time.Minute)
			_ = finish(ctx, p.Config, p.Credentials, p.Dial, protocol.FinalApplicationStatus_APP_SUCCEEDED, "") // The end cancels ctx.
			return 0
		}})
		app := r.submit(withFiles())
		time.AfterFunc(time.Second, func() { assert.NoError(t, r.FailOver(yarntest.Outage{Down: 10 * time.Second})) })
		_, err := app.Wait(t.Context())
		assert.NoError(t, err)
	})
}
