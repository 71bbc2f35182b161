//go:build hadoop

// Package history tests what is left of an application after its end: its aggregated logs in
// each format, and its record in the Timeline Server. Java's own commands are the control.
package history

import (
	"bytes"
	"context"
	"errors"
	"maps"
	"os/exec"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/yarnkit/yarnkit/applogs"
	"github.com/yarnkit/yarnkit/auth"
	"github.com/yarnkit/yarnkit/client"
	"github.com/yarnkit/yarnkit/hadoopfs"
	"github.com/yarnkit/yarnkit/internal/test/hadoop"
	"github.com/yarnkit/yarnkit/internal/test/real/logcheck"
	"github.com/yarnkit/yarnkit/internal/test/real/rig"
	"github.com/yarnkit/yarnkit/yarn"
	"github.com/yarnkit/yarnkit/yarnconf"
)

const keyFormats = "yarn.log-aggregation.file-formats"

// options describes a cluster with HDFS, a Timeline Server and one node. The node writes IFile
// with gz, under the name that Ambari gives the format. The ResourceManager remembers only the
// application that ended last.
func options(name string) hadoop.Options {
	return hadoop.Options{
		Name: name,
		HDFS: true,
		Nodes: []hadoop.Node{{Host: "localhost", Extras: hadoop.Extras{Settings: hadoop.Settings{
			"yarn.nodemanager.log-aggregation.compression-type":                     "gz",
			"yarn.nodemanager.log-aggregation.roll-monitoring-interval-seconds":     "1",
			"yarn.nodemanager.log-aggregation.roll-monitoring-interval-seconds.min": "1",
			// A file's length grows only with each whole block, and a test watches an upload grow.
			"dfs.blocksize": "1048576",
		}}}},
		Settings: hadoop.Settings{
			"yarn.log-aggregation-enable": "true",
			keyFormats:                    "IndexedFormat,TFile",
			"yarn.log-aggregation.file-controller.IndexedFormat.class": "org.apache.hadoop.yarn.logaggregation.filecontroller.ifile." +
				"LogAggregationIndexedFileController",
		},
		ResourceManager: hadoop.Extras{Settings: hadoop.Settings{"yarn.resourcemanager.max-completed-applications": "1"}},
		Prepare:         func(c *hadoop.Cluster) error { c.AddTimelineServer(); return nil },
	}
}

// user is somebody at a machine with a configuration of the cluster.
type user struct {
	*hadoop.Cluster
	credentials *auth.Credentials
	env         []string
	confDir     string
}

func (u user) writesIFile() bool {
	return !strings.HasPrefix(u.NodeManagers[0].Settings[keyFormats], "TFile")
}

func (u user) with(t *testing.T, changes hadoop.Settings) user {
	u.confDir = u.ConfDirWith(t, changes)
	return u
}

// withoutStore is the user on a machine from which the log store's ports are closed.
func (u user) withoutStore(t *testing.T, more ...hadoop.Settings) user {
	closed := hadoop.FreeAddress("127.0.0.1")
	changes := hadoop.Settings{
		"yarn.nodemanager.remote-app-log-dir": "hdfs://" + closed + "/tmp/logs",
		"dfs.namenode.http-address":           closed,
		"dfs.namenode.https-address":          closed,
	}
	for _, settings := range more {
		maps.Copy(changes, settings)
	}
	return u.with(t, changes)
}

func (u user) client(t *testing.T) *client.Client {
	conf, err := yarnconf.LoadDir(u.confDir)
	require.NoError(t, err)
	rm, err := client.New(conf, client.Options{Credentials: u.credentials})
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, rm.Close()) })
	return rm
}

func (u user) hdfs(t *testing.T) hadoopfs.FS {
	fsys, _, err := hadoopfs.Open(u.client(t).Config(), "/", hadoopfs.Options{Credentials: u.credentials})
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, fsys.Close()) })
	return fsys
}

func (u user) command(t *testing.T, pkg string, args ...string) *exec.Cmd {
	cmd := u.Command(t, u.Build(t, pkg), args...)
	cmd.Env = slices.Concat(cmd.Env, u.env, []string{"HADOOP_CONF_DIR=" + u.confDir})
	return cmd
}

// yarnkit runs the command line, checks its exit code and returns all that it printed.
func (u user) yarnkit(t *testing.T, code int, args ...string) string {
	t.Helper()
	cmd := u.command(t, "cmd/yarnkit", append(args, "--timeout", "1m")...)
	output, err := cmd.CombinedOutput()
	if _, exited := errors.AsType[*exec.ExitError](err); !exited {
		require.NoError(t, err)
	}
	t.Logf("\n$ yarnkit %s\n%.1500s", strings.Join(args, " "), output)
	assert.Equal(t, code, cmd.ProcessState.ExitCode())
	return string(output)
}

// java runs a class of Hadoop's command line. Its failures show in what it leaves out.
func (u user) java(t *testing.T, class string, args ...string) string {
	p := u.Java("org.apache.hadoop.yarn.client.cli."+class, args...)
	p.Env = append(p.Env, u.env...)
	output, err := p.Output(patiently(t))
	if err != nil {
		t.Logf("%.1500s", err)
	}
	return output
}

func patiently(t *testing.T) context.Context {
	ctx, cancel := context.WithTimeout(t.Context(), 90*time.Second)
	t.Cleanup(cancel)
	return ctx
}

