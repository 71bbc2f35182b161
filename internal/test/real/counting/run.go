//go:build hadoop

// Package counting runs examples/wordcount over a few thousand files on a real cluster, holds it
// halfway for a test to do harm, and compares what it prints with a count made here.
package counting

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"io"
	"maps"
	"math/rand/v2"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/yarnkit/yarnkit/appsubmit"
	"github.com/yarnkit/yarnkit/client"
	"github.com/yarnkit/yarnkit/hadoopfs"
	"github.com/yarnkit/yarnkit/internal/test/hadoop"
	"github.com/yarnkit/yarnkit/yarn"
)

const (
	// patience bounds every wait, with room for a machine that is busy.
	patience = 3 * time.Minute
	// poolSize is the sample's MaxWorkers.
	poolSize = 4
	// Each half of the input has this many files on this machine, and on the cluster's file system.
	localFiles, clusterFiles = 1500, 10
)

// A Run is one run of the sample.
type Run struct {
	t       *testing.T
	rm      *client.Client
	gate    *gate
	fsys    hadoopfs.FS
	staging string
	app     yarn.ApplicationID

	random *rand.Rand
	counts map[string]int

	stdout, stderr bytes.Buffer
	exited         chan struct{}
	exit           error
}

// Start starts the sample with further environment variables, and returns when each of its workers
// waits halfway. rm must be the same user's.
func Start(t *testing.T, c *hadoop.Cluster, rm *client.Client, env ...string) *Run {
	r := &Run{
		t: t, rm: rm, gate: newGate(t, c.Host), random: rand.New(rand.NewPCG(1, 2)), exited: make(chan struct{}),
		counts: map[string]int{earlyWord: 1, gateWord: gateFiles},
	}
	staging, err := appsubmit.CheckStaging(t.Context(), rm)
	require.NoError(t, err)
	r.fsys, r.staging, err = hadoopfs.Open(rm.Config(), staging, hadoopfs.Options{Credentials: rm.Options().Credentials})
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, r.fsys.Close()) })

	args := slices.Concat([]string{r.gate.url + "/early"}, r.half(), []string{r.gate.url + "/gate"}, r.half())
	cmd := c.Command(t, c.Build(t, "examples/wordcount"), args...)
	cmd.Env, cmd.Stdout, cmd.Stderr = append(cmd.Env, env...), &r.stdout, &r.stderr
	cmd.Cancel, cmd.WaitDelay = func() error { return cmd.Process.Signal(os.Interrupt) }, time.Minute
	require.NoError(t, cmd.Start())
	go func() {
		r.exit = cmd.Wait()
		close(r.exited)
	}()
	t.Cleanup(func() { <-r.exited })

	r.AwaitHalfway()
	running, err := rm.Applications(t.Context(), client.Filter{States: []yarn.AppState{yarn.AppRunning}})
	require.NoError(t, err)
	running = slices.DeleteFunc(running, func(report yarn.ApplicationReport) bool { return report.Name != "wordcount" })
	require.Len(t, running, 1)
	r.app = running[0].ID
	r.Await("progress is reported", func() bool { return r.Report().Progress > 0.1 })
	require.Less(t, r.Report().Progress, float32(0.5))
	return r
}

// half writes half of the input, and returns its folders.
func (r *Run) half() []string {
	local := r.t.TempDir()
	for i := range localFiles {
		require.NoError(r.t, os.WriteFile(filepath.Join(local, fmt.Sprint(i, ".txt")), r.text(), 0o644))
	}
	remote := path.Join(path.Dir(r.staging), fmt.Sprint("words ", time.Now().UnixNano()))
	for i := range clusterFiles {
		require.NoError(r.t, r.fsys.Create(r.t.Context(), path.Join(remote, fmt.Sprint(i, ".txt")), bytes.NewReader(r.text()), 0o600))
	}
	return []string{local, r.fsys.URL(remote)}
}

func (r *Run) text() (text []byte) {
	for range r.random.IntN(60) {
		text = fmt.Appendf(text, "wörd%d%c", r.random.IntN(2000), " \t\n"[r.random.IntN(3)])
	}
	for word := range bytes.FieldsSeq(text) {
		r.counts[string(word)]++
	}
	return text
}

