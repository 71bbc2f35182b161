// Poolwork is the benchmark's pool: it submits itself, and runs the process "true" as each task.
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"os/exec"

	"github.com/yarnkit/yarnkit/appmaster"
	"github.com/yarnkit/yarnkit/appsubmit"
	"github.com/yarnkit/yarnkit/client"
	"github.com/yarnkit/yarnkit/worker"
	"github.com/yarnkit/yarnkit/yarnconf"
)

var (
	tasks    = flag.Int("tasks", 200, "the number of tasks")
	workers  = flag.Int("workers", 0, "the most workers; 0 is the pool's default")
	isMaster = flag.Bool("master", false, "be the ApplicationMaster")
	isWorker = flag.Bool("worker", false, "be a worker")
)

func main() {
	flag.Parse()
	var err error
	switch ctx := context.Background(); {
	case *isMaster:
		err = appmaster.Run(ctx, appmaster.Options{}, runAll)
	case *isWorker:
		err = worker.Serve(ctx, worker.Options{}, runOne)
	default:
		err = submit(ctx)
	}
	if err != nil {
		log.Fatal(err)
	}
}

func runOne(ctx context.Context, n int) (int, error) {
	return n, exec.CommandContext(ctx, "true").Run()
}

func runAll(ctx context.Context, m *appmaster.Master) error {
	pool, err := appmaster.NewPool[int, int](ctx, m, appmaster.PoolOptions{MaxWorkers: *workers})
	if err != nil {
		return err
	}
	for n := range *tasks {
		if _, err := pool.Add(n); err != nil {
			return err
		}
	}
	seen := make(map[int]bool)
	err = pool.Run(ctx, func(r appmaster.Result[int, int]) error {
		seen[r.Output] = true
		return r.Err
	})
	if err == nil && len(seen) != *tasks {
		err = fmt.Errorf("%d of %d tasks have a result", len(seen), *tasks)
	}
	return err
}

func submit(ctx context.Context) error {
	conf, err := yarnconf.Load()
	if err != nil {
		return err
	}
	rm, err := client.New(conf, client.Options{})
	if err != nil {
		return err
	}
	defer rm.Close()
	args := []string{"-master", fmt.Sprint("-tasks=", *tasks), fmt.Sprint("-workers=", *workers)}
	app, err := appsubmit.Submit(ctx, rm, appsubmit.Spec{
		Name: "poolwork", BoundedCache: true,
		Master: appsubmit.Master{Executable: appsubmit.Self, Args: args, Cached: true, Stripped: true},
	})
	if err != nil {
		return err
	}
	_, err = app.Wait(ctx)
	return err
}
