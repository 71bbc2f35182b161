//go:build hadoop

package hadoop

import (
	"context"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"sync"
	"testing"
)

// Java returns a program that runs a main class as a client of the cluster.
func (c *Cluster) Java(class string, args ...string) Program {
	hosts := filepath.Join(c.Dir, "hosts")
	if c.hosts != nil {
		hosts = "/etc/hosts" // Each host has its own.
	}
	return Program{
		Class: class, Args: args, Version: c.Version, ConfDir: c.ConfDir,
		Flags: slices.Concat([]string{"-Djdk.net.hosts.file=" + hosts, "-Duser.home=" + c.Dir}, c.Flags),
		Env:   slices.Clone(c.Env),

		cluster: c,
	}
}

// Admin runs "yarn rmadmin" and returns what it printed. Among its commands:
//
//	-addToClusterNodeLabels x(exclusive=true),y(exclusive=false)
//	-replaceLabelsOnNode HOST:PORT=x
//	-removeFromClusterNodeLabels x
//	-updateNodeResource HOST:PORT 4096 4
//	-refreshQueues
func (c *Cluster) Admin(args ...string) (string, error) {
	return c.Java("org.apache.hadoop.yarn.client.cli.RMAdminCLI", args...).Output(context.Background())
}

// Attributes runs "yarn nodeattributes", as in Attributes("-add", "HOST:os=linux").
func (c *Cluster) Attributes(args ...string) (string, error) {
	return c.Java("org.apache.hadoop.yarn.client.cli.NodeAttributesCLI", args...).Output(context.Background())
}

// RefreshQueues changes scheduler settings on the running ResourceManagers.
func (c *Cluster) RefreshQueues(t testing.TB, settings Settings) {
	t.Helper()
	for _, rm := range c.ResourceManagers {
		rm.Set(t, settings)
	}
	_, err := c.Admin("-refreshQueues")
	must(t, err)
}

// Build compiles a main package, once for the life of the cluster, and returns
// the program's path. The package is named from the module's root, as in
// "examples/distributedshell".
func (c *Cluster) Build(t testing.TB, pkg string) string {
	t.Helper()
	build, _ := c.builds.LoadOrStore(pkg, sync.OnceValues(func() (string, error) { return c.Compile(pkg) }))
	program, err := build.(func() (string, error))()
	must(t, err)
	return program
}

// Compile is [Cluster.Build] outside a test, and compiles anew each time.
func (c *Cluster) Compile(pkg string) (string, error) {
	dir, err := os.MkdirTemp(c.Dir, "bin")
	if err != nil {
		return "", err
	}
	program := filepath.Join(dir, path.Base(pkg))
	// The flags halve what each application uploads. gRPC's trace pages keep the linker from dropping any method.
	return program, run(exec.Command("go", "build", "-tags=hadoop,grpcnotrace", "-ldflags=-s -w", "-o", program,
		"github.com/yarnkit/yarnkit/"+pkg))
}

// Command returns a command that finds the cluster through HADOOP_CONF_DIR,
// and is killed when the test ends.
func (c *Cluster) Command(t testing.TB, program string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(t.Context(), program, args...)
	cmd.Env = append(c.Environ(), ownerVariable+"="+c.Dir+"/")
	return cmd
}

// Environ returns a clean environment for a client of the cluster.
func (c *Cluster) Environ() []string {
	return slices.Concat([]string{"PATH=" + os.Getenv("PATH"), "HOME=" + c.Dir, "HADOOP_CONF_DIR=" + c.ConfDir}, c.Env)
}
