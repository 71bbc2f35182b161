//go:build hadoop

package basic

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/yarnkit/yarnkit/applogs"
	"github.com/yarnkit/yarnkit/client"
	"github.com/yarnkit/yarnkit/internal/test/real/logcheck"
	"github.com/yarnkit/yarnkit/internal/test/real/rig"
	"github.com/yarnkit/yarnkit/yarn"
)

func TestFollowWithoutAggregation(t *testing.T) {
	c := cluster(t)
	logcheck.Job{Cluster: c, RM: rig.Client(t, c)}.Follow(t)
}

func TestLogsOfFinishedContainersAreFound(t *testing.T) {
	c := cluster(t)
	rm := rig.Client(t, c)
	app := logcheck.Detach(t, c, rm, nil, "-num_containers", "3", "-shell_command",
		`echo "number $YARN_SHELL_ID"; echo odd > "${LOG_DIRS%%,*}/a b+c;d.txt"`)
	rig.ReportIn(t, rm, app, yarn.AppFinished)
	reader := logcheck.Reader(t, rm)

	texts, result := logcheck.Collect(t, reader.Read, app, applogs.Query{Role: applogs.RoleWorker, Files: []string{"stdout"}})
	require.Empty(t, result.Gaps)
	require.ElementsMatch(t, []string{"number 1\n", "number 2\n", "number 3\n"}, texts)

	one := []yarn.ContainerID{result.Containers[0].ID}
	texts, result = logcheck.Collect(t, reader.Read, app, applogs.Query{Containers: one, Files: []string{"*.txt"}, Tail: 3})
	require.Empty(t, result.Gaps)
	require.Equal(t, []string{"dd\n"}, texts)
	require.Equal(t, []applogs.File{{Name: "a b+c;d.txt", Size: 4}}, result.Containers[0].Files)
	require.Equal(t, new(0), result.Containers[0].ExitCode)
}

func TestLogsOfOtherApplicationsMayBeShort(t *testing.T) {
	rm := rig.Client(t, cluster(t))
	app := rig.Submit(t, rm, yarn.SubmissionContext{MaxAttempts: 1, MasterResource: rig.Small, Master: yarn.Launch{Script: "echo alone"}})
	texts, result := logcheck.Collect(t, logcheck.Reader(t, rm).Follow, app, applogs.Query{Files: []string{"stdout"}})
	require.Equal(t, []string{"alone\n"}, texts)
	require.Len(t, result.Gaps, 1)
	require.Equal(t, applogs.ReasonUnlisted, result.Gaps[0].Reason)
}

func TestWaitingIsExplained(t *testing.T) {
	c := cluster(t)
	rm := rig.Client(t, c)
	// Two of these fit the two nodes, and the third has to wait.
	app := logcheck.Detach(t, c, rm, nil, "-num_containers", "3", "-container_memory", "6144", "--", "sleep", "900")
	rig.Until(t, func(c *assert.CollectT) {
		explanation, err := rm.Explain(t.Context(), app)
		require.NoError(c, err)
		require.Equal(c, client.WaitQueueFull, explanation.Cause, explanation.Sentence)
		require.Contains(c, explanation.Sentence, "A request for 1 container (6144 MB, 1 vcore)")
	})
}
