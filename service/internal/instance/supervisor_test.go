//go:build linux

package instance

import (
	"fmt"
	"os"
	"strconv"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/yarnkit/yarnkit/auth"
	"github.com/yarnkit/yarnkit/internal/format/instancename"
	"github.com/yarnkit/yarnkit/internal/format/manifest"
	"github.com/yarnkit/yarnkit/internal/workerlink/pb"
	"github.com/yarnkit/yarnkit/service/internal/plan"
	"github.com/yarnkit/yarnkit/yarn"
)

const idle = "echo $$ >pid; exec sleep 1000"

func TestAProcessGetsItsSurroundings(t *testing.T) {
	c := launch(t)
	c.assign(plan.Assignment{Peers: map[string]string{"DB-0_HOST": "db.example"}, Process: plan.Process{
		Command: `echo $COMPONENT_INSTANCE_NAME $COMPONENT_ID $COMPONENT_NAME $SERVICE_NAME $PORT_MY_HTTP ${CONTAINER_ID} ` +
			`$LOG_DIR $WORK_DIR "[$YARNKIT_CHANNEL$YARNKIT_CHANNEL_FILE]" $(cat conf/a)`,
		Env:          map[string]string{"COMPONENT_NAME": "my-${COMPONENT_NAME}", "DB": "${DB-0_HOST}", "PORT_MY_HTTP": "80"},
		Placeholders: map[string]string{"SERVICE_NAME": "shop"},
		Configs:      []plan.Config{{Name: "a", Format: plan.Properties, Properties: map[string]string{"k": "${DB}:${PORT_MY_HTTP}"}}},
		Ports:        []string{"my-http"},
	}})
	report := c.await(func(r *pb.InstanceReport) bool { return r.GetEnd() != nil })
	assert.True(t, report.GetEnd().GetSucceeded())
	assert.Equal(t, containerID, report.GetContainer())
	assert.Equal(t, "127.0.1.1", report.GetIp())
	want := fmt.Sprintf("web-2 2 my-web shop %[1]d %[2]s %[3]s %[3]s [] k=db.example:%[1]d", report.GetPorts()["my-http"], containerID, c.dir)
	assert.Equal(t, want, c.read("stdout"))
	assert.Equal(t, "web-2", c.read(instancename.FileName))
	assert.Zero(t, c.dismiss())
}

func TestAnEndIsReportedAndBecomesTheExitCode(t *testing.T) {
	for _, test := range []struct {
		process        plan.Process
		code           int
		reason, stderr string
	}{
		{plan.Process{Command: "echo the clue >&2; exit 3"}, 3, "exited with 3", "the clue"},
		{plan.Process{Command: "kill -KILL $$"}, 137, "died of signal 9 (killed)", ""},
		{plan.Process{Command: "./missing"}, 127, "exited with 127", "./missing"},
		{plan.Process{Env: map[string]string{"A": "${"}}, 1, "could not start: bash cannot expand or set the variable A", "variable A"},
		{plan.Process{Liveness: &plan.Check{Port: "nameless"}}, 1, "could not start: the liveness check", "not valid"},
	} {
		t.Run(test.reason, func(t *testing.T) {
			c := start(t, test.process)
			end := c.awaitEnd()
			assert.False(t, end.GetSucceeded())
			assert.Contains(t, end.GetReason(), test.reason)
			assert.Contains(t, string(end.GetStderr()), test.stderr)
			assert.Equal(t, test.code, c.dismiss())
		})
	}
}

func TestAFrozenServerIsEnded(t *testing.T) {
	check := &plan.Check{Port: "my-http", Path: "/", MinStatus: 404, MaxStatus: 404, Timeout: time.Second, Interval: 50 * time.Millisecond, Failures: 2}
	c := start(t, plan.Process{Command: `echo $$ >pid; "$SELF" as-server`, Ports: []string{"my-http"}, Readiness: check, Liveness: check})
	c.awaitReady()
	require.NoError(t, syscall.Kill(c.pid(), syscall.SIGSTOP))
	assert.Equal(t, "failed its liveness check 2 times: no answer within 1s", c.awaitEnd().GetReason())
	assert.Equal(t, 128+int(syscall.SIGTERM), c.dismiss())
}

func TestAProcessThatIsNeverReadyFailsWhateverItExitsWith(t *testing.T) {
	c := launch(t)
	ports, release, err := reservePorts([]string{"unused"})
	require.NoError(t, err)
	defer release()
	check := &plan.Check{Port: strconv.Itoa(int(ports["unused"])), Timeout: patience, Interval: time.Second, Failures: 1}
	c.assign(plan.Assignment{Deadline: time.Second, StopGrace: patience, Process: plan.Process{
		Command: "trap 'exit 0' TERM; sleep 1000 & wait", Readiness: check, Liveness: check,
	}})
	report := c.await(func(r *pb.InstanceReport) bool { return r.GetEnd() != nil })
	assert.Equal(t, map[string]uint32{"default": ports["unused"]}, report.GetPorts())
	assert.Contains(t, report.GetEnd().GetReason(), "was not ready within 1s")
	assert.False(t, report.GetEnd().GetSucceeded())
	assert.NotZero(t, c.dismiss())
}

func TestAStopWaitsForTheChildOfAWrapper(t *testing.T) {
	c := start(t, plan.Process{Command: `(trap 'sleep 0.2; echo saved; exit' TERM; sleep 1000 & echo >up; wait); true`})
	c.read("up")
	c.master.orders <- &pb.InstanceOrder{StopGraceMs: new(patience.Milliseconds())}
	assert.False(t, c.awaitEnd().GetSucceeded())
	assert.Equal(t, "saved", c.read("stdout"))
}

