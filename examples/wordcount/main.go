// Wordcount counts the words in files on a YARN cluster, and prints each with a
// tab and its count.
//
//	wordcount [-local] file-or-folder...
//
// A path is on this machine; a URL, such as hdfs:///data, is read in place. One
// file's counts must fit in a task's result, which is about 500,000 different words.
//
// This file is the job, a pool with one task for each file. submit.go starts it.
package main

import (
	"bufio"
	"context"
	"flag"
	"fmt"
	"io"
	"log"
	"maps"
	"os"
	"slices"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/yarnkit/yarnkit/appmaster"
	"github.com/yarnkit/yarnkit/worker"
)

var (
	local    = flag.Bool("local", false, "run on an embedded cluster, without Hadoop")
	isMaster = flag.Bool("master", false, "be the ApplicationMaster (passed by YARN)")
	isWorker = flag.Bool("worker", false, "be a worker (passed by YARN)")
)

func main() {
	flag.Parse()
	log.SetFlags(0)
	var err error
	switch ctx := context.Background(); {
	case *isMaster:
		err = appmaster.Run(ctx, appmaster.Options{}, countAll)
	case *isWorker:
		err = worker.Serve(ctx, worker.Options{}, countFile)
	default:
		err = submit(ctx, flag.Args())
	}
	if err != nil {
		log.Fatal("wordcount: ", err)
	}
}

// A tally holds its word as bytes, which need not be UTF-8.
type tally struct {
	Word  []byte
	Count int
}

// countAll runs in the ApplicationMaster, and again from the top if that is restarted.
func countAll(ctx context.Context, m *appmaster.Master) error {
	files, err := listInput()
	if err != nil {
		return err
	}
	pool, err := appmaster.NewPool[input, []tally](ctx, m, appmaster.PoolOptions{MaxWorkers: 4})
	if err != nil {
		return err
	}
	for _, file := range files {
		if _, err := pool.Add(file); err != nil {
			return err
		}
	}
	total := make(map[string]int)
	err = pool.Run(ctx, func(r appmaster.Result[input, []tally]) error {
		for _, t := range r.Output {
			total[string(t.Word)] += t.Count
		}
		return r.Err
	})
	if err != nil {
		return err
	}
	out := bufio.NewWriter(os.Stdout)
	for _, word := range slices.Sorted(maps.Keys(total)) {
		fmt.Fprintf(out, "%s\t%d\n", word, total[word])
	}
	return out.Flush()
}

// countFile runs in a worker, once for each task.
func countFile(ctx context.Context, file input) (tallies []tally, err error) {
	counts := make(map[string]int)
	err = file.read(ctx, func(content io.Reader) error {
		words := bufio.NewScanner(transform.NewReader(content, unicode.BOMOverride(transform.Nop)))
		words.Split(bufio.ScanWords)
		words.Buffer(nil, 8<<20)
		for words.Scan() {
			counts[words.Text()]++
		}
		return words.Err()
	})
	for word, count := range counts {
		tallies = append(tallies, tally{[]byte(word), count})
	}
	return tallies, err
}
