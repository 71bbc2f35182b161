//go:build hadoop

package features

import (
	"context"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/yarnkit/yarnkit/appsubmit"
	"github.com/yarnkit/yarnkit/internal/test/real/rig"
	"github.com/yarnkit/yarnkit/yarn"
)

func TestSubmitGivesTheMasterItsProfileAndPartition(t *testing.T) {
	rm := rig.Client(t, cluster(t))
	ctx, cancel := context.WithTimeout(context.Background(), 3*time.Minute)
	defer cancel()
	app, err := appsubmit.Submit(ctx, rm, appsubmit.Spec{
		Tags: []string{"Staged"}, Priority: 4, Lifetime: time.Hour, StagingDir: "file://" + t.TempDir(),
		Master: appsubmit.Master{Args: []string{"sleep", "600"}, Profile: "big", Resource: yarn.Resource{VCores: 3}, Partition: "x"},
	})
	require.NoError(t, err)
	defer func() { assert.NoError(t, app.Kill(ctx, "")) }()

	master := rig.MasterContainer(t, rm, rig.First(app.ID()))
	assert.Equal(t, rig.NodeID(cluster(t).NodeManagers[2]), master.Node)
	assert.Equal(t, yarn.Resource{MemoryMB: 2048, VCores: 3}.With("scratch", 1024), master.Resource)
	report, err := rm.Application(ctx, app.ID())
	require.NoError(t, err)
	assert.Equal(t, []string{"staged"}, report.Tags)
	assert.EqualValues(t, 4, report.Priority)
	assert.WithinDuration(t, report.Submitted.Add(time.Hour), report.Expires, time.Minute)
}
