//go:build hadoop

package history

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"github.com/yarnkit/yarnkit/applogs"
	"github.com/yarnkit/yarnkit/hadoopfs"
	"github.com/yarnkit/yarnkit/internal/test/real/logcheck"
	"github.com/yarnkit/yarnkit/internal/test/real/rig"
	"github.com/yarnkit/yarnkit/yarn"
)

// rolling submits a script as an ApplicationMaster. Its command "put NAME" replaces a log with its
// input, and "gate NAME" waits until the test opens that gate.
func (u user) rolling(t *testing.T, script string) (id yarn.ApplicationID, open func(gate string)) {
	gates := t.TempDir()
	functions := `put() { cat >piece; mv piece "$LOG_DIRS/$1"; }; gate() { until [ -e "` + gates + `/$1" ]; do sleep 0.1; done; }; `
	rm := u.client(t)
	report, err := rm.Submit(patiently(t), yarn.SubmissionContext{
		Name: t.Name(), MaxAttempts: 1, MasterResource: rig.Small, Master: yarn.Launch{Script: functions + script},
		Logs: yarn.LogAggregation{RollingInclude: "part.*"},
	})
	require.NoError(t, err)
	t.Cleanup(func() { _ = rm.Kill(context.Background(), report.ID, "") }) // It may be forgotten.
	return report.ID, func(gate string) { require.NoError(t, os.WriteFile(filepath.Join(gates, gate), nil, 0o644)) }
}

// awaitUpload waits until the script has printed a word, and the node has then made a whole upload.
func (u user) awaitUpload(t *testing.T, id yarn.ApplicationID, word string) {
	node := u.NodeManagers[0]
	master := yarn.ContainerID{Attempt: rig.First(id), Seq: 1}.String()
	rig.Until(t, func(c *assert.CollectT) {
		printed, _ := os.ReadFile(filepath.Join(node.Dir, "logs", id.String(), master, "stdout"))
		assert.Contains(c, string(printed), word)
	})
	begun := func() int { return strings.Count(node.Log(), "Uploading logs for container "+master) }
	before := begun()
	rig.Until(t, func(c *assert.CollectT) { assert.GreaterOrEqual(c, begun(), before+2) })
}

// checkRolling has one log that is replaced between uploads, and one that is appended to.
func (u user) checkRolling(t *testing.T) finished {
	id, open := u.rolling(t, `echo one | put part.1; echo a >>"$LOG_DIRS/part.2"; echo first; gate 1; `+
		`echo two | put part.1; echo b >>"$LOG_DIRS/part.2"; echo second; gate 2; echo three | put part.1; echo c >>"$LOG_DIRS/part.2"`)
	growing := applogs.Query{Role: applogs.RoleMaster, Files: []string{"part.2"}}

	var group errgroup.Group
	var followedBytes atomic.Int64
	followed, reader, ctx := logs{}, logcheck.Reader(t, u.client(t)), patiently(t)
	group.Go(func() error {
		result, err := reader.Follow(ctx, id, growing, func(c applogs.Chunk) error {
			followedBytes.Add(int64(len(c.Data)))
			return followed.add(c)
		})
		assert.Empty(t, result.Gaps)
		return err
	})
	u.awaitUpload(t, id, "first")
	open("1")
	u.awaitUpload(t, id, "second")

	assert.Eventually(t, func() bool { return followedBytes.Load() == int64(len("a\nb\n")) }, 20*time.Second, 50*time.Millisecond)
	got, gaps := u.read(t, id, growing)
	assert.Equal(t, []applogs.Reason{applogs.ReasonRunning}, reasons(gaps), "%v", gaps)
	assert.Equal(t, []string{"a\nb\n"}, got.named("part.2"))

	open("2")
	assert.NoError(t, group.Wait())
	assert.Equal(t, []string{"a\nb\nc\n"}, followed.named("part.2"))

	app := u.awaitEnd(t, id)
	versions := slices.Concat(app.logs.named("part.1~1"), app.logs.named("part.1~2"), app.logs.named("part.1"))
	assert.Equal(t, "one\ntwo\nthree\n", strings.Join(versions, ""))
	readers := []user{u}
	if !u.writesIFile() { // The history server reads the IFiles of only one application.
		readers = append(readers, u.withoutStore(t))
		readers[1].readsThroughHistory(t, app)
	}
	growing.Tail = 3
	for _, reader := range readers {
		got, gaps := reader.read(t, id, growing)
		assert.Empty(t, gaps)
		assert.Equal(t, []string{"\nc\n"}, got.named("part.2"))
	}
	return app
}

