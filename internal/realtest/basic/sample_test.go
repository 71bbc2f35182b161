//go:build hadoop

package basic

import (
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/yarnkit/yarnkit/appsubmit"
	"github.com/yarnkit/yarnkit/hadoopfs"
	"github.com/yarnkit/yarnkit/internal/hadooptest"
	"github.com/yarnkit/yarnkit/internal/realtest/sample"
	"github.com/yarnkit/yarnkit/yarn"
)

func TestSampleRunsTenContainersOnTwoNodes(t *testing.T) {
	runTenContainers(t, cluster(t))
}

func TestSampleRunsOnOlderReleases(t *testing.T) {
	for _, version := range []string{"3.3.6", "2.10.2"} {
		t.Run(version, func(t *testing.T) {
			opts := hadooptest.Basic()
			opts.Version = version
			runTenContainers(t, hadooptest.Start(t, opts))
		})
	}
}

func runTenContainers(t *testing.T, c *hadooptest.Cluster) {
	gates := sample.NewGates(t)
	run := sample.Start(t, c, "-num_containers", "10", "-shell_command", gates.Command())
	gates.AwaitStarted(run, 10)
	require.NoError(t, statSampleStaging(t, run))
	gates.Finish(run, 10)

	hosts := map[string]bool{}
	for _, runs := range gates.Done() {
		hosts[runs[0]] = true
	}
	require.Equal(t, map[string]bool{c.NodeManagers[0].Host: true, c.NodeManagers[1].Host: true}, hosts)
	require.ErrorIs(t, statSampleStaging(t, run), fs.ErrNotExist)
	require.NotContains(t, run.Stderr(), "missing")
}

// statSampleStaging looks for the application's staging folder on HDFS.
func statSampleStaging(t *testing.T, run *sample.Run) error {
	url, err := appsubmit.CheckStaging(t.Context(), run.RM)
	require.NoError(t, err)
	require.True(t, strings.HasPrefix(url, "hdfs://"), url)
	fsys, root, err := hadoopfs.Open(run.RM.Config(), url, hadoopfs.Options{})
	require.NoError(t, err)
	defer fsys.Close()
	_, err = fsys.Stat(t.Context(), path.Join(root, run.App().String()))
	return err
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
	require.ErrorIs(t, statSampleStaging(t, run), fs.ErrNotExist)
}

func TestSampleFollowsOutputAndCleansUpOnInterrupt(t *testing.T) {
	run := sample.Start(t, cluster(t), "-follow", "-shell_command", "echo early; sleep 600")
	run.Await("the first line", func() bool { return strings.HasSuffix(run.Stdout(), "\n") })
	require.Regexp(t, `^container_\w+: early\n$`, run.Stdout())
	run.Interrupt()
	require.Equal(t, 130, run.Wait())
	require.Equal(t, yarn.AppKilled, run.Report().State)
	require.ErrorIs(t, statSampleStaging(t, run), fs.ErrNotExist)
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
