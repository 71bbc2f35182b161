// Squares is the README's program: the smallest whole job. Run it with -local,
// or on the cluster that HADOOP_CONF_DIR describes.
package main

import (
	"context"
	"fmt"

	"github.com/yarnkit/yarnkit/job"
)

var square = job.NewTask("square", func(_ context.Context, n int) (int, error) {
	return n * n, nil // in a worker, on any node
})

func main() { job.Main(job.Options{}, printSquares, square) }

func printSquares(ctx context.Context, j *job.Job) error {
	squares, err := square.MapSlice(ctx, j, []int{1, 2, 3, 4, 5})
	if err != nil {
		return err
	}
	fmt.Println(squares) // on your terminal
	return nil
}
