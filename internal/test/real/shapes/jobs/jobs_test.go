//go:build hadoop

package jobs

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/yarnkit/yarnkit/hadoopfs"
	"github.com/yarnkit/yarnkit/internal/test/hadoop"
	"github.com/yarnkit/yarnkit/internal/test/real/rig"
	"github.com/yarnkit/yarnkit/yarn"
)

func TestTheSamplesPrintTheirAnswers(t *testing.T) {
	user, _ := alice(t)
	assert.Equal(t, "[1 4 9 16 25]\n", user.Run(t, "examples/squares"))
	assert.NotContains(t, user.Yarnkit(t, "fs", "ls", "/user/alice/.yarnkit-staging"), "application_")
	user.Gang(t, 4)
}

func TestSplitsAreReadOnTheirOwnHosts(t *testing.T) {
	user, rm := alice(t)
	fsys, name, err := hadoopfs.Open(rm.Config(), "/user/alice/large", hadoopfs.Options{Credentials: rm.Options().Credentials})
	require.NoError(t, err)
	defer fsys.Close()
	text := strings.Repeat("a line that does not end where a block does\n", 100<<20/44)
	require.NoError(t, fsys.Create(t.Context(), name, strings.NewReader(text), 0o600))

	var splits, local, bytes int
	_, err = fmt.Sscan(user.Run(t, "internal/test/real/programs/locality", "-workers", "3", fsys.URL(name)), &splits, &local, &bytes)
	require.NoError(t, err)
	t.Logf("%d of %d splits were read on their own host", local, splits)
	assert.Equal(t, 100, splits)
	assert.Equal(t, len(text), bytes)
	assert.GreaterOrEqual(t, local, 90)
}

func TestPythonProcessesMeetAtMasterAddr(t *testing.T) {
	user, _ := alice(t)
	dir := t.TempDir()
	pack := exec.CommandContext(t.Context(), "sh", "-ec", `python3 -m venv --copies --without-pip env
echo 'GREETING = "met:"' >"$(echo env/lib/*/site-packages)/packed.py"
tar -czf env.tar.gz -C env . && rm -r env`)
	pack.Dir = dir
	out, err := pack.CombinedOutput()
	require.NoError(t, err, "%s", out)

	assert.Equal(t, "met: 7 ranks on 3 hosts\n", user.Yarnkit(t, "run", "--gang", "-n", "7", "--tries", "1", "--output", dir+"/out",
		"--archive", dir+"/env.tar.gz#env", "--file", "testdata", "--", "env/bin/python", "testdata/meet.py"))
	var hosts, places []string
	for rank := range 7 {
		place, err := os.ReadFile(fmt.Sprintf("%s/out/%d/place", dir, rank))
		require.NoError(t, err)
		hosts, places = append(hosts, strings.Fields(string(place))[0]), append(places, string(place))
	}
	for rank, host := range hosts {
		first := slices.Index(hosts, host)
		assert.Equal(t, fmt.Sprintln(host, rank-first, strings.Count(strings.Join(hosts, " "), host)), places[rank])
	}
}

func TestAMemberHasTimeToSaveAfterSIGTERM(t *testing.T) {
	user, _ := alice(t)
	const script = `[ $YARNKIT_GENERATION = 2 ] && exec cat "$0/saved"
if [ $RANK = 0 ]; then
	trap 'sleep 2; echo saved >"$0/saved"; exit 0' TERM
	touch "$0/ready"; sleep 600 & wait
fi
until [ -e "$0/ready" ]; do sleep 0.1; done; exit 1`
	assert.Equal(t, "saved\nsaved\n", user.Yarnkit(t, "run", "--gang", "-n", "2", "--tries", "2", "--stop-grace", "1m",
		"--keytab", kdc.Keytab("alice"), "sh", "-c", script, t.TempDir()))
}

// It comes last, as the node stays dead.
func TestEachEqualsALocalLoopWhenTheMasterAndANodeDie(t *testing.T) {
	user, rm := alice(t)
	dir := t.TempDir()
	var list strings.Builder
	for n := range 2000 {
		fmt.Fprintf(&list, "line %d: $HOME 'é' \"*\"\n", n)
	}
	// Every 500th output is too large to pass through the ApplicationMaster.
	const work = `printf '%s\n' "<$1>"; case $1 in *[05]00:*) seq 20000;; esac`
	const halfway = `while [ $YARNKIT_LINE_NUMBER -gt 1000 ] && [ ! -e "$0/go" ]; do touch "$0/at-$NM_HOST"; sleep 0.5; done; `
	require.NoError(t, os.WriteFile(dir+"/list", []byte(list.String()), 0o600))
	loop := exec.CommandContext(t.Context(), "sh", "-c", `work() { `+work+`; }; while IFS= read -r line; do work "$line"; done <"$0"`, dir+"/list")
	want, err := loop.Output()
	require.NoError(t, err)

	printed := user.Yarnkit(t, "run", "--detach", "--name", "each", "--each", dir+"/list", "-n", "5", "sh", "-c", halfway+work, dir, "{}")
	app, err := yarn.ParseApplicationID(strings.TrimSpace(printed))
	require.NoError(t, err)
	// busyNodeBeside waits until a node other than the attempt's own has a task that is held halfway.
	busyNodeBeside := func(attempt int32) (master yarn.ContainerReport, node *hadoop.Daemon) {
		rig.Until(t, func(c *assert.CollectT) {
			report, err := rm.Application(t.Context(), app)
			require.NoError(c, err)
			require.True(c, report.Attempt.Seq == attempt && report.State == yarn.AppRunning)
			running, err := rm.Attempt(t.Context(), report.Attempt)
			require.NoError(c, err)
			master, err = rm.Container(t.Context(), running.Master)
			require.NoError(c, err)
		})
		for _, nm := range user.Cluster.NodeManagers {
			_ = os.Remove(filepath.Join(dir, "at-"+nm.Host))
		}
		rig.Until(t, func(c *assert.CollectT) {
			i := slices.IndexFunc(user.Cluster.NodeManagers, func(nm *hadoop.Daemon) bool {
				_, err := os.Stat(filepath.Join(dir, "at-"+nm.Host))
				return err == nil && nm.Host != master.Node.Host
			})
			require.GreaterOrEqual(c, i, 0)
			node = user.Cluster.NodeManagers[i]
		})
		return master, node
	}
	master, _ := busyNodeBeside(1)
	require.NoError(t, rm.Signal(t.Context(), master.ID, yarn.SignalKill))
	_, node := busyNodeBeside(2)
	node.KillHost(t)
	require.NoError(t, os.WriteFile(dir+"/go", nil, 0o600))

	got := user.Yarnkit(t, "wait", "each")
	assert.True(t, got == string(want), "%d bytes came back, and a loop prints %d", len(got), len(want))
	assert.NotContains(t, user.Yarnkit(t, "fs", "ls", "/user/alice/.yarnkit-staging"), "application_")
}