// uploads lists an application's aggregated files, by their full names.
func uploads(t *testing.T, fsys hadoopfs.FS, owner string, id yarn.ApplicationID) (files []hadoopfs.FileInfo) {
	for _, format := range []string{"indexedformat", "tfile"} {
		dir := fmt.Sprintf("/tmp/logs/%s/bucket-logs-%s/%04d/%s", owner, format, id.Seq, id)
		entries, _ := fsys.ReadDir(t.Context(), dir) // Only one of them exists.
		for _, entry := range entries {
			entry.Name = path.Join(dir, entry.Name)
			files = append(files, entry)
		}
	}
	return files
}

// checkUploadInProgress kills the node in the middle of a later upload, and leaves it dead.
func (u user) checkUploadInProgress(t *testing.T) {
	id, open := u.rolling(t, `echo one | put part.1; echo first; gate 1; head -c 200000000 /dev/urandom | put part.2; gate never`)
	u.awaitUpload(t, id, "first")
	open("1")
	fsys := u.hdfs(t)
	rig.Until(t, func(c *assert.CollectT) {
		assert.True(c, slices.ContainsFunc(uploads(t, fsys, u.credentials.User(), id), func(f hadoopfs.FileInfo) bool { return f.Size > 1<<20 }))
	})
	u.NodeManagers[0].KillHost(t)

	got, gaps := u.read(t, id, everything)
	assert.Equal(t, []string{"one\n"}, got.named("part.1"))
	assert.Contains(t, reasons(gaps), applogs.ReasonUnreachable, "%v", gaps)

	require.NoError(t, u.client(t).Kill(patiently(t), id, ""))
	got, gaps = u.read(t, id, everything)
	assert.Equal(t, []string{"one\n"}, got.named("part.1"))
	assert.Equal(t, u.javaLogs(t, id), got)
	assert.Contains(t, fmt.Sprint(gaps), "unfinished or cut short: 1")
	t.Log(gaps)
}

// checkDamage spoils the application's one aggregated file.
func (u user) checkDamage(t *testing.T, app finished) {
	fsys := u.hdfs(t)
	files := uploads(t, fsys, app.User, app.ID)
	require.Len(t, files, 1)
	stored, err := fsys.Open(t.Context(), files[0].Name, 0, -1)
	require.NoError(t, err)
	sound, err := io.ReadAll(stored)
	require.NoError(t, err)
	require.NoError(t, stored.Close())

	changed := bytes.Clone(sound)
	clear(changed[len(changed)/2:][:100])
	for _, damaged := range [][]byte{sound[:len(sound)/2], changed} {
		require.NoError(t, fsys.Create(t.Context(), files[0].Name, bytes.NewReader(damaged), 0o640))
		assert.Contains(t, u.yarnkit(t, 8, "logs", "--raw", "--tail", "8", app.ID.String()), path.Base(files[0].Name))
	}
}

// samplePrints holds the sample back until its output has left the node, and returns what it then prints.
func (u user) samplePrints(t *testing.T) string {
	dir := t.TempDir()
	output, err := os.Create(filepath.Join(dir, "output"))
	require.NoError(t, err)
	defer output.Close()
	printed := func() string { text, _ := os.ReadFile(output.Name()); return string(text) }

	cmd := u.command(t, "examples/distributedshell", "-shell_command", "until [ -e "+dir+"/gate ]; do sleep 0.1; done; echo result")
	cmd.Stdout, cmd.Stderr = output, output
	require.NoError(t, cmd.Start())
	var id yarn.ApplicationID
	rig.Until(t, func(c *assert.CollectT) { id = submitted(c, printed()) })
	require.NoError(t, cmd.Process.Signal(syscall.SIGSTOP))
	require.NoError(t, os.WriteFile(dir+"/gate", nil, 0o644))
	logcheck.AwaitAggregation(t, u.Cluster, u.client(t), id)
	require.NoError(t, cmd.Process.Signal(syscall.SIGCONT))
	assert.NoError(t, cmd.Wait())
	t.Log(printed())
	return printed()
}
