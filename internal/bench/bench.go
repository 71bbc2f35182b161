//go:build hadoop

package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/yarnkit/yarnkit/internal/test/hadoop"
)

// bench is a warm cluster and what the cases share.
type bench struct {
	ctx      context.Context
	cluster  *hadoop.Cluster
	runs     int
	lib      string            // Hadoop's jars
	programs map[string]string // by package
}

func newBench(ctx context.Context, asynchronous bool, runs int, adapt func(*hadoop.Options)) (*bench, error) {
	lib, jarsErr := hadoop.Jars(hadoop.ShellVersion)
	java, pathErr := exec.LookPath("java")
	java, linkErr := filepath.EvalSymlinks(java)
	if err := errors.Join(jarsErr, pathErr, linkErr); err != nil {
		return nil, err
	}
	node := hadoop.Node{Extras: hadoop.Extras{Env: []string{"JAVA_HOME=" + filepath.Dir(filepath.Dir(java))}}}
	options := hadoop.Options{
		Name:    "bench",
		Version: hadoop.ShellVersion,
		HDFS:    true,
		Nodes:   slices.Repeat([]hadoop.Node{node}, 2),
		Settings: hadoop.Settings{
			"yarn.application.classpath": "${test.cluster.dir}/conf," + lib + "/*",

			"yarn.scheduler.capacity.schedule-asynchronously.enable": strconv.FormatBool(asynchronous),
			// Hadoop's own pace, in place of the one that suits tests.
			"yarn.scheduler.capacity.schedule-asynchronously.scheduling-interval-ms": "5",
			"yarn.resourcemanager.nodemanagers.heartbeat-interval-ms":                "1000",
		},
	}
	if adapt != nil {
		adapt(&options)
	}
	cluster, err := hadoop.New(options)
	return &bench{ctx: ctx, cluster: cluster, runs: runs, lib: lib, programs: map[string]string{}}, err
}

// A command makes a process for one run.
type command func() (*exec.Cmd, error)

// yarnkit is the command that runs one of this module's programs.
func (b *bench) yarnkit(pkg string, args ...string) command {
	return func() (*exec.Cmd, error) {
		if b.programs[pkg] == "" {
			program, err := b.build(pkg)
			if err != nil {
				return nil, err
			}
			b.programs[pkg] = program
		}
		cmd := exec.CommandContext(b.ctx, b.programs[pkg], args...)
		cmd.Env = b.cluster.Environ()
		if *profiles != "" {
			cmd.Env = append(cmd.Env, "PROFILE_DIR="+*profiles)
		}
		return cmd, nil
	}
}

// build compiles a program as the README says: without cgo, and with no flags.
func (b *bench) build(pkg string) (string, error) {
	program := filepath.Join(b.cluster.Dir, "bin", path.Base(pkg))
	build := exec.CommandContext(b.ctx, "go", "build", "-o", program, "github.com/yarnkit/yarnkit/"+pkg)
	build.Env = append(build.Environ(), "CGO_ENABLED=0")
	out, err := build.CombinedOutput()
	if err != nil {
		return "", fmt.Errorf("building %s: %w\n%s", pkg, err, out)
	}
	return program, nil
}

func (b *bench) java(p hadoop.Program) command {
	p.Stock = !*quickJVM
	return func() (*exec.Cmd, error) { return p.Command(b.ctx) }
}

// A contest is the same work done by both sides.
type contest struct {
	work          string
	java, yarnkit command
	warmUps, runs int
	// observe runs a command, and returns a value for each measure.
	observe  func(command) ([]float64, error)
	measures []measure
}

func (c contest) alternate() ([]row, error) {
	return c.takeTurns(
		func() ([]float64, error) { return c.observe(c.java) },
		func() ([]float64, error) { return c.observe(c.yarnkit) })
}

// takeTurns has the two sides take turns, so that drift falls on both alike.
func (c contest) takeTurns(observeJava, observeYarnkit func() ([]float64, error)) ([]row, error) {
	rows := make([]row, len(c.measures))
	for i, m := range c.measures {
		rows[i] = row{work: c.work, measure: m}
	}
	for run := -c.warmUps; run < c.runs; run++ {
		java, err := observeJava()
		if err != nil {
			return nil, err
		}
		yarnkit, err := observeYarnkit()
		if err != nil {
			return nil, err
		}
		log.Printf("%s: Java %.4g, yarnkit %.4g", c.work, java, yarnkit)
		for i := range rows {
			if run >= 0 {
				rows[i].java, rows[i].yarnkit = append(rows[i].java, java[i]), append(rows[i].yarnkit, yarnkit[i])
			}
		}
	}
	return rows, nil
}
