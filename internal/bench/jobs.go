//go:build hadoop

package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
)

const (
	samplePackage = "examples/distributedshell"
	cliPackage    = "cmd/yarnkit"
	poolPackage   = "internal/bench/poolwork"
)

// shell is a contest of the two distributed shells, given the same command line.
func (b *bench) shell(work string, containers int) contest {
	args := []string{
		"-jar", filepath.Join(b.lib, "hadoop-yarn-applications-distributedshell-"+b.cluster.Version+".jar"),
		"-master_memory", "1024", "-container_memory", "1024", "-timeout", "3600000",
		"-num_containers", strconv.Itoa(containers), "-shell_command", "true",
	}
	return contest{
		work:    work,
		java:    b.java(b.cluster.Java("org.apache.hadoop.yarn.applications.distributedshell.Client", args...)),
		yarnkit: b.yarnkit(samplePackage, args...),
		runs:    b.runs, observe: b.observeProcess, measures: processMeasures,
	}
}

func shellJob(work string, containers int) func(*bench) ([]row, error) {
	return func(b *bench) ([]row, error) {
		c := b.shell(work, containers)
		c.warmUps = 2
		return c.alternate()
	}
}

func masterMemory(b *bench) ([]row, error) {
	c := b.shell("10 containers", 10)
	c.observe, c.measures = b.observeMaster, []measure{{name: "ApplicationMaster peak memory", unit: "MB"}}
	return c.alternate()
}

func poolJob(tasks int) func(*bench) ([]row, error) {
	return func(b *bench) ([]row, error) {
		return b.manyTasks(fmt.Sprintf("%d tasks", tasks), tasks, b.yarnkit(poolPackage, "-tasks", strconv.Itoa(tasks)))
	}
}

func eachJob(lines int) func(*bench) ([]row, error) {
	return func(b *bench) ([]row, error) {
		list := filepath.Join(b.cluster.Dir, "list")
		if err := os.WriteFile(list, []byte(strings.Repeat("true\n", lines)), 0o600); err != nil {
			return nil, err
		}
		return b.manyTasks(fmt.Sprintf("%d lines", lines), lines, b.yarnkit(cliPackage, "run", "--each", list, "--", "{}"))
	}
}

// manyTasks sets a command beside DistributedShell with a container for each task.
func (b *bench) manyTasks(work string, tasks int, yarnkit command) ([]row, error) {
	c := b.shell(work, tasks)
	c.yarnkit, c.measures = yarnkit, processMeasures[:1]
	// Java's runs take minutes, so a small job does the warming up.
	warmUp := b.shell("warm-up", 10)
	warmUp.runs = 2
	if _, err := warmUp.alternate(); err != nil {
		return nil, err
	}
	return c.alternate()
}

// finishedApplication returns the id of an application to ask about.
func (b *bench) finishedApplication() (string, error) {
	submitted, err := b.yarnkit(samplePackage, "-detach", "true").run()
	if err != nil {
		return "", err
	}
	app := strings.TrimSpace(submitted.stdout)
	_, err = b.yarnkit(cliPackage, "wait", app).run()
	return app, err
}

func status(b *bench) ([]row, error) {
	app, err := b.finishedApplication()
	if err != nil {
		return nil, err
	}
	return contest{
		work:    "Status of an application",
		java:    b.java(b.cluster.Java("org.apache.hadoop.yarn.client.cli.ApplicationCLI", "application", "-status", app)),
		yarnkit: b.yarnkit(cliPackage, "status", app),
		warmUps: 1, runs: b.runs, observe: b.observeProcess, measures: processMeasures,
	}.alternate()
}
