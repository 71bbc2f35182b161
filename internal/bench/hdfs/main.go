//go:build hadoop

// Hdfs runs yarnkit's HDFS client, colinmarc/hdfs and "hadoop fs" in turn on one warm
// cluster, and prints a Markdown table. docs/performance.md has the method.
//
//	go run -C internal/bench/hdfs -tags hadoop .
package main

import (
	"errors"
	"flag"
	"fmt"
	"log"
	"slices"
	"strconv"
	"strings"

	"github.com/yarnkit/yarnkit/internal/test/hadoop"
)

const (
	yarnkit   = "yarnkit"
	colinmarc = "colinmarc/hdfs"
	renaming  = "colinmarc/hdfs, then a rename"
	java      = "hadoop fs"

	mb        = 1 << 20
	blockSize = 128 * mb
)

var (
	runs      = flag.Int("runs", 5, "measured runs of each Go client")
	javaRuns  = flag.Int("java-runs", 1, `measured runs of "hadoop fs"`)
	dataNodes = flag.Int("datanodes", 1, "how many DataNodes there are, each with a replica of every block")
	hugeMB    = flag.Int64("huge", 2048, "the size in MB of a further file, which shows that yarnkit's memory does not grow; 0 for none")
	smallOnly = flag.Bool("small", false, "measure only the small files")
	client    = flag.String("client", "", "act as this client; the benchmark starts itself so")
)

func main() {
	flag.Parse()
	log.SetFlags(0)
	var err error
	switch {
	case *client != "":
		err = runClient(*client, flag.Arg(0), flag.Args()[1:])
	case *runs < 1 || *dataNodes < 1:
		err = errors.New("-runs and -datanodes must be at least 1")
	default:
		err = run()
	}
	if err != nil {
		log.Fatal(err)
	}
}

func run() (err error) {
	cluster, err := hadoop.New(hadoop.Options{
		Name: "bench-hdfs", HDFS: true, NoYARN: true, DataNodes: make([]hadoop.Node, *dataNodes),
		Settings: hadoop.Settings{"dfs.replication": strconv.Itoa(*dataNodes), "dfs.namenode.redundancy.considerLoad": "false"},
		Prepare: func(c *hadoop.Cluster) error {
			for _, d := range c.Daemons() {
				d.Flags = append(d.Flags, "-XX:TieredStopAtLevel=4") // the full compiler, which tests go without
			}
			return nil
		},
	})
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, cluster.Close()) }()

	all := map[string]int{yarnkit: *runs, colinmarc: *runs, java: *javaRuns}
	loads := []load{
		{"256 MB", 1, 256 * mb, all},
		{"500 files of 1 KB", 500, 1 << 10, map[string]int{yarnkit: *runs, colinmarc: *runs, renaming: *runs, java: *javaRuns}},
		{fmt.Sprintf("%d MB", *hugeMB), 1, *hugeMB * mb, map[string]int{yarnkit: 1}},
	}
	if *smallOnly {
		loads = loads[1:2]
	}
	fmt.Printf("Hadoop %s, replication %d. Median time (lowest–highest), median CPU and highest peak memory of each process.\n\n", cluster.Version, *dataNodes)
	fmt.Printf("| Work | %s | %s | %s | %s | Times faster than %[2]s |\n|%[5]s\n", java, colinmarc, renaming, yarnkit, strings.Repeat(" --- |", 6))
	for _, l := range slices.DeleteFunc(loads, func(l load) bool { return l.size == 0 }) {
		writes, reads, err := l.measure(cluster)
		if err != nil {
			return fmt.Errorf("%s: %w", l.name, err)
		}
		fmt.Println(writes.row("Write " + l.name))
		fmt.Println(reads.row("Read " + l.name))
	}
	return nil
}
