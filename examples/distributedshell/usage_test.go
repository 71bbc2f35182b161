package main

import (
	"io"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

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
		"-follow -no_output true":              "-no_output cannot go with -follow",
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
