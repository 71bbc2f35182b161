// Program is an ApplicationMaster and its workers, which a test steers through the files of a
// folder that all of them see. Its arguments are a role and that folder.
//
// The test creates "go" to let the job begin, and "open" to let its tasks and members finish. The
// program notes in "running" the host of each task and rank, and in "left" how each worker ended.
package main

import (
	"context"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"strconv"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/yarnkit/yarnkit/appmaster"
	"github.com/yarnkit/yarnkit/internal/pace"
	"github.com/yarnkit/yarnkit/worker"
)

// The first half of the tasks finish at once.
const tasks = 80

var dir string

func main() {
	var err error
	dir = os.Args[2]
	switch ctx, role := context.Background(), os.Args[1]; role {
	case "worker":
		err = worker.Serve(ctx, worker.Options{}, square)
		note("left", os.Getenv("CONTAINER_ID"), fmt.Sprint(err))
	case "member":
		err = worker.Join(ctx, worker.Options{}, func(ctx context.Context, me worker.Member) error {
			return stand(ctx, fmt.Sprint("rank ", me.Rank))
		})
	default:
		err = appmaster.Run(ctx, appmaster.Options{}, func(ctx context.Context, m *appmaster.Master) error { return lead(ctx, m, role) })
	}
	if err != nil {
		log.Fatal(err)
	}
}

// lead runs a "pool", a "gang" or "both". Nothing has a try to spare.
func lead(ctx context.Context, m *appmaster.Master, role string) error {
	note("", "master", os.Getenv("NM_HOST"))
	if err := await(ctx, "go"); err != nil {
		return err
	}
	var all errgroup.Group
	if role != "gang" {
		all.Go(func() error { return sumSquares(ctx, m) })
	}
	if role != "pool" {
		all.Go(func() error {
			return m.RunGang(ctx, appmaster.GangOptions{Size: 3, Tries: 1, Launch: m.Self("member", dir)})
		})
	}
	return all.Wait()
}

func sumSquares(ctx context.Context, m *appmaster.Master) error {
	pool, err := appmaster.NewPool[int, int](ctx, m, appmaster.PoolOptions{MaxWorkers: 2, Tries: 1, Launch: m.Self("worker", dir)})
	for n := 0; n < tasks && err == nil; n++ {
		_, err = pool.Add(n)
	}
	if err != nil {
		return err
	}
	var sum, replayed int
	err = pool.Run(ctx, func(r appmaster.Result[int, int]) error {
		if sum += r.Output; r.Replayed {
			replayed++
		}
		return r.Err
	})
	note("", "sum", strconv.Itoa(sum))
	note("", "replayed", strconv.Itoa(replayed))
	return err
}

func square(ctx context.Context, n int) (int, error) {
	if n < tasks/2 {
		return n * n, nil
	}
	return n * n, stand(ctx, fmt.Sprint("task ", n))
}

// stand notes where some work runs, and waits until it may finish.
func stand(ctx context.Context, what string) error {
	note("running", what, os.Getenv("NM_HOST"))
	return await(ctx, "open")
}

func await(ctx context.Context, name string) error {
	for {
		if _, err := os.Stat(filepath.Join(dir, name)); err == nil {
			return nil
		}
		if err := pace.Sleep(ctx, 200*time.Millisecond); err != nil {
			return err
		}
	}
}

func note(folder, name, text string) {
	err := os.MkdirAll(filepath.Join(dir, folder), 0o755)
	if err == nil {
		err = os.WriteFile(filepath.Join(dir, folder, name), []byte(text), 0o644)
	}
	if err != nil {
		log.Fatal(err)
	}
}
