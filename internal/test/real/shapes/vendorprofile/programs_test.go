//go:build hadoop

package vendorprofile

import (
	"bytes"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/yarnkit/yarnkit/client"
	"github.com/yarnkit/yarnkit/internal/test/real/counting"
	"github.com/yarnkit/yarnkit/internal/test/real/logcheck"
	"github.com/yarnkit/yarnkit/internal/test/real/rig"
	"github.com/yarnkit/yarnkit/internal/test/real/sample"
	"github.com/yarnkit/yarnkit/yarn"
)

// fullCluster is how many containers fit beside an ApplicationMaster.
const fullCluster = 3*roomPerNode - 1

func TestDoctorPasses(t *testing.T) {
	user := alice(t)
	tickets, err := kcm.Command("klist").CombinedOutput()
	require.NoError(t, err, "%s", tickets)
	assert.Contains(t, string(tickets), "Ticket cache: KCM:")

	report := user.Yarnkit(t, "doctor")
	t.Log(report)
	assert.NotContains(t, report, "failed")
}

func TestGang(t *testing.T) {
	user := alice(t)
	rm := rig.Client(t, user.Cluster)
	cmd := user.Command(t, "examples/gang", "-size", fmt.Sprint(fullCluster))
	var out bytes.Buffer
	cmd.Stdout, cmd.Stderr = &out, t.Output()
	require.NoError(t, cmd.Start())
	var app yarn.ApplicationID
	rig.Until(t, func(c *assert.CollectT) {
		all, err := rm.Applications(t.Context(), client.Filter{})
		require.NoError(c, err)
		i := slices.IndexFunc(all, func(report yarn.ApplicationReport) bool { return report.Name == "gang" })
		require.GreaterOrEqual(c, i, 0)
		app = all[i].ID
	})
	logs := follow(t, user, app)

	const want = "generation 1: the ranks of 8 members add up to 28\n"
	require.NoError(t, cmd.Wait())
	assert.Equal(t, want, out.String())
	assert.Equal(t, 1, strings.Count(logs.wait(), want))
}

func TestWordcount(t *testing.T) {
	user := alice(t)
	run := counting.Start(t, user.Cluster, rig.Client(t, user.Cluster), user.Env...)
	logs := follow(t, user, run.Report().ID)
	run.KillWorker()
	run.KillMaster()
	run.Finish()
	assert.Equal(t, 1, strings.Count(logs.wait(), "earlybird\t1\n"))
}

func TestSampleWhileBothMastersFailOver(t *testing.T) {
	user := alice(t)
	c, gates := user.Cluster, sample.NewGates(t)
	run := sample.StartWith(t, c, user.Env, "-num_containers", "12", "-shell_command", gates.Command())
	app := run.App()
	logs := follow(t, user, app)
	gates.AwaitStarted(run, fullCluster)
	first := gates.Running()[0]
	gates.Open(first)
	run.Await("logs -f shows the first line", func() bool { return strings.Contains(logs.printed(), fmt.Sprintf("| %d\n", first)) })
	gates.AwaitStarted(run, fullCluster+1)

	// Neither is restarted, so this test comes last.
	c.Active(t).Kill(t)
	c.NameNodes[0].Kill(t)
	c.ActivateNameNode(t, c.NameNodes[1])
	gates.Finish(run, 12)
	assert.NotContains(t, run.Stderr(), "missing")
	followed := logs.wait()
	for n := 1; n <= 12; n++ {
		assert.Equal(t, 1, strings.Count(followed, fmt.Sprintf("| %d\n", n)), "number %d in:\n%s", n, followed)
	}

	logcheck.AwaitAggregation(t, c, run.RM, app)
	ours := strings.Fields(user.Yarnkit(t, "logs", "--raw", "--workers", "--file", "stdout", app.String()))
	assert.Len(t, ours, 12)
	assert.ElementsMatch(t, numbersByJava(t, app), ours)
}

// numbersByJava returns the lines of an application's IFile logs that are numbers, as "yarn logs" reads them.
func numbersByJava(t *testing.T, app yarn.ApplicationID) (numbers []string) {
	cache := filepath.Join(t.TempDir(), "krb5cc") // Java cannot read a KCM cache.
	kdc.Kinit(t, "alice", cache)
	java := shared.Cluster(t).Java("org.apache.hadoop.yarn.client.cli.LogsCLI", "-applicationId", app.String(), "-log_files", "stdout")
	java.Env = append(java.Env, "KRB5CCNAME=FILE:"+cache)
	for line := range strings.Lines(java.Run(t)) {
		if line = strings.TrimSpace(line); line != "" && strings.Trim(line, "0123456789") == "" {
			numbers = append(numbers, line)
		}
	}
	return numbers
}
