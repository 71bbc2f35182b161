package flags

import (
	"encoding/json"
	"io"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/yarnkit/yarnkit/amrmclient"
	"github.com/yarnkit/yarnkit/appsubmit"
	"github.com/yarnkit/yarnkit/examples/distributedshell/internal/job"
	"github.com/yarnkit/yarnkit/yarn"
)

func parse(t *testing.T, line string) *Options {
	t.Helper()
	o, err := Parse(strings.Fields(line), io.Discard)
	require.NoError(t, err)
	return o
}

func TestFlagsReachTheSubmissionAndTheLaunch(t *testing.T) {
	o := parse(t, `-attempt_failures_validity_interval 5000 -rolling_log_pattern .*log -principal ada -keytab k
		-container_retry_policy 1 -container_retry_error_codes 7 -container_max_retries 2 -container_retry_interval 30
		-container_failures_validity_interval -1 --shell_args -l a --shell_command ls`)
	require.Equal(t, 5*time.Second, o.Spec.AttemptWindow)
	require.Equal(t, ".*log", o.Spec.Logs.RollingInclude)
	require.Equal(t, appsubmit.Keytab{Principal: "ada", Path: "k"}, o.Spec.Keytab)
	require.Equal(t, yarn.RetryPolicy{MaxRetries: 2, Interval: 30 * time.Millisecond}, o.Job.Launch.Retry)
	require.Equal(t, "ls -l a", o.Job.Launch.Script)
}

func TestShellArgsIsAFlagOnlyWhereAFlagCanStand(t *testing.T) {
	o := parse(t, "-local -appname -shell_args echo -shell_args a")
	require.Equal(t, "-shell_args", o.Spec.Name)
	require.Equal(t, []string{"echo", "-shell_args", "a"}, o.Job.Launch.Args)
}

func FuzzParseFlags(f *testing.F) {
	f.Add("-local --shell_args -l a -shell_command=ls")
	f.Add("-placement_spec zk(2),NOTIN,NODE,zk -timeout 5 -- echo -shell_args")
	f.Fuzz(func(t *testing.T, line string) {
		if strings.Contains(line, "log_properties") {
			return // that flag reads a file
		}
		if o, err := Parse(strings.Fields(line), io.Discard); err == nil {
			require.Positive(t, o.Job.Count)
			require.NotEqual(t, o.Job.Launch.Script == "", len(o.Job.Launch.Args) == 0)
		}
	})
}

func TestProxyUserIsNotGivenTheKeytab(t *testing.T) {
	require.Zero(t, parse(t, "-principal ada -keytab k -proxy_user bob true").Spec.Keytab)
}

func TestDebugCanBeSwitchedOff(t *testing.T) {
	require.Equal(t, slog.LevelDebug, parse(t, "-debug true").Job.LogLevel)
	require.Equal(t, slog.LevelWarn, parse(t, "-debug=false true").Job.LogLevel)
}

func TestLogPropertiesSetTheLevel(t *testing.T) {
	file := filepath.Join(t.TempDir(), "log4j.properties")
	require.NoError(t, os.WriteFile(file, []byte("# log4j.rootLogger=ERROR\nlog4j.rootLogger = info,console\n"), 0o600))
	o, err := Parse([]string{"-log_properties", file, "true"}, io.Discard)
	require.NoError(t, err)
	require.Equal(t, slog.LevelInfo, o.Job.LogLevel)
}

func TestPlacementGroupsTakeTheNumbersInOrder(t *testing.T) {
	requests := func(line string) []amrmclient.RequestSpec {
		shipped, err := parse(t, line).Job.Environment()
		require.NoError(t, err)
		var j job.Job
		require.NoError(t, json.Unmarshal([]byte(shipped[job.Variable]), &j))
		specs := make([]amrmclient.RequestSpec, j.Count)
		for i := range specs {
			j.Placement.Refine(&specs[i], i+1)
		}
		return specs
	}
	zk := amrmclient.RequestSpec{Tags: []string{"zk"}, Constraint: yarn.AntiAffinity{Tags: []string{"zk"}}}
	web := amrmclient.RequestSpec{Tags: []string{"web"}}
	require.Equal(t, []amrmclient.RequestSpec{zk, zk, web}, requests("-num_containers 9 -placement_spec zk(2),NOTIN,NODE,zk:web(1) true"))
	linux := amrmclient.RequestSpec{Constraint: yarn.HasAttribute{Name: "os", Value: "linux"}}
	require.Equal(t, []amrmclient.RequestSpec{linux, linux}, requests("-num_containers 2 -placement_spec os=linux true"))
}
