//go:build hadoop

package features

import (
	"context"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/yarnkit/yarnkit/amrmclient"
	"github.com/yarnkit/yarnkit/appmaster"
	"github.com/yarnkit/yarnkit/appsubmit"
	"github.com/yarnkit/yarnkit/client"
	"github.com/yarnkit/yarnkit/internal/test/hadoop"
	"github.com/yarnkit/yarnkit/internal/test/real/rig"
	"github.com/yarnkit/yarnkit/yarn"
)

// gangMember notes its start, and any member of an earlier generation whose process is still there.
// It runs until the file "finish" appears.
const gangMember = `cd "$GANG_DIR"
for f in pid.*; do
  case $f in "pid.$YARNKIT_GENERATION."*|'pid.*') continue;; esac
  grep -qs '^State:.[^Z]' "/proc/$(cat "$f")/status" && echo "$f" >> overlaps
done
echo $$ > "pid.$YARNKIT_GENERATION.$RANK"
echo "$RANK of $WORLD_SIZE at $MASTER_ADDR:$MASTER_PORT" >> "started.$YARNKIT_GENERATION"
until [ -e finish ] || [ ! -d "$GANG_DIR" ]; do sleep 0.5; done`

// A gangRun is a gang of shell scripts in partition x, which has room for 8 and which the queues
// default and lab share. The test is its ApplicationMaster.
type gangRun struct {
	id   yarn.ApplicationID
	dir  string
	done chan error
}

func startGang(t *testing.T, rm *client.Client, queue string, size int, patience time.Duration) *gangRun {
	app, err := appsubmit.Submit(t.Context(), rm, appsubmit.Spec{Name: t.Name(), Queue: queue, Unmanaged: true})
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, app.Kill(context.Background(), "the test is over")) })
	credentials, err := app.MasterCredentials(t.Context())
	require.NoError(t, err)

	g := &gangRun{id: app.ID(), dir: t.TempDir(), done: make(chan error, 1)}
	log, err := os.Create(filepath.Join(g.dir, "log"))
	require.NoError(t, err)
	options := appmaster.Options{Config: rm.Config(), Credentials: credentials, Logger: slog.New(slog.NewTextHandler(log, nil))}
	go func() {
		defer close(g.done)
		g.done <- appmaster.Run(t.Context(), options, func(ctx context.Context, m *appmaster.Master) error {
			return m.RunGang(ctx, appmaster.GangOptions{
				Size: size, Partition: "x", Tries: 1, GatherTimeout: patience, MasterPort: 29500,
				Launch: yarn.Launch{Script: gangMember, Env: map[string]string{"GANG_DIR": g.dir}},
			})
		})
	}()
	t.Cleanup(func() {
		for range g.done { // Its closing is all that is awaited.
		}
		t.Log(g.read("log"))
		assert.NoError(t, log.Close())
	})
	return g
}

func (g *gangRun) read(name string) string {
	text, _ := os.ReadFile(filepath.Join(g.dir, name)) // What is not there yet is empty.
	return string(text)
}

func (g *gangRun) awaitText(t *testing.T, name, text string, times int) {
	t.Helper()
	rig.Until(t, func(c *assert.CollectT) {
		assert.GreaterOrEqual(c, strings.Count(g.read(name), text), times, "%q in %s", text, name)
	})
}

func (g *gangRun) allowFinish(t *testing.T) {
	require.NoError(t, os.WriteFile(filepath.Join(g.dir, "finish"), nil, 0o644))
}

func (g *gangRun) requireSuccess(t *testing.T) {
	t.Helper()
	select {
	case err := <-g.done:
		require.NoError(t, err)
	case <-time.After(3 * time.Minute):
		t.Fatal("the gang has not finished")
	}
	assert.Empty(t, g.read("overlaps"))
}

// occupy takes memory in partition x until the application is killed.
func occupy(t *testing.T, rm *client.Client, queue string, memoryMB int64) yarn.ApplicationID {
	id := rig.Submit(t, rm, yarn.SubmissionContext{
		Queue: queue, Partition: "x", MasterPartition: "x", MaxAttempts: 1,
		Master: rig.Sleep, MasterResource: yarn.Resource{MemoryMB: memoryMB, VCores: 1},
	})
	rig.MasterContainer(t, rm, rig.First(id))
	return id
}

func shareX(t *testing.T, c *hadoop.Cluster, percentForDefault, percentForLab string) {
	c.RefreshQueues(t, hadoop.Settings{
		root + "default.accessible-node-labels.x.capacity": percentForDefault,
		root + "lab.accessible-node-labels.x.capacity":     percentForLab,
	})
}

func TestAGangIsAllOrNone(t *testing.T) {
	c := cluster(t)
	rm := rig.Client(t, c)
	// Nothing is preempted from a queue whose dominant share of the whole cluster is within its
	// guarantee's, and half of x includes half of all GPUs.
	shareX(t, c, "20", "80")
	defer shareX(t, c, "50", "50")
	rival := occupy(t, rm, "lab", 1024)
	g := startGang(t, rm, "default", 8, 6*time.Second)

	g.awaitText(t, "log", "had only 7 of its 8 containers", 1)
	rig.Until(t, func(c *assert.CollectT) {
		held, err := rm.Containers(t.Context(), rig.First(g.id))
		require.NoError(c, err)
		assert.Empty(c, held)
	})
	require.Empty(t, g.read("started.1"))

	require.NoError(t, rm.Kill(t.Context(), rival, "making room"))
	g.awaitText(t, "started.1", "\n", 8)

	// The scheduler preempts a member for the other queue, which spends none of the gang's one try.
	owner := rig.MasterIn(t, c, "lab")
	taken := owner.Take(amrmclient.RequestSpec{Resource: rig.Small})
	g.awaitText(t, "log", "was preempted", 1)
	owner.Release(taken...)
	g.awaitText(t, "started.2", "\n", 8)
	g.allowFinish(t)
	g.requireSuccess(t)

	var want []string
	for rank := range 8 {
		want = append(want, fmt.Sprintf("%d of 8 at %s:29500", rank, c.NodeManagers[2].Host))
	}
	assert.ElementsMatch(t, want, strings.Split(strings.TrimSpace(g.read("started.2")), "\n"))
}

func TestTwoGangsThatCannotBothFitBothFinish(t *testing.T) {
	rm := rig.Client(t, cluster(t))
	// With both asking when the room appears, the scheduler nearly always gives each a part of it.
	// If it serves one whole gang first there is no deadlock to come through, so that is staged again.
	for range 5 {
		rival := occupy(t, rm, "default", 8192)
		gangs := []*gangRun{startGang(t, rm, "default", 6, 15*time.Second), startGang(t, rm, "lab", 6, 15*time.Second)}
		for _, g := range gangs {
			g.allowFinish(t)
			g.awaitText(t, "log", "gathering a gang", 1)
		}
		require.NoError(t, rm.Kill(t.Context(), rival, "making room"))

		for _, g := range gangs {
			g.requireSuccess(t)
		}
		if partialGang.MatchString(gangs[0].read("log") + gangs[1].read("log")) {
			return
		}
	}
	t.Fatal("the scheduler never split the room between the gangs")
}

var partialGang = regexp.MustCompile(`had only [1-5] of its 6`)
