//go:build hadoop

package logs

import (
	"context"
	"errors"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/yarnkit/yarnkit/applogs"
	"github.com/yarnkit/yarnkit/auth"
	"github.com/yarnkit/yarnkit/client"
	"github.com/yarnkit/yarnkit/hadoopfs"
	"github.com/yarnkit/yarnkit/internal/test/real/logcheck"
	"github.com/yarnkit/yarnkit/internal/test/real/rig"
	"github.com/yarnkit/yarnkit/yarn"
)

// yarnkit runs the command line as alice. It checks the exit code and returns all output,
// which it also logs: the transcripts in docs/cli.md come from here.
func yarnkit(t *testing.T, code int, args ...string) string {
	t.Helper()
	c := cluster(t)
	cmd := c.Command(t, c.Build(t, "cmd/yarnkit"), args...)
	cmd.Env = append(cmd.Env, asAlice...)
	output, err := cmd.CombinedOutput()
	if _, exited := errors.AsType[*exec.ExitError](err); !exited {
		require.NoError(t, err)
	}
	t.Logf("\n$ yarnkit %s\n%s", strings.Join(args, " "), output)
	assert.Equal(t, code, cmd.ProcessState.ExitCode())
	return string(output)
}

var asAlice = []string{"HADOOP_USER_NAME=alice"}

// makeAliceAHome gives her one until the test ends. It returns the administrator's view of HDFS.
func makeAliceAHome(t *testing.T, rm *client.Client) hadoopfs.FS {
	fsys, home, err := hadoopfs.Open(rm.Config(), "/user/alice", hadoopfs.Options{})
	require.NoError(t, err)
	require.NoError(t, fsys.MkdirAll(t.Context(), home, 0o777))
	t.Cleanup(func() { assert.NoError(t, errors.Join(fsys.RemoveAll(context.Background(), home), fsys.Close())) })
	return fsys
}

func TestCommandLine(t *testing.T) {
	c, rm := cluster(t), idleClient(t)
	assert.Contains(t, yarnkit(t, 1, "doctor"), "Permission denied: user=alice")
	makeAliceAHome(t, rm)
	assert.NotContains(t, yarnkit(t, 0, "doctor", "--queue", "small"), "failed")
	assert.Equal(t, "true\n", yarnkit(t, 0, "config", "yarn.log-aggregation-enable"))

	hold(t, rm, "default", "indexed", 1)
	id := logcheck.Detach(t, c, rm, asAlice, "-appname", "render", "-queue", "small", "-num_containers", "4",
		"-master_memory", "1024", "-container_memory", "1024", "-shell_command", `echo "frame $YARN_SHELL_ID started"; sleep 900`)
	app := id.String()
	explained(t, ofApp(t, rm, id), client.WaitQueueFull, "2 containers")
	reader := logcheck.Reader(t, rig.ClientAs(t, c, auth.New("alice")))
	require.Eventually(t, func() bool {
		texts, _ := logcheck.Collect(t, reader.Read, id, applogs.Query{Role: applogs.RoleWorker, Files: []string{"stdout"}})
		return len(texts) == 2
	}, time.Minute, 100*time.Millisecond)

	assert.Regexp(t, app+` +RUNNING +alice +root.small +3 `, yarnkit(t, 0, "apps"))
	assert.Regexp(t, `State +RUNNING`, yarnkit(t, 0, "status", app))
	assert.Contains(t, yarnkit(t, 0, "why", app), "queue root.small is full")
	assert.Regexp(t, `indexed +1 +1024/4096 +1/4`, yarnkit(t, 0, "nodes"))
	queues := yarnkit(t, 0, "queues")
	assert.Regexp(t, `small +RUNNING +1 +0 +- +3072 +2457 +3072 +125%`, queues)
	assert.Regexp(t, `indexed +1024 +2048 +4096 +50%`, queues)
	assert.Contains(t, yarnkit(t, 0, "logs", "--workers", app), "still running")
	yarnkit(t, 124, "wait", "--timeout", "4s", app)
	assert.Equal(t, "KILLED\n", yarnkit(t, 0, "kill", "--reason", "wrong input", app))
	assert.Contains(t, yarnkit(t, 4, "wait", app), "wrong input")

	logcheck.AwaitAggregation(t, c, rm, id)
	assert.Contains(t, yarnkit(t, 0, "logs", "-f", "--workers", app), " stdout | frame 2 started\n")
	assert.Regexp(t, `worker +127.0.0.\d +\S+ +16 +stdout`, yarnkit(t, 0, "logs", "--list", "--file", "std*", app))
	yarnkit(t, 5, "status", yarn.ApplicationID{Cluster: id.Cluster, Seq: 9999}.String())
}

func TestCommandLineOnAFailure(t *testing.T) {
	c, rm := cluster(t), idleClient(t)
	fsys := makeAliceAHome(t, rm)
	id := logcheck.Detach(t, c, rm, asAlice, "--", "cat", "input.csv")
	assert.Contains(t, yarnkit(t, 3, "wait", id.String()), "exit code 1")
	assert.Contains(t, yarnkit(t, 0, "logs", "--workers", "--file", "stderr", id.String()), "cat: input.csv: No such file")

	// A retention policy, or anybody else, removes the aggregated files.
	logcheck.AwaitAggregation(t, c, rm, id)
	require.NoError(t, fsys.RemoveAll(t.Context(), "/tmp/logs/alice"))
	assert.Contains(t, yarnkit(t, 8, "logs", id.String()), "no aggregated copy was found")
}
