//go:build hadoop

package features

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/yarnkit/yarnkit/amrmclient"
	"github.com/yarnkit/yarnkit/internal/test/real/rig"
	"github.com/yarnkit/yarnkit/nmclient"
	"github.com/yarnkit/yarnkit/yarn"
)

var opportunistic = spec{ExecutionType: yarn.ExecutionOpportunistic, EnforceExecutionType: true}

// journal is a file to which containers append a word each time that their process starts.
type journal struct {
	t    *testing.T
	path string
}

func newJournal(t *testing.T) journal { return journal{t, filepath.Join(t.TempDir(), "journal")} }

func (j journal) launch(word, then string) yarn.Launch {
	return yarn.Launch{Script: `echo ` + word + ` >> "$JOURNAL"; ` + then, Env: map[string]string{"JOURNAL": j.path}}
}

func (j journal) await(words ...string) {
	j.t.Helper()
	rig.Until(j.t, func(c *assert.CollectT) {
		text, err := os.ReadFile(j.path)
		require.NoError(c, err)
		assert.Equal(c, words, strings.Fields(string(text)))
	})
}

func isRunning(c *assert.CollectT, s yarn.ContainerStatus) {
	assert.Equal(c, yarn.ContainerRunning, s.State)
	assert.False(c, s.Queued)
}

// masterOnOneNode uses the blacklist, as the scheduler of opportunistic containers ignores partitions.
func masterOnOneNode(t *testing.T) *rig.Master {
	c := cluster(t)
	_, y, x := hostsOf(c)
	m := rig.MasterIn(t, c, "default")
	require.NoError(t, m.RM.Blacklist(y, x))
	return m
}

func TestAnOpportunisticContainerQueuesOnAFullNodeAndMakesRoomForAGuaranteedOne(t *testing.T) {
	m := masterOnOneNode(t)
	half := spec{Resource: yarn.Resource{MemoryMB: 4096}}
	m.Start(half, rig.Sleep)
	second := m.Start(half, rig.Sleep)
	m.OnNode(second, isRunning)

	j := newJournal(t)
	guest := m.Start(opportunistic, j.launch("ran", rig.Sleep.Script))
	assert.Equal(t, yarn.ExecutionOpportunistic, guest.ExecutionType)
	assert.Equal(t, second.Node, guest.Node)
	m.OnNode(guest, func(c *assert.CollectT, s yarn.ContainerStatus) { assert.True(c, s.Queued) })
	assert.NoFileExists(t, j.path)

	m.Release(second)
	j.await("ran")
	m.Start(half, rig.Sleep)
	assert.Equal(t, yarn.ExitDisplaced, m.End(guest).Cause)
}

func TestResizePromoteAndDemoteReachTheNodeManager(t *testing.T) {
	m := masterOnOneNode(t)
	container := m.Start(opportunistic, rig.Sleep)
	m.OnNode(container, isRunning)
	becomes := func(err error, size yarn.Resource, kind yarn.ExecutionType) {
		t.Helper()
		require.NoError(t, err)
		update := rig.Next(t, m.Updated)
		require.NoError(t, update.Err)
		assert.Equal(t, size, update.Container.Resource)
		assert.Equal(t, kind, update.Container.ExecutionType)
		m.OnNode(container, func(c *assert.CollectT, s yarn.ContainerStatus) {
			assert.Equal(c, size, s.Resource)
			assert.Equal(c, kind, s.ExecutionType)
		})
	}

	large := yarn.Resource{MemoryMB: 3072, VCores: 2}.With("resource2", 2)
	smaller := large.With(yarn.ResourceMemory, 2048)
	becomes(m.RM.Promote(container.ID), rig.Small, yarn.ExecutionGuaranteed)
	becomes(m.RM.Resize(container.ID, large), large, yarn.ExecutionGuaranteed)
	becomes(m.RM.Resize(container.ID, yarn.Resource{MemoryMB: 2048}), smaller, yarn.ExecutionGuaranteed)
	becomes(m.RM.Demote(container.ID), smaller, yarn.ExecutionOpportunistic)
	assert.Empty(t, m.Completed)
	assert.Empty(t, m.Allocated, "the containers that the scheduler uses for an update stay hidden")
}

