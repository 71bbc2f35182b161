package hadoopfs_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"path"
	"strings"

	"github.com/yarnkit/yarnkit/hadoopfs"
	"github.com/yarnkit/yarnkit/yarnconf"
)

// An ApplicationMaster records each finished task, so that its next attempt can skip it.
func Example() {
	ctx := context.Background()
	location, err := os.MkdirTemp("", "done") // On a cluster: "hdfs:///user/alice/job/done".
	if err != nil {
		log.Panic(err)
	}
	defer os.RemoveAll(location)

	fsys, dir, err := hadoopfs.Open(yarnconf.New(nil), location, hadoopfs.Options{})
	if err != nil {
		log.Panic(err)
	}
	defer fsys.Close()
	for _, task := range []string{"task-1", "task-3"} {
		if err := fsys.Create(ctx, path.Join(dir, task), strings.NewReader("its result"), 0o600); err != nil {
			log.Panic(err)
		}
	}

	done, err := fsys.ReadDir(ctx, dir)
	if err != nil {
		log.Panic(err)
	}
	for _, file := range done {
		fmt.Println(file.Name, "is done")
	}
	// Output:
	// task-1 is done
	// task-3 is done
}

// The ApplicationMaster cuts the input into splits, and each task reads the lines of one.
func ExampleSplits() {
	ctx, fsys := context.Background(), hadoopfs.Local()
	dir, err := os.MkdirTemp("", "input")
	if err != nil {
		log.Panic(err)
	}
	defer os.RemoveAll(dir)
	w := hadoopfs.NewWriter(ctx, fsys, dir+"/part-0", 0o644)
	defer w.Abort()
	fmt.Fprint(w, "first line\nsecond\nthird\n")
	if err := w.Close(); err != nil {
		log.Panic(err)
	}

	names, err := hadoopfs.Glob(ctx, fsys, dir+"/part-*")
	if err != nil {
		log.Panic(err)
	}
	splits, err := hadoopfs.Splits(ctx, fsys, names[0], 16) // 0 gives one split for each block
	if err != nil {
		log.Panic(err)
	}
	for _, split := range splits {
		for line, err := range split.Lines(ctx, fsys) {
			if err != nil {
				log.Panic(err)
			}
			fmt.Println(split.Offset, line)
		}
	}
	// Output:
	// 0 first line
	// 0 second
	// 16 third
}
