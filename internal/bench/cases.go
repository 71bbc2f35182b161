//go:build hadoop

package main

import (
	"context"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/yarnkit/yarnkit/internal/hadooptest"
)

// A benchCase is one piece of work that both sides can do.
type benchCase struct {
	title   string
	prepare func(context.Context, *hadooptest.Cluster) (contest, error)
}

// A contest makes the command of each side, anew for every run.
type contest struct {
	java, yarnkit func(context.Context) (*exec.Cmd, error)
}

var cases = map[string]benchCase{
	"one":    {"1 container", shellJob(1)},
	"ten":    {"10 containers", shellJob(10)},
	"many":   {"200 containers", shellJob(200)},
	"status": {"Status of an application", status},
}

const sample = "examples/distributedshell"

func shellJob(containers int) func(context.Context, *hadooptest.Cluster) (contest, error) {
	return func(_ context.Context, c *hadooptest.Cluster) (contest, error) {
		lib, err := hadooptest.Jars(c.Version)
		if err != nil {
			return contest{}, err
		}
		program, err := c.Compile(sample)
		args := []string{
			"-jar", filepath.Join(lib, "hadoop-yarn-applications-distributedshell-"+c.Version+".jar"),
			"-master_memory", "1024", "-container_memory", "1024",
			"-num_containers", strconv.Itoa(containers), "-shell_command", "true",
		}
		return contest{
			java:    c.Java("org.apache.hadoop.yarn.applications.distributedshell.Client", args...).Command,
			yarnkit: command(c, program, args...),
		}, err
	}
}

func status(ctx context.Context, c *hadooptest.Cluster) (contest, error) {
	shell, err := c.Compile(sample)
	if err != nil {
		return contest{}, err
	}
	cli, err := c.Compile("cmd/yarnkit")
	if err != nil {
		return contest{}, err
	}
	submit, _ := command(c, shell, "-detach", "--", "true")(ctx)
	out, err := submit.Output()
	if err != nil {
		return contest{}, err
	}
	app := strings.TrimSpace(string(out))
	wait, _ := command(c, cli, "wait", app)(ctx)
	return contest{
		java:    c.Java("org.apache.hadoop.yarn.client.cli.ApplicationCLI", "application", "-status", app).Command,
		yarnkit: command(c, cli, "status", app),
	}, wait.Run()
}

func command(c *hadooptest.Cluster, program string, args ...string) func(context.Context) (*exec.Cmd, error) {
	return func(ctx context.Context) (*exec.Cmd, error) {
		cmd := exec.CommandContext(ctx, program, args...)
		cmd.Env = c.Environ()
		return cmd, nil
	}
}

func startCluster(asynchronous bool) (*hadooptest.Cluster, error) {
	lib, err := hadooptest.Jars(hadooptest.ShellVersion)
	if err != nil {
		return nil, err
	}
	java, err := exec.LookPath("java")
	if err != nil {
		return nil, err
	}
	if java, err = filepath.EvalSymlinks(java); err != nil {
		return nil, err
	}
	node := hadooptest.Node{Extras: hadooptest.Extras{Env: []string{"JAVA_HOME=" + filepath.Dir(filepath.Dir(java))}}}
	return hadooptest.New(hadooptest.Options{
		Name:    "bench",
		Version: hadooptest.ShellVersion,
		Nodes:   slices.Repeat([]hadooptest.Node{node}, 2),
		Settings: hadooptest.Settings{
			"yarn.application.classpath": "${test.cluster.dir}/conf," + lib + "/*",

			"yarn.scheduler.capacity.schedule-asynchronously.enable": strconv.FormatBool(asynchronous),
			// Hadoop's own pace, in place of the one that suits tests.
			"yarn.scheduler.capacity.schedule-asynchronously.scheduling-interval-ms": "5",
			"yarn.resourcemanager.nodemanagers.heartbeat-interval-ms":                "1000",
		},
	})
}
