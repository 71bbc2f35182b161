//go:build hadoop

package basic

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/yarnkit/yarnkit/internal/test/real/sample"
	"github.com/yarnkit/yarnkit/yarn"
)

func TestSampleRunsTenContainersOnTwoNodes(t *testing.T) {
	sample.RunTenContainers(t, cluster(t))
}

func TestSamplePassesArgumentsEnvironmentAndFilesIntact(t *testing.T) {
	const text = `a "b" 'c' $HOME {{HOME}} <LOG_DIR> \ é; *`
	file := filepath.Join(t.TempDir(), "my data.txt")
	require.NoError(t, os.WriteFile(file, []byte("from a file\n"), 0o600))
	run := sample.Start(t, cluster(t), "-localize_files", file, "-shell_env", "TEXT="+text,
		"--", "bash", "-c", `printf '%s\n' "$1" "$TEXT"; cat 'my data.txt'`, "bash", text)
	require.Equal(t, []string{text, text, "from a file"}, run.Succeed())
}

func TestSampleShowsAFailedContainer(t *testing.T) {
	run := sample.Start(t, cluster(t), "-num_containers", "3", "-shell_command",
		`echo "out $YARN_SHELL_ID"; [ $YARN_SHELL_ID != 2 ] || { echo 'disk on fire' >&2; exit 7; }`)
	require.Equal(t, 1, run.Wait())
	require.ElementsMatch(t, []string{"out 1", "out 2", "out 3"}, strings.Split(strings.TrimSpace(run.Stdout()), "\n"))
	require.Regexp(t, `1 of 3 .*failed\n\s+number 2, container_\w+ on 127\.0\.0\.[23], .*\b7\b.*\n\s+disk on fire\n$`, run.Stderr())
	require.Equal(t, yarn.FinalFailed, run.Report().FinalStatus)
	require.ErrorIs(t, run.StatStaging(), fs.ErrNotExist)
}

func TestSampleFollowsOutputAndCleansUpOnInterrupt(t *testing.T) {
	run := sample.Start(t, cluster(t), "-follow", "-shell_command", "echo early; sleep 600")
	run.Await("the first line", func() bool { return strings.HasSuffix(run.Stdout(), "\n") })
	require.Regexp(t, `^container_\w+: early\n$`, run.Stdout())
	run.Interrupt()
	require.Equal(t, 130, run.Wait())
	require.Equal(t, yarn.AppKilled, run.Report().State)
	require.ErrorIs(t, run.StatStaging(), fs.ErrNotExist)
}

func TestSampleNamesBadInput(t *testing.T) {
	c := cluster(t)
	webPort := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(webPort, "yarn-site.xml"), []byte(
		"<configuration><property><name>yarn.resourcemanager.address</name><value>"+
			c.ResourceManagers[0].WebAddress+"</value></property></configuration>"), 0o600))

	for name, test := range map[string]struct {
		env, args []string
		want      string
	}{
		"web port":            {env: []string{"HADOOP_CONF_DIR=" + webPort}, want: `(?i)web|HTTP`},
		"unwritable staging":  {env: []string{"HADOOP_USER_NAME=homeless"}, want: `(?i)staging.*denied`},
		"unknown queue":       {args: []string{"-queue", "nowhere"}, want: `queue.*nowhere`},
		"oversized master":    {args: []string{"-master_memory", "99999"}, want: `99999.*8192|8192.*99999`},
		"oversized container": {args: []string{"-container_memory", "99999"}, want: `99999.*8192|8192.*99999`},
		"missing program":     {args: []string{"--", "no-such-program"}, want: `no-such-program: .*not found`},
	} {
		t.Run(name, func(t *testing.T) {
			run := sample.StartWith(t, c, test.env, append(test.args, "true")...)
			require.Equal(t, 1, run.Wait())
			require.Empty(t, run.Stdout())
			require.Regexp(t, test.want, run.Stderr())
			require.Equal(t, 1, strings.Count(run.Stderr(), "distributedshell: "))
			t.Log(run.Stderr())
		})
	}
}
