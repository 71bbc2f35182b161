//go:build hadoop

// Package logcheck holds the test of following logs that every kind of cluster must pass.
package logcheck

import (
	"bufio"
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"hash"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/yarnkit/yarnkit/client"
	"github.com/yarnkit/yarnkit/internal/test/hadoop"
	"github.com/yarnkit/yarnkit/internal/test/real/rig"
	"github.com/yarnkit/yarnkit/yarn"
)

const (
	containers = 4
	largeLog   = 100 << 20
	maxMemory  = 50_000_000
)

// script writes random lines in two halves with a gate between, and records the hash of
// what it wrote. The lines include what a NodeManager puts around a log.
const script = `dir='%s'
half() { head -c $(( YARN_SHELL_ID == 1 ? $1 : 3000 * YARN_SHELL_ID )) /dev/urandom | base64; }
{
  half 3000000
  printf 'End of LogType:stdout.\nLogLength:1\nLogContents:\n'
  until [ -e "$dir/open" ] || [ ! -d "$dir" ]; do sleep 0.1; done
  half 76000000
} | tee >(sha256sum > "$dir/sum.$CONTAINER_ID")
until [ -s "$dir/sum.$CONTAINER_ID" ]; do sleep 0.1; done`

// Job is a job of several containers, one of which writes over 100 MB.
type Job struct {
	Cluster *hadoop.Cluster
	// RM looks at the application.
	RM *client.Client
	// Env is added to the environment of the sample and of yarnkit.
	Env []string
	// Cross suspends the follower halfway, until the logs are aggregated and gone from
	// the nodes, so that every file must cross from one to the other.
	Cross bool
}

// Follow runs "yarnkit logs -f" from the job's submission to past its end. It checks the
// hash of every container's output, and the follower's peak memory.
func (j Job) Follow(t *testing.T) {
	dir := t.TempDir()
	yarnkit := j.Cluster.Build(t, "cmd/yarnkit")
	app := Detach(t, j.Cluster, j.RM, j.Env, "-num_containers", strconv.Itoa(containers), "-shell_command", fmt.Sprintf(script, dir))

	follower := j.Cluster.Command(t, yarnkit, "logs", "-f", "--workers", "--file", "stdout", app.String())
	follower.Env = append(follower.Env, j.Env...)
	var stderr bytes.Buffer
	follower.Stderr = &stderr
	stdout, err := follower.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, follower.Start())
	peak := watchMemory(follower.Process.Pid)

	output := &demultiplexer{logs: map[string]*digest{}}
	drained := make(chan error, 1)
	go func() { drained <- output.read(stdout) }()
	rig.Until(t, func(c *assert.CollectT) { assert.EqualValues(c, containers, output.halfway.Load()) })

	if j.Cross {
		require.NoError(t, follower.Process.Signal(syscall.SIGSTOP))
	}
	require.NoError(t, os.WriteFile(filepath.Join(dir, "open"), nil, 0o644))
	if j.Cross {
		AwaitAggregation(t, j.Cluster, j.RM, app)
		require.NoError(t, follower.Process.Signal(syscall.SIGCONT))
	}
	require.NoError(t, <-drained)
	memory := <-peak
	require.NoError(t, follower.Wait(), "exit code 0 says that the logs are complete\n%s", &stderr)

	sums, err := filepath.Glob(filepath.Join(dir, "sum.*"))
	require.NoError(t, err)
	require.Len(t, sums, containers)
	require.Len(t, output.logs, containers)
	var largest int64
	for _, path := range sums {
		text, err := os.ReadFile(path)
		require.NoError(t, err)
		id := strings.TrimPrefix(filepath.Base(path), "sum.container_")
		log := output.logs[strings.Replace(id, strings.TrimPrefix(app.String(), "application_")+"_", "", 1)]
		require.NotNil(t, log, "the output of %s", id)
		assert.Equal(t, strings.Fields(string(text))[0], hex.EncodeToString(log.Sum(nil)), "the hash of %s", id)
		largest = max(largest, log.size)
	}
	assert.GreaterOrEqual(t, largest, int64(largeLog))
	assert.Positive(t, memory)
	assert.Less(t, memory, int64(maxMemory))
	t.Logf("the largest log had %d bytes, and the follower's memory peaked at %.1f MB", largest, float64(memory)/1e6)
}

// Detach submits the sample and returns at once. The application is killed when the test ends.
func Detach(t *testing.T, c *hadoop.Cluster, rm *client.Client, env []string, args ...string) yarn.ApplicationID {
	t.Helper()
	cmd := c.Command(t, c.Build(t, "examples/distributedshell"), append([]string{"-detach"}, args...)...)
	cmd.Env = append(cmd.Env, env...)
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	printed, err := cmd.Output()
	require.NoError(t, err, "%s", &stderr)
	app, err := yarn.ParseApplicationID(strings.TrimSpace(string(printed)))
	require.NoError(t, err)
	t.Cleanup(func() {
		if err := rm.Kill(context.Background(), app, "the test is over"); !errors.Is(err, yarn.ErrApplicationNotFound) {
			assert.NoError(t, err)
		}
	})
	return app
}

// AwaitAggregation waits until an application's logs are aggregated, and on no node any more.
func AwaitAggregation(t *testing.T, c *hadoop.Cluster, rm *client.Client, app yarn.ApplicationID) {
	t.Helper()
	rig.Until(t, func(collect *assert.CollectT) {
		report, err := rm.Application(t.Context(), app)
		require.NoError(collect, err)
		require.Equal(collect, yarn.LogsSucceeded, report.LogStatus)
		for _, nm := range c.NodeManagers {
			assert.NoDirExists(collect, filepath.Join(nm.Dir, "logs", app.String()))
		}
	})
}

type digest struct {
	hash.Hash
	size int64
}

// demultiplexer sorts prefixed lines back into their containers' logs.
type demultiplexer struct {
	logs map[string]*digest
	// halfway counts the containers whose first half has arrived.
	halfway atomic.Int32
}

func (d *demultiplexer) read(r io.Reader) error {
	lines := bufio.NewScanner(r)
	for lines.Scan() {
		name, text, found := bytes.Cut(lines.Bytes(), []byte(" stdout | "))
		if !found {
			return fmt.Errorf("the line %q has no prefix", lines.Text())
		}
		log := d.logs[string(name)]
		if log == nil {
			log = &digest{Hash: sha256.New()}
			d.logs[string(name)] = log
		}
		n, _ := fmt.Fprintf(log, "%s\n", text) // A hash takes every write.
		log.size += int64(n)
		if string(text) == "LogContents:" {
			d.halfway.Add(1)
		}
	}
	return lines.Err()
}

var highWaterMark = regexp.MustCompile(`VmHWM:\s*(\d+) kB`)

// watchMemory yields a process's peak resident size once it has exited. The figure that
// wait4 gives would include the memory of this process, from before the exec.
func watchMemory(pid int) <-chan int64 {
	result := make(chan int64, 1)
	go func() {
		var peak int64
		for {
			status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid)) // It loses the line at the exit.
			match := highWaterMark.FindSubmatch(status)
			if match == nil {
				result <- peak << 10
				return
			}
			peak, _ = strconv.ParseInt(string(match[1]), 10, 64)
			time.Sleep(5 * time.Millisecond)
		}
	}()
	return result
}
