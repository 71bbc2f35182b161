package main

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/yarnkit/yarnkit/applogs"
	"github.com/yarnkit/yarnkit/client"
	"github.com/yarnkit/yarnkit/service"
	"github.com/yarnkit/yarnkit/yarn"
	"github.com/yarnkit/yarnkit/yarntest"
)

func TestMain(m *testing.M) {
	service.Main()
	yarntest.StandIn(main)
	goleak.VerifyTestMain(m)
}

// hostile would retitle a terminal, clear it through an 8-bit control, and reverse its text.
const hostile = "\x1b]0;owned\a\u009b2J\u202e"

// shell runs command lines against an embedded cluster. Its ApplicationMasters print their
// script, and then fail if it says so, or run until they are killed.
type shell struct {
	*testing.T
	cluster *yarntest.Cluster
	rm      *client.Client
}

func newShell(t *testing.T, options yarntest.Options) shell {
	options.Run = func(ctx context.Context, p *yarntest.Process) int {
		fmt.Fprint(p.Stdout, p.Script)
		if !strings.Contains(p.Script, "fail") {
			<-ctx.Done()
		}
		return 1
	}
	cluster := yarntest.Start(t, options)
	rm, err := client.New(cluster.Config(), client.Options{})
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, rm.Close()) })
	return shell{t, cluster, rm}
}

func (s shell) submit(sc yarn.SubmissionContext, script string) string {
	sc.Master.Script, sc.MaxAttempts, sc.MasterResource = script, 1, yarn.Resource{MemoryMB: 1024, VCores: 1}
	report, err := s.rm.Submit(s.Context(), sc)
	require.NoError(s, err)
	return report.ID.String()
}

func (s shell) run(code int, args ...string) (stdout, stderr string) {
	s.Helper()
	return expect(s.T, code, append([]string{"--conf", s.cluster.ConfigDir()}, args...)...)
}

func (s shell) out(args ...string) string {
	s.Helper()
	stdout, _ := s.run(exitOK, args...)
	return stdout
}

func expect(t *testing.T, code int, args ...string) (stdout, stderr string) {
	t.Helper()
	var out, errs bytes.Buffer
	require.Equal(t, code, run(t.Context(), args, &out, &errs), "%q\n%s%s", args, &out, &errs)
	return out.String(), errs.String()
}

func TestLifeOfAnApplication(t *testing.T) {
	s := newShell(t, yarntest.Options{})
	require.Equal(t, "[]\n", s.out("apps", "--json"))
	app := s.submit(yarn.SubmissionContext{Name: "nightly"}, "run")
	require.Regexp(t, app+` +ACCEPTED .* nightly\n`, s.out("apps"))
	require.Regexp(t, `Name +nightly\n`, s.out("status", app))
	require.Contains(t, s.out("__complete", "kill", "app"), app+"\tnightly")

	s.run(exitTimeout, "wait", "--timeout", "50ms", app)
	require.Equal(t, "KILLED\n", s.out("kill", "--reason", "wrong input", app))
	stdout, stderr := s.run(exitAppKilled, "wait", app)
	require.Equal(t, "KILLED\n", stdout)
	require.Contains(t, stderr, "wrong input")
	require.NotContains(t, s.out("apps"), app)
	require.Contains(t, s.out("apps", "--state", "killed"), app)
}

func TestLogsInEachForm(t *testing.T) {
	s := newShell(t, yarntest.Options{})
	app := s.submit(yarn.SubmissionContext{}, "one\nfail")
	s.run(exitAppFailed, "wait", app)

	require.Regexp(t, `^==> container_\w+_01_000001 on \S+: stdout <==\none\nfail\n$`, s.out("logs", "--masters", app))
	require.Equal(t, "01_000001 stdout | one\n01_000001 stdout | fail\n", s.out("logs", "--masters", "-f", app))
	require.Equal(t, "one\nfail", s.out("logs", "--masters", "--raw", app))
	require.Equal(t, "ail", s.out("logs", "--masters", "--raw", "--tail", "3", app))
	require.Contains(t, s.out("logs", "--masters", "--json", app), `"File":"stdout","Offset":4,"Text":"fail"}`)
	require.Regexp(t, `master .* 8 +stdout\n`, s.out("logs", "--masters", "--list", app))

	_, stderr := s.run(exitIncomplete, "logs", app)
	require.Contains(t, stderr, "keeps no list of its containers")
}