// Await polls until done is true. It fails at once if the sample ends first.
func (r *Run) Await(what string, done func() bool) {
	r.t.Helper()
	for late := time.After(patience); !done(); {
		select {
		case <-r.exited:
			r.t.Fatalf("wordcount ended (%v) before %s:\n%s", r.exit, what, &r.stderr)
		case <-late:
			r.t.Fatalf("still waiting for %s after %v", what, patience)
		case <-time.After(100 * time.Millisecond):
		}
	}
}

// AwaitHalfway waits until a full pool of workers waits at the gate.
func (r *Run) AwaitHalfway() {
	r.t.Helper()
	r.Await("every worker is at the gate", func() bool { return r.gate.waiting.Load() == poolSize })
}

// Report returns the ResourceManager's view of the application.
func (r *Run) Report() yarn.ApplicationReport {
	report, err := r.rm.Application(r.t.Context(), r.app)
	require.NoError(r.t, err)
	return report
}

// Containers returns the live containers of the latest attempt, and their nodes.
func (r *Run) Containers() (master yarn.ContainerReport, workers map[yarn.ContainerID]yarn.NodeID) {
	attempt, err := r.rm.Attempt(r.t.Context(), r.Report().Attempt)
	require.NoError(r.t, err)
	all, err := r.rm.Containers(r.t.Context(), attempt.ID)
	require.NoError(r.t, err)
	workers = make(map[yarn.ContainerID]yarn.NodeID)
	for _, c := range all {
		if c.ID == attempt.Master {
			master = c
		} else {
			workers[c.ID] = c.Node
		}
	}
	return master, workers
}

// KillWorker kills a worker in the middle of a task, and waits until another has taken its place.
func (r *Run) KillWorker() {
	_, before := r.Containers()
	victim := slices.MinFunc(slices.Collect(maps.Keys(before)), yarn.ContainerID.Compare)
	require.NoError(r.t, r.rm.Signal(r.t.Context(), victim, yarn.SignalKill))
	r.Await("the worker is replaced", func() bool {
		_, now := r.Containers()
		_, lives := now[victim]
		return !lives && len(now) == poolSize
	})
	r.AwaitHalfway()
}

// KillMaster kills the ApplicationMaster once it has recorded the first file, and checks that the
// next attempt goes on with the same workers and does not read that file again.
func (r *Run) KillMaster() {
	r.Await("the first file is in the journal", func() bool {
		return strings.Contains(r.journal(), base64.StdEncoding.EncodeToString([]byte(earlyWord)))
	})
	master, before := r.Containers()
	reads := r.gate.earlyReads.Load()
	require.NoError(r.t, r.rm.Signal(r.t.Context(), master.ID, yarn.SignalKill))
	r.Await("the second attempt runs", func() bool {
		report := r.Report()
		return report.Attempt.Seq == 2 && report.State == yarn.AppRunning
	})
	r.AwaitHalfway()
	_, after := r.Containers()
	require.Equal(r.t, before, after, "the workers")
	require.Equal(r.t, reads, r.gate.earlyReads.Load(), "reads of a file whose result was recorded")
}

func (r *Run) journal() string {
	dir := path.Join(r.staging, r.app.String(), r.app.String(), "pools", "count")
	segments, _ := r.fsys.ReadDir(r.t.Context(), dir) // It does not exist at first.
	var text strings.Builder
	for _, segment := range segments {
		if path.Ext(segment.Name) == ".journal" {
			file, err := r.fsys.Open(r.t.Context(), path.Join(dir, segment.Name), 0, -1)
			require.NoError(r.t, err)
			_, err = io.Copy(&text, file)
			require.NoError(r.t, err)
			require.NoError(r.t, file.Close())
		}
	}
	return text.String()
}

// Finish opens the gate, and checks that the sample prints the right counts and leaves nothing staged.
func (r *Run) Finish() {
	close(r.gate.open)
	select {
	case <-r.exited:
	case <-time.After(patience):
		r.t.Fatalf("wordcount still runs after %v", patience)
	}
	require.NoError(r.t, r.exit, "%s", &r.stderr)
	var want strings.Builder
	for _, word := range slices.Sorted(maps.Keys(r.counts)) {
		fmt.Fprintf(&want, "%s\t%d\n", word, r.counts[word])
	}
	require.Equal(r.t, want.String(), r.stdout.String())
	_, err := r.fsys.Stat(r.t.Context(), path.Join(r.staging, r.app.String()))
	require.ErrorIs(r.t, err, os.ErrNotExist)
}