// logs maps "container/file" to the content of each log that is not empty.
type logs map[string]string

// named returns the logs of one name, oldest container first.
func (l logs) named(name string) (contents []string) {
	for _, key := range slices.Sorted(maps.Keys(l)) {
		if strings.HasSuffix(key, "/"+name) {
			contents = append(contents, l[key])
		}
	}
	return contents
}

func (l logs) add(c applogs.Chunk) error {
	l[c.Container.String()+"/"+c.File] += string(c.Data)
	return nil
}

// patience is how long after an application's end a read waits for aggregation.
const patience = 5 * time.Second

var everything = applogs.Query{Files: []string{"*"}}

func (u user) read(t *testing.T, app yarn.ApplicationID, q applogs.Query) (logs, []applogs.Gap) {
	t.Helper()
	reader, err := applogs.New(u.client(t), applogs.Options{Patience: patience})
	require.NoError(t, err)
	defer reader.Close()
	found := logs{}
	result, err := reader.Read(patiently(t), app, q, found.add)
	assert.NoError(t, err)
	return found, result.Gaps
}

func (u user) reads(t *testing.T, app yarn.ApplicationID, want logs) {
	t.Helper()
	query := everything
	if len(want.named("launch_container.sh")) == 1 {
		query.Role = applogs.RoleMaster // A history server cannot tell that a script had no workers.
	}
	got, gaps := u.read(t, app, query)
	assert.Empty(t, gaps)
	assert.True(t, maps.Equal(want, got), "want %.60q\n got %.60q", want, got)
}

// readsThroughHistory also checks that the Timeline Server is where the logs came from.
func (u user) readsThroughHistory(t *testing.T, app finished) {
	t.Helper()
	before := len(u.TimelineServer.Log())
	u.reads(t, app.ID, app.logs)
	assert.Contains(t, u.TimelineServer.Log()[before:], "/logs/launch_container.sh")
}

func reasons(gaps []applogs.Gap) (all []applogs.Reason) {
	for _, gap := range gaps {
		all = append(all, gap.Reason)
	}
	return all
}

var javaHeader = regexp.MustCompile(`Container: (\w+) on .*\n.*\n=+\nLogType:(.*)\n.*\nLogLength:(\d+)\nLogContents:\n`)

// javaLogs returns what "yarn logs" prints. It joins the pieces of a log from TFile. From IFile it
// keeps the last copy, and the copies that the next one does not continue.
func (u user) javaLogs(t *testing.T, app yarn.ApplicationID) logs {
	found, replaced, rest := logs{}, map[string]int{}, u.java(t, "LogsCLI", "-applicationId", app.String())
	for header := javaHeader.FindStringSubmatch(rest); header != nil; header = javaHeader.FindStringSubmatch(rest) {
		_, rest, _ = strings.Cut(rest, header[0])
		size, _ := strconv.Atoi(header[3])
		if size = min(size, len(rest)); size > 0 {
			key := header[1] + "/" + header[2]
			if u.writesIFile() {
				if !strings.HasPrefix(rest[:size], found[key]) {
					replaced[key]++
					found[key+"~"+strconv.Itoa(replaced[key])] = found[key]
				}
				delete(found, key)
			}
			found[key] += rest[:size]
		}
		rest = rest[size:]
	}
	return found
}

// finished is an application that has ended, with what was known of it then.
type finished struct {
	yarn.ApplicationReport
	logs logs
}

// runSample runs three workers, and checks their output against Java's reading of the aggregated logs.
func (u user) runSample(t *testing.T) finished {
	cmd := u.command(t, "examples/distributedshell", "-appname", "2026", "-num_containers", "3", "-shell_command", `seq -f "$YARN_SHELL_ID %g" 20000`)
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	printed, err := cmd.Output()
	require.NoError(t, err, "%s", &stderr)
	assert.NotContains(t, stderr.String(), "missing")
	assert.Equal(t, 3*20000, bytes.Count(printed, []byte("\n")))

	app := u.awaitEnd(t, submitted(t, stderr.String()))
	assert.Len(t, strings.Join(app.logs.named("stdout"), ""), len(printed))
	return app
}

func submitted(t require.TestingT, stderr string) yarn.ApplicationID {
	id, err := yarn.ParseApplicationID(regexp.MustCompile(`application_\d+_\d+`).FindString(stderr))
	require.NoError(t, err)
	return id
}

// awaitEnd waits for aggregation, and checks that yarnkit then reads what Java reads.
func (u user) awaitEnd(t *testing.T, id yarn.ApplicationID) finished {
	rm := u.client(t)
	logcheck.AwaitAggregation(t, u.Cluster, rm, id)
	report, err := rm.Application(t.Context(), id)
	require.NoError(t, err)
	app := finished{report, u.javaLogs(t, id)}
	assert.NotEmpty(t, app.logs)
	u.reads(t, id, app.logs)
	return app
}

// forget has other applications end until the ResourceManager has dropped this one.
func (u user) forget(t *testing.T, id yarn.ApplicationID) {
	rm := u.client(t)
	rig.Until(t, func(c *assert.CollectT) {
		if _, err := rm.Application(t.Context(), id); !errors.Is(err, yarn.ErrApplicationNotFound) {
			_, err := rm.Submit(t.Context(), yarn.SubmissionContext{Queue: "nowhere", Unmanaged: true})
			c.Errorf("it is still known, after a submission that gave %v", err)
		}
	})
}
