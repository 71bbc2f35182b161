//go:build unix

package main

import (
	"cmp"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/yarnkit/yarnkit/yarn"
	"github.com/yarnkit/yarnkit/yarntest"
)

func TestLocalRunNeedsNoConfiguration(t *testing.T) {
	stdout, stderr := start(t, "", "-local", "-num_containers", "3", "--", "echo", "hello").wait(0)
	require.Equal(t, "hello\nhello\nhello\n", stdout)
	require.Regexp(t, `succeeded: 3 of 3 done in [\d.]+ s\n$`, stderr)
	require.Regexp(t, `\n3 of 3 done, 0 running\n.* succeeded`, stderr)
	require.NotContains(t, stderr, "missing")
	require.NotContains(t, stderr, "\x1b")
}

func TestEachContainersOutputIsWholeAndKeptTogether(t *testing.T) {
	const count = 20_000
	stdout, _ := start(t, "", "-local", "--num_containers=4", "-shell_command",
		fmt.Sprintf(`echo noise >&2; for i in 1 2; do yes $YARN_SHELL_ID | head -n %d; sleep 0.05; done`, count/2)).wait(0)
	require.Len(t, stdout, 4*2*count)
	for _, number := range []string{"1\n", "2\n", "3\n", "4\n"} {
		require.True(t, strings.Contains(stdout, strings.Repeat(number, count)), "the output of %s", number)
	}
}

func TestArgumentsAndEnvironmentArriveLiterally(t *testing.T) {
	const text = `-shell_args "b" 'c' $HOME {{HOME}} <LOG_DIR> \ é; *`
	stdout, _ := start(t, "", "-local", "-shell_env", "TEXT="+text, "-shell_env", "EMPTY",
		"--", "bash", "-c", `printf '%s\n' "$1" "$2" "$TEXT" "${EMPTY-unset}"`, "bash", text, "-shell_args").wait(0)
	require.Equal(t, []string{text, "-shell_args", text, ""}, lines(stdout))
}

func TestScriptGetsItsArgumentsAndOnlyItsFiles(t *testing.T) {
	script := write(t, "script", `echo "$# $*"; cat a.txt 'b c.txt'; ls *.json *.test`+" 2>/dev/null || echo alone")
	stdout, _ := start(t, "", "-jar", "ignored.jar", "-shell_script", script, "-shell_args", "one", "-x", "$YARN_SHELL_ID", "-local",
		"-localize_files", write(t, "a.txt", "a\n")+","+write(t, "b c.txt", "b\n")).wait(0)
	require.Equal(t, []string{"3 one -x 1", "a", "b", "alone"}, lines(stdout))
}

func TestFailureShowsContainerHostCauseAndStderr(t *testing.T) {
	stdout, stderr := start(t, "", "-local", "-num_containers", "3", "-shell_command",
		`echo $YARN_SHELL_ID; [ $YARN_SHELL_ID != 2 ] || { seq 100 >&2; printf 'on \033[31mfire' >&2; exit 7; }`).wait(exitFailed)
	require.ElementsMatch(t, []string{"1", "2", "3"}, lines(stdout))
	require.Regexp(t, `1 of 3 containers failed\n\tnumber 2, container_\w+ on 127[\d.]+, failed \(exit code 7\)\n\t\t92\n(\t\t\d+\n){8}\t\ton \x{FFFD}\[31mfire\n$`, stderr)
}

func TestNoOutputStillWaitsAndExplainsAFailure(t *testing.T) {
	stdout, stderr := start(t, "", "-local", "-no_output", "--", "echo", "hello").wait(0)
	require.Empty(t, stdout)
	require.Regexp(t, `succeeded: 1 of 1 done in [\d.]+ s\n$`, stderr)

	stdout, stderr = start(t, "", "-local", "-no_output", "-shell_command", "echo hello; echo broken >&2; exit 7").wait(exitFailed)
	require.Empty(t, stdout)
	require.Contains(t, stderr, "(exit code 7)\n\t\tbroken\n")
}

func TestFollowStreamsLinesAndInterruptCleansUp(t *testing.T) {
	cluster := yarntest.Start(t, yarntest.Options{})
	s := start(t, cluster.ConfigDir(), "-follow", "-shell_command", "echo early; sleep 600")
	await(t, "the first line", func() bool { return read(t, s.stdout) != "" })
	require.NoError(t, s.cmd.Process.Signal(os.Interrupt))

	stdout, stderr := s.wait(exitInterrupted)
	require.Regexp(t, `^container_\w+: early\n$`, stdout)
	require.Contains(t, stderr, "was killed: interrupt")
	status, _ := cluster.Outcome(s.app())
	require.Equal(t, yarn.FinalKilled, status)
	requireNothingLeft(t, cluster)
}

func TestClosedOutputKillsTheApplication(t *testing.T) {
	cluster := yarntest.Start(t, yarntest.Options{})
	s := newShell(t, cluster.ConfigDir(), "-follow", "-shell_command", "echo early; sleep 600")
	reader, writer, err := os.Pipe()
	require.NoError(t, err)
	defer writer.Close()
	require.NoError(t, reader.Close())
	s.cmd.Stdout = writer
	require.NoError(t, s.cmd.Start())

	_, stderr := s.wait(exitFailed)
	require.Contains(t, stderr, "broken pipe")
	requireNothingLeft(t, cluster)
}

