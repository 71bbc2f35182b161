//go:build hadoop

package logs

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/yarnkit/yarnkit/applogs"
	"github.com/yarnkit/yarnkit/auth"
	"github.com/yarnkit/yarnkit/internal/test/real/logcheck"
	"github.com/yarnkit/yarnkit/internal/test/real/rig"
	"github.com/yarnkit/yarnkit/internal/test/real/sample"
	"github.com/yarnkit/yarnkit/yarn"
)

func TestFollowGivesExactlyTheBytesWritten(t *testing.T) {
	c := cluster(t)
	for name, cross := range map[string]bool{"keeping up": false, "crossing to the aggregated files": true} {
		t.Run(name, logcheck.Job{Cluster: c, RM: rig.Client(t, c), Cross: cross}.Follow)
	}
}

func TestSamplePrintsEverythingDespiteAggregation(t *testing.T) {
	lines := sample.Start(t, cluster(t), "-num_containers", "6", "-shell_command", `seq -f "$YARN_SHELL_ID %g" 50000`).Succeed()
	require.Len(t, lines, 6*50000)
	seen := map[string]bool{}
	for block := range slices.Chunk(lines, 50000) {
		number, _, _ := strings.Cut(block[0], " ")
		seen[number] = true
		for i, line := range block {
			require.Equal(t, fmt.Sprint(number, " ", i+1), line)
		}
	}
	require.Len(t, seen, 6)
}

func TestAggregatedLogs(t *testing.T) {
	c := cluster(t)
	rm := rig.Client(t, c)
	// Neither node can hold all of these at once, so both formats are read.
	gates := sample.NewGates(t)
	app := logcheck.Detach(t, c, rm, nil, "-num_containers", "9", "-shell_command", gates.Command())
	rig.Until(t, func(c *assert.CollectT) { assert.Len(c, gates.Started(), 6) })
	gates.OpenAll()
	logcheck.AwaitAggregation(t, c, rm, app)
	reader := logcheck.Reader(t, rm)
	stdout := applogs.Query{Role: applogs.RoleWorker, Files: []string{"stdout"}}
	want := []string{"1\n", "2\n", "3\n", "4\n", "5\n", "6\n", "7\n", "8\n", "9\n"}

	texts, result := logcheck.Collect(t, reader.Read, app, stdout)
	require.Empty(t, result.Gaps)
	require.ElementsMatch(t, want, texts)
	hosts := map[string]bool{}
	for _, container := range result.Containers {
		hosts[container.Node.Host] = true
		require.Equal(t, new(0), container.ExitCode)
	}
	require.Len(t, hosts, 2)

	t.Run("tail of one container", func(t *testing.T) {
		query := applogs.Query{Containers: []yarn.ContainerID{result.Containers[3].ID}, Files: []string{"stdout"}, Tail: 1}
		texts, result := logcheck.Collect(t, reader.Read, app, query)
		require.Empty(t, result.Gaps)
		require.Equal(t, []string{"\n"}, texts)
	})
	t.Run("list", func(t *testing.T) {
		listed, err := reader.List(t.Context(), app, stdout)
		require.NoError(t, err)
		require.Equal(t, result, listed)
	})
	t.Run("after the ResourceManager has forgotten", func(t *testing.T) {
		rig.Until(t, func(c *assert.CollectT) {
			_, err := rm.Submit(t.Context(), yarn.SubmissionContext{Queue: "nowhere", Unmanaged: true})
			require.Error(c, err)
			_, err = rm.Application(t.Context(), app)
			require.ErrorIs(c, err, yarn.ErrApplicationNotFound)
		})
		texts, result := logcheck.Collect(t, reader.Read, app, stdout)
		require.Empty(t, result.Gaps)
		require.ElementsMatch(t, want, texts)

		_, err := reader.List(t.Context(), yarn.ApplicationID{Cluster: app.Cluster, Seq: 9999}, stdout)
		require.ErrorIs(t, err, yarn.ErrApplicationNotFound)
	})
}

func TestFollowPicksUpNewAttempts(t *testing.T) {
	rm := rig.Client(t, cluster(t))
	app := rig.Submit(t, rm, yarn.SubmissionContext{
		MaxAttempts: 2, MasterResource: rig.Small, Master: yarn.Launch{Script: `echo "$CONTAINER_ID"; exit 1`},
	})
	texts, result := logcheck.Collect(t, logcheck.Reader(t, rm).Follow, app, applogs.Query{Files: []string{"stdout"}})
	// This application keeps no list of its containers, but the aggregated files make up for it.
	require.Empty(t, result.Gaps)
	require.Len(t, result.Containers, 2)
	require.Equal(t, []string{result.Containers[0].ID.String() + "\n", result.Containers[1].ID.String() + "\n"}, texts)
}

func TestFollowGetsWhatAKilledProcessWritesLast(t *testing.T) {
	rm := rig.Client(t, cluster(t))
	app := rig.Submit(t, rm, yarn.SubmissionContext{
		MasterResource: rig.Small, Master: yarn.Launch{Script: `trap 'echo farewell; exit' TERM; echo ready; sleep 900 & wait`},
	})
	var text string
	result, err := logcheck.Reader(t, rm).Follow(t.Context(), app, applogs.Query{Role: applogs.RoleMaster, Files: []string{"stdout"}},
		func(chunk applogs.Chunk) error {
			text += string(chunk.Data)
			return rm.Kill(t.Context(), app, "")
		})
	require.NoError(t, err)
	require.Empty(t, result.Gaps)
	require.Equal(t, "ready\nfarewell\n", text)
}

func TestUncompressedIFile(t *testing.T) {
	c := cluster(t)
	rm := rig.Client(t, c)
	app := rig.Submit(t, rm, yarn.SubmissionContext{
		Partition: "indexed", MaxAttempts: 1, MasterResource: rig.Small, Master: yarn.Launch{Script: "echo hello"},
	})
	logcheck.AwaitAggregation(t, c, rm, app)
	texts, result := logcheck.Collect(t, logcheck.Reader(t, rm).Read, app, applogs.Query{})
	require.Empty(t, result.Gaps)
	require.Equal(t, []string{"hello\n"}, texts)
}

func TestAnotherUsersLogsAreDenied(t *testing.T) {
	c := cluster(t)
	rm := rig.Client(t, c)
	app := rig.Submit(t, rm, yarn.SubmissionContext{MasterResource: rig.Small, Master: yarn.Launch{Script: "echo private; exec sleep 900"}})
	query := applogs.Query{Role: applogs.RoleMaster, Files: []string{"stdout"}}
	owner := logcheck.Reader(t, rm)
	require.Eventually(t, func() bool {
		texts, _ := logcheck.Collect(t, owner.Read, app, query)
		return len(texts) == 1
	}, time.Minute, 100*time.Millisecond)

	stranger := logcheck.Reader(t, rig.ClientAs(t, c, auth.New("mallory")))
	deniedFrom := func(place string) {
		texts, result := logcheck.Collect(t, stranger.Read, app, query)
		require.Empty(t, texts, place)
		require.True(t, slices.ContainsFunc(result.Gaps, func(g applogs.Gap) bool { return g.Reason == applogs.ReasonDenied }),
			"%s: %v", place, result.Gaps)
		t.Log(result.Gaps)
	}
	deniedFrom("the node")
	require.NoError(t, rm.Kill(t.Context(), app, ""))
	logcheck.AwaitAggregation(t, c, rm, app)
	deniedFrom("HDFS")
}
