//go:build hadoop

package main

import (
	"bytes"
	"crypto/rand"
	"errors"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
)

// An entrant is one of yarnkit's ways to do the work of a contest.
type entrant struct {
	work     string
	command  command
	measures []measure // the first few of processMeasures
}

var timeOnly = processMeasures[:1]

// against sets several entrants beside the same runs of Java. All take turns.
func (b *bench) against(java command, warmUps int, entrants ...entrant) ([]row, error) {
	var rows []row
	for _, e := range entrants {
		for _, m := range e.measures {
			rows = append(rows, row{work: e.work, measure: m})
		}
	}
	for run := -warmUps; run < b.runs; run++ {
		theirs, err := b.observeProcess(java)
		if err != nil {
			return nil, err
		}
		next := rows
		for _, e := range entrants {
			ours, err := b.observeProcess(e.command)
			if err != nil {
				return nil, err
			}
			log.Printf("%s: Java %.4g, yarnkit %.4g", e.work, theirs, ours)
			for i := range e.measures {
				if run >= 0 {
					next[i].java, next[i].yarnkit = append(next[i].java, theirs[i]), append(next[i].yarnkit, ours[i])
				}
			}
			next = next[len(e.measures):]
		}
	}
	return rows, nil
}

// oneContainer measures the smallest job. The prefix tells the kind of cluster.
func oneContainer(prefix string) func(*bench) ([]row, error) {
	return func(b *bench) ([]row, error) {
		shell := b.shell("", 1)
		return b.against(shell.java, 2,
			entrant{prefix + "1 container, a new binary", b.rebuilt(shell.yarnkit), processMeasures},
			entrant{prefix + "1 container, a new binary, `-no_output`", b.rebuilt(withoutOutput(shell.yarnkit)), timeOnly},
			entrant{prefix + "1 container, the floor for a new binary", b.yarnkit(floorPackage, "-stage"), timeOnly},
			entrant{prefix + "1 container, the same binary again", shell.yarnkit, timeOnly},
			entrant{prefix + "1 container, `yarnkit run`", b.yarnkit(cliPackage, "run", "--", "true"), timeOnly},
			entrant{prefix + "1 container, the floor", b.floor(1, 1), timeOnly})
	}
}

func tenContainers(b *bench) ([]row, error) {
	shell := b.shell("", 10)
	return b.against(shell.java, 2,
		entrant{"10 containers", shell.yarnkit, processMeasures},
		entrant{"10 containers, `-no_output`", withoutOutput(shell.yarnkit), timeOnly},
		entrant{"10 containers, the floor", b.floor(10, 1), timeOnly})
}

// manyTasks sets a pool and "yarnkit run --each" beside DistributedShell with a container for each task.
func manyTasks(tasks int) func(*bench) ([]row, error) {
	return func(b *bench) ([]row, error) {
		list := filepath.Join(b.cluster.Dir, "list")
		if err := os.WriteFile(list, bytes.Repeat([]byte("true\n"), tasks), 0o600); err != nil {
			return nil, err
		}
		const workers = 10 // the default of both
		entrants := []entrant{
			{fmt.Sprintf("%d tasks on a pool", tasks), b.yarnkit(poolPackage, "-tasks", strconv.Itoa(tasks)), timeOnly},
			{fmt.Sprintf("%d lines, `yarnkit run --each`", tasks), b.yarnkit(cliPackage, "run", "--each", list, "--", "{}"), timeOnly},
			{fmt.Sprintf("%d tasks, the floor", tasks), b.floor(workers, tasks/workers), timeOnly},
		}
		// Java's run takes minutes, so there is just one, and a small job does its warming up.
		if _, err := b.shell("", 10).java.run(); err != nil {
			return nil, err
		}
		rows := make([]row, len(entrants))
		for run := -1; run < b.runs; run++ {
			for i, e := range entrants {
				o, err := e.command.run()
				if err != nil {
					return nil, err
				}
				log.Printf("%s: yarnkit %.4g", e.work, o.elapsed.Seconds())
				if run >= 0 {
					rows[i].yarnkit = append(rows[i].yarnkit, o.elapsed.Seconds())
				}
			}
		}
		java, err := b.shell("", tasks).java.run()
		for i, e := range entrants {
			rows[i].work, rows[i].measure, rows[i].java = e.work, timeOnly[0], []float64{java.elapsed.Seconds()}
		}
		return rows, err
	}
}

// floor is the least that Hadoop takes to run "true" a number of times in each of some containers.
func (b *bench) floor(containers, times int) command {
	return b.yarnkit(floorPackage, "-containers", strconv.Itoa(containers), "-times", strconv.Itoa(times))
}

// withoutOutput has the sample do only what Java's does, which leaves the containers' output on the nodes.
func withoutOutput(sample command) command {
	return func() (*exec.Cmd, error) {
		cmd, err := sample()
		if err == nil {
			cmd.Args = append(cmd.Args, "-no_output")
		}
		return cmd, err
	}
}

// rebuilt runs a copy of the program with another build id each time, which no cache has seen.
func (b *bench) rebuilt(c command) command {
	return func() (*exec.Cmd, error) {
		cmd, err := c()
		if err != nil {
			return nil, err
		}
		id, err := exec.CommandContext(b.ctx, "go", "tool", "buildid", cmd.Path).Output()
		if err != nil {
			return nil, fmt.Errorf("reading the build id of %s: %w", cmd.Path, err)
		}
		program, err := os.ReadFile(cmd.Path)
		if err != nil {
			return nil, err
		}
		at := bytes.Index(program, bytes.TrimSpace(id))
		if at <= 0 {
			return nil, fmt.Errorf("%s has no build id", cmd.Path)
		}
		copy(program[at:], rand.Text())
		cmd.Path += "-rebuilt"
		return cmd, writeThrough(cmd.Path, program)
	}
}

// writeThrough leaves nothing to be flushed. The NameNode shares this disk, and its next edit would wait for that.
func writeThrough(name string, program []byte) error {
	file, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_TRUNC|os.O_SYNC, 0o755)
	if err != nil {
		return err
	}
	_, err = file.Write(program)
	return errors.Join(err, file.Close())
}
