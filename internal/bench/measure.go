//go:build hadoop

package main

import (
	"context"
	"fmt"
	"io"
	"log"
	"math/rand/v2"
	"os/exec"
	"slices"
	"strconv"
	"syscall"
	"time"
)

// A cost is what one run of a command took.
type cost struct {
	elapsed, cpu time.Duration
	peakKB       int64
}

type result struct {
	title         string
	java, yarnkit []cost
}

// warmUps is how many runs of each side come before those that count.
const warmUps = 2

func alternate(ctx context.Context, title string, c contest, runs int) (result, error) {
	r := result{title: title}
	for run := -warmUps; run < runs; run++ {
		java, err := measure(ctx, c.java)
		if err != nil {
			return r, err
		}
		yarnkit, err := measure(ctx, c.yarnkit)
		if err != nil {
			return r, err
		}
		log.Printf("%s: Java %.3f s, yarnkit %.3f s", title, java.elapsed.Seconds(), yarnkit.elapsed.Seconds())
		if run >= 0 {
			r.java, r.yarnkit = append(r.java, java), append(r.yarnkit, yarnkit)
		}
	}
	return r, nil
}

func measure(ctx context.Context, command func(context.Context) (*exec.Cmd, error)) (cost, error) {
	cmd, err := command(ctx)
	if err != nil {
		return cost{}, err
	}
	// The cluster clears away the last run, and the random part keeps runs out
	// of step with the nodes' heartbeats.
	time.Sleep(2*time.Second + rand.N(time.Second))
	start := time.Now()
	out, err := cmd.CombinedOutput()
	elapsed := time.Since(start)
	if err != nil {
		return cost{}, fmt.Errorf("%s: %w\n%s", cmd.Args[0], err, out)
	}
	state := cmd.ProcessState
	return cost{elapsed, state.UserTime() + state.SystemTime(), state.SysUsage().(*syscall.Rusage).Maxrss}, nil
}

var measures = []struct {
	name, unit string
	of         func(cost) float64
}{
	{"time", "s", func(c cost) float64 { return c.elapsed.Seconds() }},
	{"client CPU", "s", func(c cost) float64 { return c.cpu.Seconds() }},
	{"client peak memory", "MB", func(c cost) float64 { return float64(c.peakKB) / 1024 }},
}

func printTable(w io.Writer, results []result) {
	fmt.Fprintln(w, "| Work | Measure | Java | yarnkit | Java ÷ yarnkit |")
	fmt.Fprintln(w, "| --- | --- | --- | --- | --- |")
	for _, r := range results {
		for _, m := range measures {
			java, yarnkit := summarize(r.java, m.of), summarize(r.yarnkit, m.of)
			fmt.Fprintf(w, "| %s | %s | %s | %s | %.1f |\n",
				r.title, m.name, java.format(m.unit), yarnkit.format(m.unit), java.median/yarnkit.median)
		}
	}
}

type summary struct{ lowest, median, highest float64 }

func summarize(costs []cost, of func(cost) float64) summary {
	var values []float64
	for _, c := range costs {
		values = append(values, of(c))
	}
	slices.Sort(values)
	n := len(values)
	return summary{values[0], (values[(n-1)/2] + values[n/2]) / 2, values[n-1]}
}

func (s summary) format(unit string) string {
	digits := func(v float64) string { return strconv.FormatFloat(v, 'g', 3, 64) }
	return fmt.Sprintf("%s %s (%s–%s)", digits(s.median), unit, digits(s.lowest), digits(s.highest))
}
