//go:build hadoop

package hadoop

import (
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"testing"
)

// A host is one node's namespaces. A sleeping process keeps them for as long as the cluster lasts.
type host struct {
	ip  string
	pid int
}

// port is the name of the host's link to the master's bridge.
func (h *host) port() string { return fmt.Sprint("veth", h.pid) }

// startHosts makes a host for each node.
func (c *Cluster) startHosts(nodes []Node) error {
	switch {
	case !isolated():
		return errors.New("a cluster of several hosts needs a call of hadoop.Isolate in TestMain")
	case len(nodes) > maxNodes:
		return fmt.Errorf("a cluster has room for %d hosts, not %d", maxNodes, len(nodes))
	}
	home, err := javaHome()
	if err != nil {
		return err
	}
	c.Host, c.hosts, c.Env = masterName, map[string]*host{}, append(c.Env, "JAVA_HOME="+home)
	for i, node := range nodes {
		h, err := c.startHost(i+1, node.LoopbackName)
		if err != nil {
			return fmt.Errorf("making the host %s: %w", hostName(i+1), err)
		}
		c.hosts[hostName(i+1)] = h
	}
	return nil
}

func (c *Cluster) startHost(number int, loopbackName bool) (*host, error) {
	const ready = "ready\n"
	// The master's files are uncovered first, as nothing can be mounted on a file that has been removed.
	cmd := unshare("umount /etc/hosts /etc/resolv.conf\nip link add eth0 type veth peer name veth$$ netns $PPID\n" +
		hostSetup(number, "eth0", loopbackName) + "echo " + ready + "exec sleep infinity &>/dev/null")
	output, input, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer output.Close()
	cmd.Stdout, cmd.Stderr = input, input
	if err := errors.Join(c.Spawn(cmd), input.Close()); err != nil {
		return nil, err
	}
	if printed, err := io.ReadAll(output); !strings.HasSuffix(string(printed), ready) {
		return nil, errors.Join(errors.New(string(printed)), err)
	}
	h := &host{ip: hostIP(number), pid: cmd.Process.Pid}
	return h, ip("link", "set", h.port(), "master", bridge, "up")
}

func ip(args ...string) error { return run(exec.Command("ip", args...)) }

// Enter changes a command that has not started, so that it runs on the daemon's host.
func (d *Daemon) Enter(cmd *exec.Cmd) *exec.Cmd {
	h := d.cluster.hosts[d.Host]
	if h == nil {
		return cmd
	}
	args := []string{"--target", strconv.Itoa(h.pid), "--net", "--mount", "--uts", "env"}
	if cmd.Dir != "" { // Entering a mount namespace moves a process to the root folder.
		args = append(args, "--chdir", cmd.Dir)
	}
	entering := exec.Command("nsenter", slices.Concat(args, []string{cmd.Path}, cmd.Args[1:])...)
	cmd.Path, cmd.Args, cmd.Err = entering.Path, entering.Args, errors.Join(cmd.Err, entering.Err)
	return cmd
}

// CutOff silently drops every packet to and from the daemon's host, until [Daemon.Reconnect] or the
// end of the test. Its processes run on, and no connection is reset. It needs [Options.Hosts].
func (d *Daemon) CutOff(t testing.TB) {
	t.Helper()
	must(t, ip("link", "set", d.ownHost(t).port(), "nomaster"))
	t.Cleanup(func() { d.Reconnect(t) })
}

// Reconnect undoes [Daemon.CutOff].
func (d *Daemon) Reconnect(t testing.TB) {
	t.Helper()
	must(t, ip("link", "set", d.ownHost(t).port(), "master", bridge))
}

func (d *Daemon) ownHost(t testing.TB) *host {
	t.Helper()
	h := d.cluster.hosts[d.Host]
	if h == nil {
		t.Fatalf("%s has no host of its own", d.Name)
	}
	return h
}

// ipOf returns the address by which the master reaches a host of the cluster.
func (c *Cluster) ipOf(name string) string {
	if h := c.hosts[name]; h != nil {
		return h.ip
	}
	if name == "localhost" {
		return loopback
	}
	return name
}
