//go:build hadoop

package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"log"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/yarnkit/yarnkit/hadoopfs"
	"github.com/yarnkit/yarnkit/internal/test/hadoop"
	"github.com/yarnkit/yarnkit/yarnconf"
)

// warmUps is how many unmeasured runs of each Go client let the daemons compile their code.
const warmUps = 2

// A load is a folder of files that each client writes to HDFS and reads back.
type load struct {
	name  string
	count int
	size  int64
	runs  map[string]int // by client
}

// A cost is that of one process, from its start to its end.
type cost struct{ seconds, cpu, peakMB float64 }

// costs holds each client's runs.
type costs map[string][]cost

func (l load) measure(cluster *hadoop.Cluster) (writes, reads costs, err error) {
	local := filepath.Join(cluster.Dir, "load")
	defer os.RemoveAll(local)
	sum, err := l.generate(local)
	if err != nil {
		return nil, nil, err
	}
	writes, reads = costs{}, costs{}
	// The clients take turns, so that drift falls on all alike.
	for run := -warmUps; run < max(l.runs[yarnkit], l.runs[java]); run++ {
		for _, client := range []string{colinmarc, renaming, yarnkit, java} {
			if l.runs[client] <= max(run, 0) || run < 0 && l.runs[client] == 1 || run < 0 && client == java {
				continue
			}
			write, read, err := turn(cluster, client, local, sum)
			if err != nil {
				return nil, nil, fmt.Errorf("%s: %w", client, err)
			}
			log.Printf("%s, %s: write %.3g, read %.3g", l.name, client, write, read)
			if run >= 0 {
				writes[client], reads[client] = append(writes[client], write), append(reads[client], read)
			}
		}
	}
	return writes, reads, nil
}

// generate fills a folder with random files, and returns the checksum of them all.
func (l load) generate(dir string) (uint32, error) {
	if err := os.Mkdir(dir, 0o755); err != nil {
		return 0, err
	}
	random, sum := rand.NewChaCha8([32]byte{}), crc32.NewIEEE()
	for i := range l.count {
		file, err := os.Create(filepath.Join(dir, fmt.Sprintf("%04d", i)))
		if err != nil {
			return 0, err
		}
		_, err = io.CopyN(io.MultiWriter(file, sum), random, l.size)
		if err := errors.Join(err, file.Sync(), file.Close()); err != nil {
			return 0, err
		}
	}
	return sum.Sum32(), nil
}

// turn has one client write the folder and read it, and then checks what it stored and removes that.
func turn(cluster *hadoop.Cluster, client, local string, want uint32) (write, read cost, err error) {
	const remote = "/load"
	if write, err = observe(cluster, client, nil, "put", local, remote); err != nil {
		return write, read, err
	}
	if read, err = observe(cluster, client, nil, "cat", remote); err != nil {
		return write, read, err
	}
	sum := crc32.NewIEEE()
	if _, err = observe(cluster, client, sum, "cat", remote); err != nil || sum.Sum32() != want {
		return write, read, cmp.Or(err, errors.New("it read other bytes than it was given"))
	}
	conf, err := yarnconf.LoadDir(cluster.ConfDir)
	if err != nil {
		return write, read, err
	}
	fsys, _, err := hadoopfs.Open(conf, remote, hadoopfs.Options{})
	if err != nil {
		return write, read, err
	}
	return write, read, errors.Join(fsys.RemoveAll(context.Background(), remote), fsys.Close())
}

func command(cluster *hadoop.Cluster, client, verb string, args ...string) (*exec.Cmd, error) {
	if client == java {
		if verb == "cat" {
			args = []string{args[0] + "/*"}
		}
		shell := cluster.Java("org.apache.hadoop.fs.FsShell", append([]string{"-" + verb}, args...)...)
		shell.Stock = true
		return shell.Command(context.Background())
	}
	self, err := os.Executable()
	cmd := exec.Command(self, append([]string{"-client", client, "-datanodes", strconv.Itoa(*dataNodes), verb}, args...)...)
	cmd.Env = cluster.Environ()
	return cmd, err
}

// observe runs a client under GNU time. A child's peak memory is never reported below
// that of the process which started it, so that small program stands in between.
func observe(cluster *hadoop.Cluster, client string, stdout io.Writer, verb string, args ...string) (cost, error) {
	inner, err := command(cluster, client, verb, args...)
	if err != nil {
		return cost{}, err
	}
	report := filepath.Join(cluster.Dir, "peak")
	cmd := exec.Command("time", append([]string{"--format=%M", "--output=" + report, inner.Path}, inner.Args[1:]...)...)
	var stderr strings.Builder
	cmd.Env, cmd.Stdout, cmd.Stderr = inner.Env, stdout, &stderr
	start := time.Now()
	if err := cmd.Run(); err != nil {
		return cost{}, fmt.Errorf("%w\n%s", err, &stderr)
	}
	elapsed := time.Since(start)
	text, err := os.ReadFile(report)
	if err != nil {
		return cost{}, err
	}
	peakKB, err := strconv.ParseFloat(strings.TrimSpace(string(text)), 64)
	return cost{elapsed.Seconds(), (cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()).Seconds(), peakKB / 1024}, err
}

func (c costs) row(work string) string {
	cells, times := []string{work}, map[string]float64{}
	for _, client := range []string{java, colinmarc, renaming, yarnkit} {
		var seconds, cpu, peaks []float64
		for _, run := range c[client] {
			seconds, cpu, peaks = append(seconds, run.seconds), append(cpu, run.cpu), append(peaks, run.peakMB)
		}
		cell := ""
		if len(seconds) > 0 {
			times[client] = median(seconds)
			cell = fmt.Sprintf("%.3g s (%.3g–%.3g), CPU %.2g s, %.0f MB", times[client], slices.Min(seconds), slices.Max(seconds), median(cpu), slices.Max(peaks))
		}
		cells = append(cells, cell)
	}
	ratio := ""
	if times[colinmarc] > 0 {
		ratio = fmt.Sprintf("%.2f", times[colinmarc]/times[yarnkit])
	}
	return "| " + strings.Join(append(cells, ratio), " | ") + " |"
}

func median(values []float64) float64 {
	sorted, n := slices.Sorted(slices.Values(values)), len(values)
	return (sorted[(n-1)/2] + sorted[n/2]) / 2
}
