// Wordcount counts the words in files on a YARN cluster, and prints each with a
// tab and its count.
//
//	wordcount [-local] file-or-folder...
//
// A path is on this machine; a URL, such as hdfs:///data, is read in place. Large
// files are cut into splits. One split's counts must fit in a task's result, which
// is about 500,000 different words.
package main

import (
	"bufio"
	"context"
	"flag"
	"fmt"
	"maps"
	"slices"

	_ "github.com/yarnkit/yarnkit/hadoopfs/s3" // for input and staging on s3a://
	"github.com/yarnkit/yarnkit/job"
)

const splitSize = 32 << 20

var count = job.NewTask("count", countSplit)

func main() {
	job.Main(job.Options{Name: "wordcount", Workers: 4, Inputs: flag.Args}, countAll, count)
}

// A tally holds its word as bytes, which need not be UTF-8.
type tally struct {
	Word  []byte
	Count int
}

// countAll runs in the ApplicationMaster, and again from the top if that is restarted.
func countAll(ctx context.Context, j *job.Job) error {
	splits, err := j.Splits(ctx, splitSize)
	if err != nil {
		return err
	}
	total := make(map[string]int)
	err = count.Map(ctx, j, slices.Values(splits), func(_ job.Split, tallies []tally) error {
		for _, t := range tallies {
			total[string(t.Word)] += t.Count
		}
		return nil
	})
	if err != nil {
		return err
	}
	out := bufio.NewWriter(j.Stdout)
	for _, word := range slices.Sorted(maps.Keys(total)) {
		fmt.Fprintf(out, "%s\t%d\n", word, total[word])
	}
	return out.Flush()
}

// countSplit runs in a worker, once for each split.
func countSplit(ctx context.Context, split job.Split) (tallies []tally, err error) {
	content, err := split.Open(ctx)
	if err != nil {
		return nil, err
	}
	defer content.Close()
	counts := make(map[string]int)
	words := bufio.NewScanner(content)
	words.Split(bufio.ScanWords)
	words.Buffer(nil, 8<<20)
	for words.Scan() {
		counts[words.Text()]++
	}
	for word, count := range counts {
		tallies = append(tallies, tally{[]byte(word), count})
	}
	return tallies, words.Err()
}
