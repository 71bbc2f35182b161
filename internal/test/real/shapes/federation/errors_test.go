//go:build hadoop

package federation

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/yarnkit/yarnkit/internal/test/real/rig"
	"github.com/yarnkit/yarnkit/yarn"
)

func TestTheRouterRefusesAsAResourceManagerDoes(t *testing.T) {
	ctx, router := t.Context(), rig.Client(t, shared.Cluster(t))
	app := rig.Submit(t, router, yarn.SubmissionContext{MaxAttempts: 1, Master: rig.Sleep, MasterResource: rig.Small})
	rig.MasterContainer(t, router, rig.First(app))

	unknown := yarn.ApplicationID{Cluster: app.Cluster, Seq: 9999}
	_, err := router.Application(ctx, unknown)
	assert.ErrorIs(t, err, yarn.ErrApplicationNotFound)
	assert.ErrorIs(t, router.Kill(ctx, unknown, ""), yarn.ErrApplicationNotFound)
	_, err = router.Attempt(ctx, yarn.AttemptID{App: app, Seq: 9})
	assert.ErrorIs(t, err, yarn.ErrAttemptNotFound)
	_, err = router.Queue(ctx, "nowhere")
	assert.ErrorIs(t, err, yarn.ErrQueueNotFound)
	_, err = router.Submit(ctx, yarn.SubmissionContext{Queue: "nowhere", Master: rig.Sleep, MasterResource: rig.Small})
	assert.ErrorIs(t, err, yarn.ErrQueueNotFound)
	_, err = router.Submit(ctx, yarn.SubmissionContext{Master: rig.Sleep, MasterResource: yarn.Resource{MemoryMB: 1 << 20, VCores: 1}})
	assert.ErrorContains(t, err, "fits the largest container", "a Router drops the ResourceManager's reason")
	_, err = router.ResourceProfiles(ctx)
	assert.ErrorIs(t, err, yarn.ErrNotSupported)

	require.NoError(t, router.Kill(ctx, app, "enough"))
	assert.Contains(t, rig.ReportIn(t, router, app, yarn.AppKilled).Diagnostics, "enough")
}
