//go:build hadoop

package main

import (
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// An outcome is what one run of a command printed and cost.
type outcome struct {
	stdout  string
	elapsed time.Duration
	state   *os.ProcessState
}

// pause lets the cluster clear away the last run. The random part keeps runs out of step with the nodes' heartbeats.
func pause() { time.Sleep(2*time.Second + rand.N(time.Second)) }

func (c command) run() (outcome, error) {
	pause()
	return c.runNow()
}

func (c command) runNow() (outcome, error) {
	cmd, err := c()
	if err != nil {
		return outcome{}, err
	}
	var stdout, stderr strings.Builder
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	start := time.Now()
	if err := cmd.Run(); err != nil {
		return outcome{}, fmt.Errorf("%s: %w\n%s%s", cmd.Args[0], err, &stdout, &stderr)
	}
	return outcome{stdout.String(), time.Since(start), cmd.ProcessState}, nil
}

var processMeasures = []measure{{name: "time", unit: "s"}, {name: "client CPU", unit: "s"}, {name: "client peak memory", unit: "MB"}}

// observeProcess gives the processMeasures. A child's peak memory is never reported below that of
// the process which started it, so GNU time, which is small, stands in between.
func (b *bench) observeProcess(c command) ([]float64, error) {
	gnuTime, err := exec.LookPath("time")
	if err != nil {
		return nil, fmt.Errorf("GNU time is needed to measure memory: %w", err)
	}
	b.awaitLastMaster()
	report := filepath.Join(b.cluster.Dir, "peak")
	o, err := command(func() (*exec.Cmd, error) {
		cmd, err := c()
		if err == nil {
			cmd.Path, cmd.Args = gnuTime, append([]string{"time", "--format=%M", "--output=" + report, cmd.Path}, cmd.Args[1:]...)
		}
		return cmd, err
	}).run()
	if err != nil {
		return nil, err
	}
	text, err := os.ReadFile(report)
	if err != nil {
		return nil, err
	}
	peakKB, err := strconv.ParseFloat(strings.TrimSpace(string(text)), 64)
	return []float64{o.elapsed.Seconds(), (o.state.UserTime() + o.state.SystemTime()).Seconds(), peakKB / 1024}, err
}

// observePrinted gives the numbers that a program has measured itself.
func observePrinted(c command) ([]float64, error) {
	o, err := c.run()
	if err != nil {
		return nil, err
	}
	var values []float64
	for field := range strings.FieldsSeq(o.stdout) {
		value, err := strconv.ParseFloat(field, 64)
		if err != nil {
			return nil, err
		}
		values = append(values, value)
	}
	return values, nil
}

// observeMaster gives the peak memory of the ApplicationMaster, in MB. That is
// no child of this process, so it has to be watched while it lives.
func (b *bench) observeMaster(c command) ([]float64, error) {
	b.awaitLastMaster()
	done := make(chan error, 1)
	go func() {
		_, err := c.run()
		done <- err
	}()
	for peakKB := 0; ; {
		select {
		case err := <-done:
			return []float64{float64(peakKB) / 1024}, err
		case <-time.After(10 * time.Millisecond):
			peakKB = max(peakKB, b.masterPeakKB())
		}
	}
}

// awaitLastMaster keeps Java's ApplicationMaster, which outlives its client by seconds, out of the next run.
func (b *bench) awaitLastMaster() {
	for b.masterPeakKB() > 0 && b.ctx.Err() == nil {
		time.Sleep(100 * time.Millisecond)
	}
}

var highWaterMark = regexp.MustCompile(`VmHWM:\s*(\d+) kB`)

func (b *bench) masterPeakKB() (peak int) {
	links, _ := filepath.Glob("/proc/[0-9]*/cwd") // the pattern is well formed
	for _, link := range links {
		// An ApplicationMaster works in the folder of its attempt's first container.
		if dir, _ := os.Readlink(link); !strings.HasPrefix(dir, b.cluster.Dir) || !strings.HasSuffix(dir, "_000001") {
			continue
		}
		status, _ := os.ReadFile(filepath.Join(filepath.Dir(link), "status")) // it may have just ended
		if match := highWaterMark.FindSubmatch(status); match != nil {
			kb, _ := strconv.Atoi(string(match[1]))
			peak = max(peak, kb)
		}
	}
	return peak
}
