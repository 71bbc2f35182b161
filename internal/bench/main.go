//go:build hadoop

// Bench runs yarnkit's programs and Hadoop's Java ones in turn on one warm
// cluster, and prints a Markdown table. docs/performance.md has the method.
//
//	go run -tags hadoop ./internal/bench -cases one,status -runs 5
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/yarnkit/yarnkit/internal/hadooptest"
)

func main() {
	known := strings.Join(slices.Sorted(maps.Keys(cases)), ", ")
	names := flag.String("cases", "one,ten,status", "what to measure, from: "+known)
	runs := flag.Int("runs", 5, "measured runs of each side")
	scheduling := flag.String("scheduling", "asynchronous", "asynchronous or heartbeat")
	flag.Parse()

	log.SetFlags(0)
	if *scheduling != "asynchronous" && *scheduling != "heartbeat" {
		log.Fatalf("-scheduling is asynchronous or heartbeat, not %q", *scheduling)
	}
	if *runs < 1 {
		log.Fatal("-runs must be at least 1")
	}
	var chosen []benchCase
	for name := range strings.SplitSeq(*names, ",") {
		c, ok := cases[name]
		if !ok {
			log.Fatalf("unknown case %q; there are: %s", name, known)
		}
		chosen = append(chosen, c)
	}
	if err := run(context.Background(), chosen, *runs, *scheduling); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, chosen []benchCase, runs int, scheduling string) (err error) {
	cluster, err := startCluster(scheduling == "asynchronous")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, cluster.Close()) }()

	var results []result
	for _, c := range chosen {
		contest, err := c.prepare(ctx, cluster)
		if err != nil {
			return fmt.Errorf("%s: %w", c.title, err)
		}
		result, err := alternate(ctx, c.title, contest, runs)
		if err != nil {
			return fmt.Errorf("%s: %w", c.title, err)
		}
		results = append(results, result)
	}
	fmt.Printf("Hadoop %s, %s scheduling, median (lowest–highest) of %d runs.\n\n", hadooptest.ShellVersion, scheduling, runs)
	printTable(os.Stdout, results)
	return nil
}
