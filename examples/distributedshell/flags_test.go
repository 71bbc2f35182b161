package main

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
	"github.com/yarnkit/yarnkit/yarn"
)

func parse(t *testing.T, line string) *options {
	t.Helper()
	o, err := parseFlags(strings.Fields(line), io.Discard)
	require.NoError(t, err)
	return o
}

func TestBadCommandLinesAreRefusedByName(t *testing.T) {
	for line, want := range map[string]string{
		"":                                     "nothing to run",
		"-shell_command a -shell_script b":     "only one of",
		"-shell_command a -- b":                "only one of",
		"-num_containers 0 true":               "from 1 to 100000",
		"-num_containers 100001 true":          "from 1 to 100000",
		"-container_memory -1 true":            "-container_memory: must be a whole number above 0",
		"-priority 9999999999 true":            "-priority: value out of range",
		"-timeout 5s true":                     "-timeout: invalid syntax",
		"-local -detach true":                  "-detach cannot go with -local",
		"-follow -detach true":                 "-detach cannot go with -follow",
		"-keytab k true":                       "-principal and -keytab go together",
		"-container_type fast true":            "GUARANTEED or OPPORTUNISTIC",
		"-container_retry_policy 2 true":       "needs -container_retry_error_codes",
		"-container_retry_policy 3 true":       "must be 0, 1 or 2",
		"-placement_spec zk(1),NEAR true":      "-placement_spec",
		"-create true":                         "create: not supported: yarnkit does not use the Timeline Service",
		"--flow_name f true":                   "-flow_name: not supported",
		"-docker_client_config file:///c true": "-docker_client_config: not supported",
		"-nonsense true":                       "-nonsense",
		"echo \xff":                            "not UTF-8",
	} {
		var stdout, stderr strings.Builder
		require.Equal(t, exitUsage, run(t.Context(), strings.Fields(line), &stdout, &stderr), line)
		require.Contains(t, stderr.String(), want)
		require.Equal(t, 1, strings.Count(stderr.String(), "\n"), stderr.String())
		require.Empty(t, stdout.String())
	}
}

func TestHelpListsEveryFlagOfJavasDistributedShell(t *testing.T) {
	var help strings.Builder
	require.Zero(t, run(t.Context(), []string{"--help"}, io.Discard, &help))
	for name := range strings.FieldsSeq(`appname queue priority timeout application_tags node_label_expression jar log_properties
		rolling_log_pattern debug master_memory master_vcores master_resources master_resource_profile
		keep_containers_across_application_attempts attempt_failures_validity_interval shell_command shell_script shell_args
		shell_env shell_cmd_priority localize_files docker_client_config num_containers container_memory container_vcores
		container_resources container_resource_profile container_type enforce_execution_type promote_opportunistic_after_start
		placement_spec container_retry_policy container_retry_error_codes container_max_retries container_retry_interval
		container_failures_validity_interval domain create view_acls modify_acls flow_name flow_version flow_run_id`) {
		require.Regexp(t, `\n  -`+name+`\s`, help.String())
	}
}

func TestFlagsReachTheSubmissionAndTheLaunch(t *testing.T) {
	o := parse(t, `-attempt_failures_validity_interval 5000 -rolling_log_pattern .*log -principal ada -keytab k
		-container_retry_policy 1 -container_retry_error_codes 7 -container_max_retries 2 -container_retry_interval 30
		-container_failures_validity_interval -1 --shell_args -l a --shell_command ls`)
	require.Equal(t, 5*time.Second, o.spec.AttemptWindow)
	require.Equal(t, ".*log", o.spec.Logs.RollingInclude)
	require.Equal(t, appsubmit.Keytab{Principal: "ada", Path: "k"}, o.spec.Keytab)
	require.Equal(t, yarn.RetryPolicy{MaxRetries: 2, Interval: 30 * time.Millisecond}, o.job.Launch.Retry)
	require.Equal(t, "ls -l a", o.job.Launch.Script)
}

func TestShellArgsIsAFlagOnlyWhereAFlagCanStand(t *testing.T) {
	o := parse(t, "-local -appname -shell_args echo -shell_args a")
	require.Equal(t, "-shell_args", o.spec.Name)
	require.Equal(t, []string{"echo", "-shell_args", "a"}, o.job.Launch.Args)
}

func FuzzParseFlags(f *testing.F) {
	f.Add("-local --shell_args -l a -shell_command=ls")
	f.Add("-placement_spec zk(2),NOTIN,NODE,zk -timeout 5 -- echo -shell_args")
	f.Fuzz(func(t *testing.T, line string) {
		if strings.Contains(line, "log_properties") {
			return // that flag reads a file
		}
		if o, err := parseFlags(strings.Fields(line), io.Discard); err == nil {
			require.Positive(t, o.job.Count)
			require.NotEqual(t, o.job.Launch.Script == "", len(o.job.Launch.Args) == 0)
		}
	})
}

func TestProxyUserIsNotGivenTheKeytab(t *testing.T) {
	require.Zero(t, parse(t, "-principal ada -keytab k -proxy_user bob true").spec.Keytab)
}

func TestDebugCanBeSwitchedOff(t *testing.T) {
	require.Equal(t, slog.LevelDebug, parse(t, "-debug true").job.LogLevel)
	require.Equal(t, slog.LevelWarn, parse(t, "-debug=false true").job.LogLevel)
}

func TestLogPropertiesSetTheLevel(t *testing.T) {
	file := filepath.Join(t.TempDir(), "log4j.properties")
	require.NoError(t, os.WriteFile(file, []byte("# log4j.rootLogger=ERROR\nlog4j.rootLogger = info,console\n"), 0o600))
	o, err := parseFlags([]string{"-log_properties", file, "true"}, io.Discard)
	require.NoError(t, err)
	require.Equal(t, slog.LevelInfo, o.job.LogLevel)
}

func TestPlacementGroupsTakeTheNumbersInOrder(t *testing.T) {
	requests := func(line string) []amrmclient.RequestSpec {
		shipped, err := parse(t, line).job.environment()
		require.NoError(t, err)
		var j job
		require.NoError(t, json.Unmarshal([]byte(shipped[jobVariable]), &j))
		specs := make([]amrmclient.RequestSpec, j.Count)
		for i := range specs {
			j.Placement.refine(&specs[i], i+1)
		}
		return specs
	}
	zk := amrmclient.RequestSpec{Tags: []string{"zk"}, Constraint: yarn.AntiAffinity{Tags: []string{"zk"}}}
	web := amrmclient.RequestSpec{Tags: []string{"web"}}
	require.Equal(t, []amrmclient.RequestSpec{zk, zk, web}, requests("-num_containers 9 -placement_spec zk(2),NOTIN,NODE,zk:web(1) true"))
	linux := amrmclient.RequestSpec{Constraint: yarn.HasAttribute{Name: "os", Value: "linux"}}
	require.Equal(t, []amrmclient.RequestSpec{linux, linux}, requests("-num_containers 2 -placement_spec os=linux true"))
}
