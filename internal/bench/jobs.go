//go:build hadoop

package main

import (
	"path/filepath"
	"strconv"
	"strings"
)

const (
	samplePackage = "examples/distributedshell"
	cliPackage    = "cmd/yarnkit"
	poolPackage   = "internal/bench/poolwork"
	floorPackage  = "internal/bench/floor"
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

func masterMemory(b *bench) ([]row, error) {
	c := b.shell("10 containers", 10)
	c.observe, c.measures = b.observeMaster, []measure{{name: "ApplicationMaster peak memory", unit: "MB"}}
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

func listing(b *bench) ([]row, error) {
	// The root then has this folder to list, if no other.
	if _, err := b.yarnkit(cliPackage, "fs", "mkdir", "/listed").run(); err != nil {
		return nil, err
	}
	return b.against(b.java(b.cluster.Java("org.apache.hadoop.fs.FsShell", "-ls", "/")), 1,
		entrant{"Listing a folder", b.yarnkit(cliPackage, "fs", "ls", "/"), processMeasures})
}