func TestReinitializeRestartRollbackAndCommit(t *testing.T) {
	m, j, ctx := rig.MasterIn(t, cluster(t), "default"), newJournal(t), t.Context()
	container := m.Start(spec{}, j.launch("v1", rig.Sleep.Script))
	var runs []string
	ran := func(words ...string) {
		t.Helper()
		runs = append(runs, words...)
		j.await(runs...)
		m.OnNode(container, isRunning)
	}
	keep := nmclient.ReinitializeOptions{KeepPrevious: true}
	ran("v1")

	require.NoError(t, m.NM.Restart(ctx, container))
	ran("v1")
	require.NoError(t, m.NM.Reinitialize(ctx, container, j.launch("v2", rig.Sleep.Script), keep))
	ran("v2")
	require.NoError(t, m.NM.Rollback(ctx, container))
	ran("v1")
	require.NoError(t, m.NM.Reinitialize(ctx, container, j.launch("broken", "exit 3"), keep))
	ran("broken", "v1")

	require.NoError(t, m.NM.Reinitialize(ctx, container, j.launch("v3", rig.Sleep.Script), keep))
	ran("v3")
	require.NoError(t, m.NM.Commit(ctx, container))
	assert.ErrorContains(t, m.NM.Rollback(ctx, container), "Nothing to rollback to")
	assert.Empty(t, m.Completed)

	require.NoError(t, m.NM.Reinitialize(ctx, container, j.launch("broken", "exit 3"), nmclient.ReinitializeOptions{}))
	assert.Equal(t, 3, m.End(container).ExitCode)
}

func TestLocalizeAddsFilesToARunningContainer(t *testing.T) {
	m, j, ctx := rig.MasterIn(t, cluster(t), "default"), newJournal(t), t.Context()
	container := m.Start(spec{}, j.launch("waiting", `until [ -e late.txt ]; do sleep 0.1; done; cat late.txt >> "$JOURNAL"; sleep 900`))
	j.await("waiting")
	m.OnNode(container, isRunning)

	source := filepath.Join(t.TempDir(), "source.txt")
	require.NoError(t, os.WriteFile(source, []byte("arrived\n"), 0o644))
	info, err := os.Stat(source)
	require.NoError(t, err)
	fetch := func(file yarn.LocalFile, want nmclient.Localization) {
		require.NoError(t, m.NM.Localize(ctx, container, []yarn.LocalFile{file}))
		rig.Until(t, func(c *assert.CollectT) {
			files, err := m.NM.Localizations(ctx, container)
			require.NoError(c, err)
			for i := range files {
				files[i].Diagnostics = ""
			}
			assert.Contains(c, files, want)
		})
	}
	fetch(yarn.LocalFile{Name: "late.txt", URL: "file://" + source, ModTime: info.ModTime()}, nmclient.Localization{Name: "late.txt", Done: true})
	j.await("waiting", "arrived")
	fetch(yarn.LocalFile{Name: "gone", URL: "file://" + source + ".gone", ModTime: info.ModTime()}, nmclient.Localization{Name: "gone", Failed: true})
	m.OnNode(container, isRunning)
}

func TestSignalsReachTheProcess(t *testing.T) {
	m, j, ctx := rig.MasterIn(t, cluster(t), "default"), newJournal(t), t.Context()
	container := m.Start(spec{}, yarn.Launch{
		Args: []string{"bash", "-c", `trap 'echo term >> "$0"' TERM; echo ready >> "$0"; while :; do sleep 0.1; done`, j.path},
	})
	j.await("ready")
	require.NoError(t, m.NM.Signal(ctx, container, yarn.SignalTerminate))
	j.await("ready", "term")
	require.NoError(t, m.NM.Signal(ctx, container, yarn.SignalKill))
	assert.Equal(t, 137, m.End(container).ExitCode)
}

func TestTheNodeManagerRerunsOnlyTheFailuresThatThePolicyNames(t *testing.T) {
	m := rig.MasterIn(t, cluster(t), "default")
	for _, tc := range []struct {
		policy yarn.RetryPolicy
		runs   int
	}{
		{yarn.RetryPolicy{MaxRetries: 2, ExitCodes: []int{7}}, 3},
		{yarn.RetryPolicy{MaxRetries: 2, ExitCodes: []int{8}}, 1},
		{yarn.RetryPolicy{MaxRetries: 1}, 2},
	} {
		j := newJournal(t)
		launch := j.launch("run", "exit 7")
		launch.Retry = tc.policy
		assert.Equal(t, 7, m.End(m.Start(spec{}, launch)).ExitCode)
		j.await(slices.Repeat([]string{"run"}, tc.runs)...)
	}
}

func TestAMasterSeesItsPriorityChange(t *testing.T) {
	m := rig.MasterIn(t, cluster(t), "default")
	_, err := m.Client.SetPriority(t.Context(), m.ID.App, 7)
	require.NoError(t, err)
	rig.Until(t, func(c *assert.CollectT) { assert.EqualValues(c, 7, m.RM.Cluster().Priority) })
}

func TestAMasterThatReportsFailureLeavesAFinishedApplicationThatHasNotSucceeded(t *testing.T) {
	m := rig.MasterIn(t, cluster(t), "default")
	require.NoError(t, m.RM.Unregister(t.Context(), amrmclient.Result{Status: yarn.FinalFailed}))
	report := rig.ReportIn(t, m.Client, m.ID.App, yarn.AppFinished)
	assert.Equal(t, yarn.FinalFailed, report.FinalStatus)
	assert.False(t, report.Succeeded())
}
