//go:build hadoop

// Bench runs yarnkit's programs and Hadoop's Java ones in turn on one warm
// cluster, and prints a Markdown table. docs/performance.md has the method.
//
//	go run -tags hadoop ./internal/bench -cases one,status -scheduling asynchronous
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"slices"
	"strings"

	"github.com/yarnkit/yarnkit/internal/test/hadoop"
)

// A benchCase measures one piece of work. Several may share a name.
type benchCase struct {
	name    string
	measure func(*bench) ([]row, error)
	// scheduled cases depend on how the ResourceManager schedules, and run in each mode.
	scheduled bool
	// extra cases run only when they are named.
	extra bool
	// adapt, if set, gives the case a cluster of its own.
	adapt func(*hadoop.Options)
}

var cases = []benchCase{
	{name: "one", measure: oneContainer(""), scheduled: true},
	{name: "ten", measure: tenContainers, scheduled: true},
	{name: "master", measure: masterMemory},
	{name: "status", measure: status},
	{name: "ls", measure: listing},
	{name: "reports", measure: reports("Application reports", "reports", 1)},
	{name: "reports", measure: reports("Application reports", "reports", 16)},
	{name: "replay", measure: reports("Replayed bytes", "replay", 1), extra: true},
	{name: "replay", measure: reports("Replayed bytes", "replay", 16), extra: true},
	{name: "requests", measure: requests(10_000)},
	{name: "requests", measure: requests(100_000)},
	{name: "heartbeats", measure: heartbeats},
	{name: "pool200", measure: manyTasks(200), extra: true},
	{name: "pool2000", measure: manyTasks(2000), extra: true},
	{name: "kerberos", measure: oneContainer("With Kerberos: "), adapt: withKerberos},
	{name: "service", measure: services, extra: true, adapt: tuneForServices},
}

const asynchronous, heartbeat = "asynchronous", "heartbeat"

var (
	quickJVM = flag.Bool("quick-jvm", false, "run Java's clients with flags for a quick start, not the JVM's defaults")
	profiles = flag.String("profiles", "", "write CPU profiles of yarnkit's side of reports and requests to this `folder`")
)

func main() {
	var usual, all []string
	for _, c := range cases {
		if all = append(all, c.name); !c.extra {
			usual = append(usual, c.name)
		}
	}
	usual, all = slices.Compact(usual), slices.Compact(all)
	names := flag.String("cases", strings.Join(usual, ","), "what to measure, from: "+strings.Join(all, ", "))
	modes := flag.String("scheduling", asynchronous+","+heartbeat, "the scheduling modes to measure in")
	runs := flag.Int("runs", 5, "measured runs of each side")
	flag.Parse()

	log.SetFlags(0)
	if *runs < 1 {
		log.Fatal("-runs must be at least 1")
	}
	wanted := choose("case", *names, all)
	chosen := slices.DeleteFunc(cases, func(c benchCase) bool { return !slices.Contains(wanted, c.name) })
	for _, mode := range choose("scheduling mode", *modes, []string{asynchronous, heartbeat}) {
		for _, group := range byCluster(chosen) {
			if err := run(context.Background(), group, mode, *runs); err != nil {
				log.Fatal(err)
			}
		}
		chosen = slices.DeleteFunc(chosen, func(c benchCase) bool { return !c.scheduled })
	}
}

func choose(what, list string, known []string) []string {
	names := strings.Split(list, ",")
	for _, name := range names {
		if !slices.Contains(known, name) {
			log.Fatalf("unknown %s %q; there are: %s", what, name, strings.Join(known, ", "))
		}
	}
	return names
}

// byCluster groups the neighbouring cases that can share a cluster.
func byCluster(chosen []benchCase) (groups [][]benchCase) {
	for i, c := range chosen {
		if i == 0 || c.adapt != nil || chosen[i-1].adapt != nil {
			groups = append(groups, nil)
		}
		groups[len(groups)-1] = append(groups[len(groups)-1], c)
	}
	return groups
}

func run(ctx context.Context, chosen []benchCase, mode string, runs int) (err error) {
	b, err := newBench(ctx, mode == asynchronous, runs, chosen[0].adapt)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, b.cluster.Close()) }()

	fmt.Printf("\nHadoop %s with %s scheduling, -quick-jvm=%t. Median (lowest–highest) of %d runs.\n\n",
		hadoop.ShellVersion, mode, *quickJVM, runs)
	printHeader(os.Stdout)
	for _, c := range chosen {
		rows, err := c.measure(b)
		if err != nil {
			return fmt.Errorf("%s: %w", c.name, err)
		}
		for _, r := range rows {
			fmt.Println(r)
		}
	}
	return nil
}
