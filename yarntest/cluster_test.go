package yarntest_test

import (
	"context"
	"fmt"
	"io"
	"os"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/yarnkit/yarnkit/appsubmit"
	"github.com/yarnkit/yarnkit/yarn"
	"github.com/yarnkit/yarnkit/yarnconf"
	"github.com/yarnkit/yarnkit/yarntest"
)

func TestTheTestBinaryStandsInForTheMaster(t *testing.T) {
	cluster := yarntest.Start(t, yarntest.Options{})
	app, err := appsubmit.Submit(t.Context(), newClient(t, cluster), appsubmit.Spec{Master: appsubmit.Master{Executable: appsubmit.Self}})
	require.NoError(t, err)
	report, err := app.Wait(t.Context())
	require.NoError(t, err)
	assert.Equal(t, "ada", report.User)
}

func TestAFunctionStandsInForTheMasterInVirtualTime(t *testing.T) {
	tmp := t.TempDir()
	t.Setenv("TMPDIR", tmp)
	synctest.Test(t, func(t *testing.T) {
		launch := yarn.Launch{Args: []string{"./master", `it's "$5" {{A}} <LOG_DIR>`, ""}, Env: map[string]string{"A": "`$B`\n\\"}}
		cluster := yarntest.Start(t, yarntest.Options{InMemory: true, Run: func(ctx context.Context, p *yarntest.Process) int {
			assert.True(t, p.Master)
			assert.Equal(t, launch.Args, p.Args)
			assert.Equal(t, launch.Env["A"], p.Env["A"])
			assert.Equal(t, p.ID.String(), p.Env["CONTAINER_ID"])
			assert.Equal(t, "ada", p.Credentials.User())
			assert.NoError(t, succeed(ctx, p.Config, p.Credentials, p.Dial))
			return 0
		}})
		status, _ := outcome(t, cluster, submit(t, cluster, launch))
		assert.Equal(t, yarn.FinalSucceeded, status)

		files, err := os.ReadDir(tmp)
		require.NoError(t, err)
		assert.Empty(t, files)
		assert.Empty(t, cluster.ConfigDir())
	})
}

func TestConfigDirHoldsTheSameConfiguration(t *testing.T) {
	cluster := yarntest.Start(t, yarntest.Options{HA: true, Settings: map[string]string{"my.key": "<a & b>"}})
	loaded, err := yarnconf.LoadDir(cluster.ConfigDir())
	require.NoError(t, err)
	assert.Equal(t, "<a & b>", loaded.Get("my.key"))
	for _, service := range []yarnconf.Service{yarnconf.ServiceClient, yarnconf.ServiceScheduler, yarnconf.ServiceWeb} {
		want, err := cluster.Config().ResourceManagers(service)
		require.NoError(t, err)
		got, err := loaded.ResourceManagers(service)
		require.NoError(t, err)
		assert.Equal(t, want, got)
		assert.Len(t, got, 2)
	}
}

// failedTest is a test that has failed, and keeps its output.
type failedTest struct {
	testing.TB
	output strings.Builder
}

func (*failedTest) Failed() bool        { return true }
func (f *failedTest) Output() io.Writer { return &f.output }

func TestAFailedTestShowsContainerLogs(t *testing.T) {
	failed := &failedTest{}
	t.Run("inner", func(t *testing.T) {
		failed.TB = t
		cluster := yarntest.Start(failed, yarntest.Options{MaxAttempts: 1})
		app := submit(t, cluster, yarn.Launch{Script: `echo out; printf 'err \033[2J' >&2; exit 3`})
		outcome(t, cluster, app)
	})
	assert.Regexp(t, `container_\d+_0001_01_000001 on \S+ ended with 3\n--- stderr\nerr .*\n--- stdout\nout\n`, failed.output.String())
	assert.NotContains(t, failed.output.String(), "\x1b")
}

func TestBadOptionsAreRefusedWithNothingLeft(t *testing.T) {
	tmp := t.TempDir()
	t.Setenv("TMPDIR", tmp)
	gpu := []yarntest.Node{{Partition: "gpu"}}
	for i, test := range []struct {
		options yarntest.Options
		want    string
	}{
		{yarntest.Options{Nodes: []yarntest.Node{{Count: -1}}}, "Nodes[0] has the count -1"},
		{yarntest.Options{Nodes: []yarntest.Node{{}, {Count: 1 << 30}}}, "from 1 to 100000 nodes"},
		{yarntest.Options{Nodes: []yarntest.Node{{Resource: yarn.Resource{MemoryMB: -1}}}}, "negative amount"},
		{yarntest.Options{Nodes: []yarntest.Node{{Rack: "east"}}}, "does not start with a slash"},
		{yarntest.Options{Nodes: []yarntest.Node{{Partition: "a&&b"}}}, `"a&&b" cannot name a partition`},
		{yarntest.Options{Queues: []yarntest.Queue{{Name: "root.a"}}}, `"root.a" cannot name a queue`},
		{yarntest.Options{Queues: []yarntest.Queue{{Name: "a"}, {Name: "a"}}}, "unique"},
		{yarntest.Options{Queues: []yarntest.Queue{{Name: "a", Partitions: []yarn.Partition{"gpu"}}}}, `the partition "gpu"`},
		{yarntest.Options{Nodes: gpu, Queues: []yarntest.Queue{{Name: "a", Partitions: []yarn.Partition{}, DefaultPartition: "gpu"}}}, "may not use its own default"},
		{yarntest.Options{ResourceTypes: yarn.ResourceTypes{"disk": "GB"}}, "resource type disk"},
		{yarntest.Options{MaxResource: yarn.Resource{MemoryMB: 512}}, "below the minimum"},
		{yarntest.Options{MaxResource: yarn.Resource{}.With("gpu", 1)}, "gpu"},
		{yarntest.Options{MaxAttempts: -1}, "MaxAttempts"},
	} {
		t.Run(fmt.Sprint(i), func(t *testing.T) {
			_, err := yarntest.New(test.options)
			assert.ErrorContains(t, err, test.want)
		})
	}
	files, err := os.ReadDir(tmp)
	require.NoError(t, err)
	assert.Empty(t, files)
}

func BenchmarkStart(b *testing.B) {
	for name, options := range map[string]yarntest.Options{
		"sockets":            {},
		"memory":             {InMemory: true},
		"memory-10000-nodes": {InMemory: true, Nodes: []yarntest.Node{{Count: 10_000}}},
	} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				cluster, err := yarntest.New(options)
				require.NoError(b, err)
				require.NoError(b, cluster.Close())
			}
		})
	}
}
