//go:build hadoop

package features

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/yarnkit/yarnkit/internal/test/real/sample"
	"github.com/yarnkit/yarnkit/yarn"
)

// holdSample starts the sample and waits until count containers stand at their gates.
func holdSample(t *testing.T, count int, flags ...string) (*sample.Run, *sample.Gates) {
	t.Helper()
	gates := sample.NewGates(t)
	run := sample.Start(t, cluster(t), append(flags, "--", "bash", "-c", gates.Command())...)
	gates.AwaitStarted(run, count)
	return run, gates
}

func TestSampleLandsOnLabelledNodesWithItsResources(t *testing.T) {
	run, gates := holdSample(t, 4, "-node_label_expression", "x", "-container_resources", "resource2=2", "-num_containers", "4")
	labelled := cluster(t).NodeManagers[2]
	master, workers := run.Containers()
	require.Equal(t, labelled.Address, master.Node.String())
	require.Len(t, workers, 4)
	for _, w := range workers {
		require.Equal(t, labelled.Address, w.Node.String())
		require.Equal(t, yarn.Resource{MemoryMB: 1024, VCores: 1}.With("resource2", 2), w.Resource)
	}
	gates.Finish(run, 4)
	for _, hosts := range gates.Done() {
		require.Equal(t, []string{labelled.Host}, hosts)
	}
}

func TestSampleEmptyLabelBeatsTheQueuesDefault(t *testing.T) {
	run, gates := holdSample(t, 1, "-queue", "lab", "-node_label_expression", "")
	require.NotEqual(t, cluster(t).NodeManagers[2].Host, gates.Started()[1][0])
	gates.Finish(run, 1)
}

func TestSampleApplicationAndSizeFlags(t *testing.T) {
	run, gates := holdSample(t, 1, "-appname", "flags", "-queue", "b", "-priority", "3", "-application_tags", "one, two",
		"-master_vcores", "2", "-master_resources", "memory-mb=2Gi,scratch=1Gi",
		"-container_resource_profile", "big", "-container_vcores", "3", "-shell_cmd_priority", "5")
	report := run.Report()
	require.Equal(t, []any{"flags", "root.b", int32(3)}, []any{report.Name, report.Queue, report.Priority})
	require.ElementsMatch(t, []string{"one", "two"}, report.Tags)
	master, workers := run.Containers()
	require.Equal(t, yarn.Resource{MemoryMB: 2048, VCores: 2}.With("scratch", 1024), master.Resource)
	require.Len(t, workers, 1)
	require.Equal(t, yarn.Resource{MemoryMB: 2048, VCores: 3}.With("scratch", 1024), workers[0].Resource)
	require.EqualValues(t, 5, workers[0].Priority)
	gates.Finish(run, 1)
}

func TestSampleSuggestsTheResourceTypeThatWasMeant(t *testing.T) {
	run := sample.Start(t, cluster(t), "-container_resources", "gpu=1", "true")
	require.Equal(t, 1, run.Wait())
	require.Regexp(t, `-container_resources: .*did you mean.*yarn\.io/gpu`, run.Stderr())
}

func TestSamplePlacementSpec(t *testing.T) {
	// The label keeps the job to one node, where the second zk may not join the first.
	run, gates := holdSample(t, 3, "-node_label_expression", "x", "-placement_spec", "zk(2),NOTIN,NODE,zk:web(2),CARDINALITY,NODE,web,0,3")
	running := gates.Running()
	require.Len(t, running, 3)
	require.Subset(t, running, []int{3, 4})
	require.Never(t, func() bool { return len(gates.Started()) > 3 }, 2*time.Second, 200*time.Millisecond)
	gates.Finish(run, 4)
}

func TestSampleOpportunisticContainers(t *testing.T) {
	// These containers land on any node, and one in an exclusive partition cannot be promoted.
	relabel(t, cluster(t), "", "")
	for want, flags := range map[yarn.ExecutionType][]string{
		yarn.ExecutionOpportunistic: {"-enforce_execution_type"},
		yarn.ExecutionGuaranteed:    {"-promote_opportunistic_after_start"},
	} {
		t.Run(flags[0], func(t *testing.T) {
			run, gates := holdSample(t, 1, slices.Concat([]string{"-container_type", "OPPORTUNISTIC"}, flags)...)
			run.Await("the execution type "+want.String(), func() bool {
				_, workers := run.Containers()
				return len(workers) == 1 && workers[0].ExecutionType == want
			})
			gates.Finish(run, 1)
		})
	}
}

func TestSampleRetryPolicy(t *testing.T) {
	runs := filepath.Join(t.TempDir(), "runs")
	// Code 7 is retried and code 8 is not, so the third run is the last.
	run := sample.Start(t, cluster(t), "-container_retry_policy", "2", "-container_retry_error_codes", "6,7",
		"-container_max_retries", "5", "-container_retry_interval", "100", "-shell_env", "RUNS="+runs,
		"-shell_command", `echo run >> "$RUNS"; [ $(wc -l < "$RUNS") = 3 ] && exit 8; exit 7`)
	require.Equal(t, 1, run.Wait())
	text, err := os.ReadFile(runs)
	require.NoError(t, err)
	require.Equal(t, "run\nrun\nrun\n", string(text))
}

func TestSampleDetachedTimeoutIsKeptByTheCluster(t *testing.T) {
	run := sample.Start(t, cluster(t), "-detach", "-timeout", "2000", "--", "sleep", "600")
	id, err := yarn.ParseApplicationID(run.Succeed()[0])
	require.NoError(t, err)
	require.Eventually(t, func() bool {
		report, err := run.RM.Application(t.Context(), id)
		return err == nil && report.State == yarn.AppKilled
	}, 2*time.Minute, 200*time.Millisecond)
}

func TestSampleSaysWhyItWaits(t *testing.T) {
	run := sample.Start(t, cluster(t), "-node_label_expression", "z", "true")
	run.Await("an explanation", func() bool { return waitingLine.MatchString(run.Stderr()) })
	require.Regexp(t, `partition z has none`, waitingLine.FindString(run.Stderr()))
}

var waitingLine = regexp.MustCompile(`waiting: .*\n`)