func TestClusterViews(t *testing.T) {
	s := newShell(t, yarntest.Options{
		Nodes:      []yarntest.Node{{}, {Partition: "gpu", Resource: yarn.Resource{}.With(yarn.ResourceGPU, 2)}},
		Queues:     []yarntest.Queue{{Name: "batch"}, {Name: "default"}},
		Partitions: []yarntest.Partition{{Name: "empty"}},
	})
	require.Regexp(t, `RUNNING +/default-rack +gpu +0 +0/8192 +0/8 +yarn.io/gpu 0/2\n`, s.out("nodes"))
	require.Regexp(t, `(?s)\nroot .*\n├─ batch .*\n└─ default `, s.out("queues"))
	app := s.submit(yarn.SubmissionContext{Partition: "empty"}, "run")
	require.Contains(t, s.out("why", app), "partition empty has none of the cluster's 2 running nodes")

	for _, args := range [][]string{{"apps"}, {"status", app}, {"why", app}, {"nodes"}, {"queues"}, {"doctor"}, {"logs", "-l", app}, {"kill", app}} {
		require.True(t, json.Valid([]byte(s.out(append(args, "--json")...))), args)
	}
}

func TestConfig(t *testing.T) {
	s := newShell(t, yarntest.Options{Settings: map[string]string{"team.name": "blue", "team.home": "/teams/${team.name}"}})
	require.Equal(t, "/teams/blue\n", s.out("config", "team.home"))
	var setting struct{ Value, Source string }
	require.NoError(t, json.Unmarshal([]byte(s.out("config", "--json", "team.home")), &setting))
	require.Equal(t, filepath.Join(s.cluster.ConfigDir(), "core-site.xml"), setting.Source)

	stdout, stderr := s.run(exitNotFound, "config", "team.hom")
	require.Empty(t, stdout)
	require.Contains(t, stderr, `did you mean "team.home"`)
}

func TestClusterTextCannotSteerATerminal(t *testing.T) {
	s := newShell(t, yarntest.Options{})
	app := s.submit(yarn.SubmissionContext{Name: hostile + "\nforged row"}, "run")
	printed := s.out("kill", "--json", "--reason", hostile, app) + s.out("status", app) + s.out("__complete", "status", "")
	table := s.out("apps", "--all")
	require.Equal(t, 2, strings.Count(table, "\n"))
	_, failure := s.run(exitAppKilled, "wait", app)
	printed += table + failure

	t.Setenv("NO_COLOR", "1")
	for _, flags := range []logsFlags{{}, {follow: true}, {raw: true}} {
		var screen bytes.Buffer
		printer := (&cli{out: &output{&screen, true}}).logPrinter(flags)
		require.NoError(t, printer(applogs.Chunk{File: hostile, Data: []byte(hostile)}))
		require.NoError(t, printer(applogs.Chunk{File: hostile, Last: true}))
		require.Contains(t, screen.String(), "owned")
		printed += screen.String()
	}
	require.False(t, strings.ContainsAny(printed, "\x1b\a\u009b\u202e"), "%q", printed)

	var report struct{ Name string }
	require.NoError(t, json.Unmarshal([]byte(s.out("status", "--json", app)), &report))
	require.Equal(t, hostile+"\nforged row", report.Name)
}

func TestColourOnlyOnATerminal(t *testing.T) {
	t.Setenv("NO_COLOR", "")
	require.Equal(t, "\x1b[31mx\x1b[0m", (&output{terminal: true}).paint(red, "x"))
	require.Equal(t, "x", newOutput(io.Discard).paint(red, "x"))
}

func TestMistakesHaveTheirExitCodes(t *testing.T) {
	const app = "application_1700000000000_0042"
	s := newShell(t, yarntest.Options{})
	for _, args := range [][]string{
		{"nonsense"}, {"status"}, {"status", "42"}, {"nodes", "extra"}, {"apps", "--nonsense"}, {"apps", "--state", "asleep"},
		{"logs", "--masters", "--workers", app}, {"logs", "-c", "7", app}, {"logs", "--tail", "-1", app},
		{"logs", "--file", "[x", app}, {"logs", "-c", "container_1700000000000_0007_01_000001", app},
		{"local", "--nodes", "0"}, {"apps", "--timeout", "-1s"},
	} {
		s.run(exitUsage, args...)
	}
	for _, command := range []string{"status", "wait", "kill", "logs", "why"} {
		s.run(exitNotFound, command, app)
	}
	_, stderr := expect(t, exitNoCluster, "apps", "--conf", t.TempDir())
	require.Contains(t, stderr, "yarnkit local")
}

func TestLocalServesOtherProgramsAndCleansUp(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "conf")
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	printed, stdout := io.Pipe()
	code := make(chan int, 1)
	go func() {
		defer stdout.Close()
		code <- run(ctx, []string{"local", "--nodes", "3", "--dir", dir}, stdout, io.Discard)
	}()
	line, err := bufio.NewReader(printed).ReadString('\n')
	require.NoError(t, err)
	require.Equal(t, dir+"\n", line)

	nodes, _ := expect(t, exitOK, "nodes", "--conf", dir)
	require.Equal(t, 3, strings.Count(nodes, "RUNNING"))
	_, stderr := expect(t, exitError, "local", "--dir", dir)
	require.Contains(t, stderr, "must name a new folder")
	_, err = os.Stat(filepath.Join(dir, "yarn-site.xml"))
	require.NoError(t, err)

	interrupt()
	require.Equal(t, exitOK, <-code)
	require.NoDirExists(t, dir)
}
