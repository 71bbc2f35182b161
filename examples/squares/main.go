// Squares is the README's program: the smallest whole job on a pool. It submits
// itself, and leaves its answer in the ApplicationMaster's log, for "yarnkit logs".
package main

import (
	"context"
	"fmt"
	"log"
	"os"

	"github.com/yarnkit/yarnkit/appmaster"
	"github.com/yarnkit/yarnkit/appsubmit"
	"github.com/yarnkit/yarnkit/client"
	"github.com/yarnkit/yarnkit/worker"
	"github.com/yarnkit/yarnkit/yarnconf"
)

func main() {
	switch ctx := context.Background(); os.Args[len(os.Args)-1] {
	case "-worker": // in each container
		must(0, worker.Serve(ctx, worker.Options{}, func(_ context.Context, n int) (int, error) { return n * n, nil }))
	case "-master": // in the ApplicationMaster
		must(0, appmaster.Run(ctx, appmaster.Options{}, sumSquares))
	default: // on your machine
		rm := must(client.New(must(yarnconf.Load()), client.Options{}))
		app := must(appsubmit.Submit(ctx, rm, appsubmit.Spec{
			Master: appsubmit.Master{Executable: appsubmit.Self, Args: []string{"-master"}},
		}))
		fmt.Println(must(app.Wait(ctx)).ID)
	}
}

func sumSquares(ctx context.Context, m *appmaster.Master) error {
	pool := must(appmaster.NewPool[int, int](ctx, m, appmaster.PoolOptions{MaxWorkers: 4}))
	for n := range 1000 {
		must(pool.Add(n))
	}
	sum := 0
	err := pool.Run(ctx, func(r appmaster.Result[int, int]) error { sum += r.Output; return r.Err })
	fmt.Println(sum)
	return err
}

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}
