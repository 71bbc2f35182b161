//go:build linux

package instance

import (
	"context"
	"encoding/json"
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/yarnkit/yarnkit/internal/workerlink"
	"github.com/yarnkit/yarnkit/internal/workerlink/pb"
	"github.com/yarnkit/yarnkit/service/internal/plan"
)

// patience only keeps a broken test from hanging.
const patience = time.Minute

// TestMain lets the test binary be a supervisor, and a server for it to run.
func TestMain(m *testing.M) {
	switch os.Args[len(os.Args)-1] {
	case "as-supervisor":
		os.Exit(Run(context.Background()))
	case "as-server":
		fmt.Fprintln(os.Stderr, http.ListenAndServe(os.Getenv("NM_HOST")+":"+os.Getenv("PORT_MY_HTTP"), http.NotFoundHandler()))
		os.Exit(1)
	}
	os.Exit(m.Run())
}

// A container is a supervisor's process, launched as a NodeManager would.
type container struct {
	*testing.T
	dir    string
	cmd    *exec.Cmd
	master *master
}

func launch(t *testing.T) *container {
	t.Parallel()
	c := &container{T: t, dir: t.TempDir()}
	address := c.nextAttempt()
	c.write("core-site.xml", "<configuration/>")
	c.write("tokens", string(newCredentials().TokenFile().Marshal()))
	self, err := os.Executable()
	require.NoError(t, err)
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	c.cmd = exec.CommandContext(ctx, self, "as-supervisor")
	c.cmd.Dir, c.cmd.Stdout, c.cmd.Stderr = c.dir, c.create("stdout"), c.create("stderr")
	c.cmd.Env = []string{
		"PATH=" + os.Getenv("PATH"), "SELF=" + self, "USER=alice", "CONTAINER_ID=" + containerID, "NM_HOST=127.0.1.1",
		"LOG_DIRS=" + c.dir, "HADOOP_CONF_DIR=" + c.dir, "HADOOP_TOKEN_FILE_LOCATION=" + c.path("tokens"),
		workerlink.EnvAddress + "=" + address, workerlink.EnvAddressFile + "=file://" + c.path("address"),
	}
	require.NoError(t, c.cmd.Start())
	t.Cleanup(func() {
		cancel()
		_ = c.cmd.Wait()
	})
	return c
}

// start launches a container for instance web-2.
func start(t *testing.T, process plan.Process) *container {
	c := launch(t)
	c.assign(plan.Assignment{Process: process, StopGrace: patience})
	return c
}

func (c *container) assign(a plan.Assignment) {
	a.Identity = plan.Identity{Component: "web", Number: 2}
	data, err := json.Marshal(a)
	require.NoError(c, err)
	c.master.orders <- &pb.InstanceOrder{Assignment: data}
}

func (c *container) nextAttempt() (address string) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(c, err)
	c.master = startMaster(c.T, listener)
	c.write("address", listener.Addr().String())
	return listener.Addr().String()
}

func (c *container) path(name string) string { return filepath.Join(c.dir, name) }

func (c *container) create(name string) *os.File {
	file, err := os.Create(c.path(name))
	require.NoError(c, err)
	c.Cleanup(func() { _ = file.Close() })
	return file
}

func (c *container) write(name, content string) {
	require.NoError(c, os.WriteFile(c.path(name), []byte(content), 0o600))
}

// read waits until the file ends with a whole line.
func (c *container) read(name string) string {
	c.Helper()
	var data []byte
	require.Eventually(c, func() bool {
		data, _ = os.ReadFile(c.path(name))
		return strings.HasSuffix(string(data), "\n")
	}, patience, 5*time.Millisecond, name)
	return strings.TrimSuffix(string(data), "\n")
}

// pid reads the id that the command has written to the file pid.
func (c *container) pid() int {
	pid, err := strconv.Atoi(c.read("pid"))
	require.NoError(c, err)
	return pid
}

func (c *container) await(wanted func(*pb.InstanceReport) bool) *pb.InstanceReport {
	c.Helper()
	var last *pb.InstanceReport
	for timeout := time.After(patience); last == nil || !wanted(last); {
		select {
		case last = <-c.master.reports:
		case <-timeout:
			c.Fatalf("the last report was %v", last)
		}
	}
	return last
}

func (c *container) awaitReady() *pb.InstanceReport {
	c.Helper()
	report := c.await(func(r *pb.InstanceReport) bool { return r.GetReady() || r.GetEnd() != nil })
	require.Nil(c, report.GetEnd())
	return report
}

func (c *container) awaitEnd() *pb.InstanceEnd {
	c.Helper()
	report := c.await(func(r *pb.InstanceReport) bool { return r.GetEnd() != nil })
	require.False(c, report.GetReady())
	return report.GetEnd()
}

func (c *container) dismiss() (exitCode int) {
	close(c.master.orders)
	return c.exitCode()
}

func (c *container) exitCode() int {
	_ = c.cmd.Wait()
	return c.cmd.ProcessState.ExitCode()
}

func (c *container) signal(signal syscall.Signal) { require.NoError(c, c.cmd.Process.Signal(signal)) }

func alive(pid int) bool {
	stat, err := os.ReadFile("/proc/" + strconv.Itoa(pid) + "/stat")
	return err == nil && !strings.Contains(string(stat), ") Z ")
}