func TestTimeoutKillsTheApplication(t *testing.T) {
	cluster := yarntest.Start(t, yarntest.Options{})
	_, stderr := start(t, cluster.ConfigDir(), "-timeout", "1000", "sleep", "600").wait(exitFailed)
	require.Contains(t, stderr, "the -timeout of 1s has passed")
	requireNothingLeft(t, cluster)
}

func TestDetachPrintsTheIDAndLeaves(t *testing.T) {
	cluster := yarntest.Start(t, yarntest.Options{})
	release := cluster.HoldGrants()
	stdout, _ := start(t, cluster.ConfigDir(), "-detach", "-appname", "mine", "true").wait(0)
	id, err := yarn.ParseApplicationID(strings.TrimSuffix(stdout, "\n"))
	require.NoError(t, err)
	report, err := connect(t, cluster).Application(t.Context(), id)
	require.NoError(t, err)
	require.Equal(t, []any{"mine", yarn.AppAccepted}, []any{report.Name, report.State})

	release()
	await(t, "success and a clean staging folder", func() bool {
		status, _ := cluster.Outcome(id)
		left, err := filepath.Glob(filepath.Join(cluster.Config().Get("yarnkit.staging-dir"), "application_*"))
		return status == yarn.FinalSucceeded && err == nil && len(left) == 0
	})
}

func TestWaitingIsExplained(t *testing.T) {
	t.Parallel()
	cluster := yarntest.Start(t, yarntest.Options{Partitions: []yarntest.Partition{{Name: "gpu"}}})
	s := start(t, cluster.ConfigDir(), "-node_label_expression", "gpu", "true")
	await(t, "an explanation", func() bool { return strings.Contains(read(t, s.stderr), "waiting: ") })
	require.NoError(t, s.cmd.Process.Signal(os.Interrupt))
	_, stderr := s.wait(exitInterrupted)
	require.Regexp(t, `waiting: .*partition gpu has none`, stderr)
}

func TestBadInputGetsOneMessageAndLeavesNothing(t *testing.T) {
	cluster := yarntest.Start(t, yarntest.Options{})
	site := func(settings ...string) string {
		var xml strings.Builder
		for i := 0; i < len(settings); i += 2 {
			fmt.Fprintf(&xml, "<property><name>%s</name><value>%s</value></property>", settings[i], settings[i+1])
		}
		return filepath.Dir(write(t, "yarn-site.xml", "<configuration>"+xml.String()+"</configuration>"))
	}
	const address, staging = "yarn.resourcemanager.address", "yarnkit.staging-dir"
	web := httptest.NewServer(http.NotFoundHandler())
	defer web.Close()
	closed, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	require.NoError(t, closed.Close())
	empty, file := t.TempDir(), write(t, "file", "")

	for name, test := range map[string]struct {
		conf string
		args []string
		want string
	}{
		"no configuration":   {conf: empty, want: `looked .* in ` + empty + `.*-local`},
		"malformed XML":      {conf: filepath.Dir(write(t, "yarn-site.xml", "<configuration>\n<property>\n</oops>")), want: `yarn-site.xml(:| line |, line )3`},
		"refused connection": {conf: site(address, closed.Addr().String(), "yarnkit.node-platform", runtime.GOOS), want: closed.Addr().String() + `.*refused`},
		"web port":           {conf: site(address, web.Listener.Addr().String(), "yarnkit.node-platform", runtime.GOOS), want: `(?i)web|HTTP`},
		"unwritable staging": {
			conf: site(address, cluster.Config().Get(address), staging, file+"/staging", "yarnkit.node-platform", runtime.GOOS),
			want: `staging.*` + file,
		},
		"unknown queue":         {args: []string{"-queue", "nowhere"}, want: `queue.*nowhere`},
		"unknown label":         {args: []string{"-node_label_expression", "nowhere"}, want: `nowhere|label`},
		"unknown resource type": {args: []string{"-container_resources", "gpu=1"}, want: `-container_resources.*gpu`},
		"oversized master":      {args: []string{"-master_memory", "99999"}, want: `99999.*8192|8192.*99999`},
		"oversized container":   {args: []string{"-container_memory", "99999"}, want: `99999.*8192|8192.*99999`},
		"missing file":          {args: []string{"-localize_files", empty + "/absent"}, want: empty + `/absent: no such file`},
		"missing keytab":        {args: []string{"-principal", "ada@EXAMPLE.COM", "-keytab", empty + "/absent"}, want: empty + `/absent`},
		"missing program":       {args: []string{"--", "no-such-program"}, want: `no-such-program: .*not found`},
		"overlong command":      {args: []string{"echo", strings.Repeat("x", 125<<10)}, want: `DISTRIBUTEDSHELL_JOB`},
		"bad variable name":     {args: []string{"-shell_env", "A B=c"}, want: `A B`},
	} {
		t.Run(name, func(t *testing.T) {
			stdout, stderr := start(t, cmp.Or(test.conf, cluster.ConfigDir()), append(test.args, "true")...).wait(exitFailed)
			require.Empty(t, stdout)
			require.Regexp(t, test.want, stderr)
			require.Equal(t, 1, strings.Count(stderr, "distributedshell: "))
			require.NotContains(t, stderr, "output is missing")
			requireNothingLeft(t, cluster)
			t.Log(stderr)
		})
	}
}