func TestAProcessIsKilledAfterItsGrace(t *testing.T) {
	c := start(t, plan.Process{Command: "trap '' TERM; " + idle})
	c.read("pid")
	c.master.orders <- &pb.InstanceOrder{StopGraceMs: new(int64(50))}
	assert.Equal(t, "was told to stop, and died of signal 9 (killed)", c.awaitEnd().GetReason())
	assert.Equal(t, 137, c.dismiss())
}

func TestDismissalStopsTheProcessWithItsGrace(t *testing.T) {
	c := start(t, plan.Process{Command: "trap 'sleep 0.1; exit 7' TERM; sleep 1000 & echo >up; wait"})
	c.read("up")
	assert.Equal(t, 7, c.dismiss())
}

func TestASupervisorThatIsNotWantedStartsNothing(t *testing.T) {
	c := launch(t)
	c.master.orders <- &pb.InstanceOrder{StopGraceMs: new(int64(0))}
	c.assign(plan.Assignment{Process: plan.Process{Command: idle}})
	assert.Equal(t, "was stopped before it started", c.awaitEnd().GetReason())
	assert.Zero(t, c.dismiss())
	assert.NoFileExists(t, c.path("pid"))
}

func TestTheNodesSignalsArePassedOn(t *testing.T) {
	c := start(t, plan.Process{Command: "trap 'echo >quit' QUIT; trap 'echo >term' TERM; echo $$ >pid; while :; do sleep 0.05; done"})
	pid := c.pid()
	c.awaitReady()
	c.signal(syscall.SIGQUIT)
	c.read("quit")
	c.signal(syscall.SIGTERM)
	assert.True(t, c.awaitEnd().GetByNode())
	c.read("term")
	assert.True(t, alive(pid), "the end is reported before the process has gone")
}

func TestNothingOutlivesAKilledSupervisor(t *testing.T) {
	for _, wrapper := range []string{"", "setsid", "timeout 1000"} {
		t.Run(wrapper, func(t *testing.T) {
			c := start(t, plan.Process{Command: wrapper + ` bash -c 'sleep 1000 & echo $! >pid; wait'`})
			pid := c.pid()
			c.awaitReady()
			c.signal(syscall.SIGKILL)
			assert.Eventually(t, func() bool { return !alive(pid) }, patience, 5*time.Millisecond)
		})
	}
}

func TestACommandThatDaemonisesHasEnded(t *testing.T) {
	c := start(t, plan.Process{Command: `setsid bash -c 'sleep 1000 & echo $! >pid; wait' & until [ -s pid ]; do sleep 0.01; done`})
	assert.True(t, c.awaitEnd().GetSucceeded())
	assert.False(t, alive(c.pid()))
}

func TestOrphansAreReaped(t *testing.T) {
	c := start(t, plan.Process{Command: "until [ -e go ]; do sleep 0.01; done; (sleep 0.05 & echo $! >orphan); " + idle})
	c.awaitReady()
	c.write("go", "")
	entry := "/proc/" + c.read("orphan")
	assert.Eventually(t, func() bool { _, err := os.Stat(entry); return err != nil }, patience, 5*time.Millisecond)
}

func TestAnInstanceLivesOnForTheNextAttemptWithNewTokens(t *testing.T) {
	c := start(t, plan.Process{Command: idle, Ports: []string{"a", "b"}})
	before, pid := c.awaitReady(), c.pid()
	token := yarn.Token{Kind: "HDFS_DELEGATION_TOKEN", Service: "nn:8020", Identifier: []byte("new")}
	c.master.orders <- &pb.InstanceOrder{Tokens: []byte("not a token file")}
	c.master.orders <- &pb.InstanceOrder{Tokens: auth.TokenFile{Tokens: map[string]yarn.Token{"nn:8020": token}}.Marshal()}
	require.EventuallyWithT(t, func(t *assert.CollectT) {
		file, err := auth.ReadTokenFile(c.path("tokens"))
		require.NoError(t, err)
		assert.Equal(t, token.Identifier, file.Tokens["nn:8020"].Identifier)
		assert.Contains(t, file.Secrets, manifest.SecretAlias)
	}, patience, 5*time.Millisecond)
	info, err := os.Stat(c.path("tokens"))
	require.NoError(t, err)
	assert.Equal(t, os.FileMode(0o600), info.Mode())

	c.master.die()
	c.nextAttempt()
	after := <-c.master.reports
	assert.Equal(t, before.String(), after.String())
	assert.Contains(t, string(after.GetIdentity()), `"component":"web"`)
	assert.True(t, alive(pid))
}

func TestAnEndDoesNotWaitLongForAnAbsentMaster(t *testing.T) {
	c := start(t, plan.Process{Command: idle})
	pid := c.pid()
	c.master.die()
	require.NoError(t, syscall.Kill(pid, syscall.SIGKILL))
	assert.Equal(t, 137, c.exitCode())
}

func TestAnInstanceLooksUpEndpoints(t *testing.T) {
	c := start(t, plan.Process{Command: "echo $YARNKIT_ENDPOINTS >url; " + idle})
	base := c.read("url")
	endpoints, err := fetchEndpoints(t.Context(), base+"/db/7")
	require.NoError(t, err)
	assert.Equal(t, []string{"a:1", "b:7"}, endpoints)
	_, err = fetchEndpoints(t.Context(), base+"/bd")
	assert.EqualError(t, err, `there is no component "bd"`)
}
