// Locality reads its inputs in splits. It prints how many there were, how many were read on a host
// that holds them, and how many bytes they had.
package main

import (
	"context"
	"flag"
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/yarnkit/yarnkit/job"
)

type reading struct {
	Host  string
	Bytes int64
}

var read = job.NewTask("read", func(ctx context.Context, split job.Split) (reading, error) {
	content, err := split.Open(ctx)
	if err != nil {
		return reading{}, err
	}
	defer content.Close()
	n, err := io.Copy(io.Discard, content)
	return reading{os.Getenv("NM_HOST"), n}, err
})

func main() { job.Main(job.Options{Inputs: flag.Args}, readAll, read) }

func readAll(ctx context.Context, j *job.Job) error {
	splits, err := j.Splits(ctx, 0)
	if err != nil {
		return err
	}
	var local, bytes int64
	err = read.Map(ctx, j, slices.Values(splits), func(split job.Split, r reading) error {
		if bytes += r.Bytes; slices.Contains(split.Hosts, r.Host) {
			local++
		}
		return nil
	})
	fmt.Println(len(splits), local, bytes)
	return err
}
