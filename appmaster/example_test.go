package appmaster_test

import (
	"bufio"
	"context"
	"fmt"
	"log"
	"strings"

	"github.com/yarnkit/yarnkit/appmaster"
	"github.com/yarnkit/yarnkit/appsubmit"
	"github.com/yarnkit/yarnkit/client"
	"github.com/yarnkit/yarnkit/worker"
	"github.com/yarnkit/yarnkit/yarn"
	"github.com/yarnkit/yarnkit/yarnconf"
	"github.com/yarnkit/yarnkit/yarntest"
)

// inMemory runs a whole application, with functions for its containers. On a real cluster both
// kinds of Options stay empty.
func inMemory(job func(context.Context, *appmaster.Master) error, work func(context.Context, worker.Options) error) {
	var cluster *yarntest.Cluster
	cluster, err := yarntest.New(yarntest.Options{InMemory: true, Run: func(ctx context.Context, p *yarntest.Process) int {
		if !p.Master {
			return exitCode(p, work(ctx, worker.Options{
				Env: p.Env, Config: p.Config, Credentials: p.Credentials, Dial: p.Dial, Listen: cluster.Listen,
			}))
		}
		return exitCode(p, appmaster.Run(ctx, appmaster.Options{
			Config: p.Config, Credentials: p.Credentials, Dial: p.Dial, Listen: cluster.Listen,
			Container: &yarnconf.Container{Executable: "./job"},
		}, job))
	}})
	check(err)
	defer cluster.Close()
	rm, err := client.New(cluster.Config(), client.Options{Dial: cluster.Dial})
	check(err)
	defer rm.Close()
	app, err := appsubmit.Submit(context.Background(), rm, appsubmit.Spec{Master: appsubmit.Master{Args: []string{"./job"}}})
	check(err)
	_, err = app.Wait(context.Background())
	check(err)
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

// Each result leads to another task, as in a crawl.
func ExamplePool() {
	step := func(_ context.Context, n int) (int, error) {
		if n%2 == 0 {
			return n / 2, nil
		}
		return 3*n + 1, nil
	}
	job := func(ctx context.Context, m *appmaster.Master) error {
		pool, err := appmaster.NewPool[int, int](ctx, m, appmaster.PoolOptions{})
		if err != nil {
			return err
		}
		if _, err := pool.Add(5); err != nil {
			return err
		}
		return pool.Run(ctx, func(r appmaster.Result[int, int]) error {
			fmt.Println(r.Input, "->", r.Output)
			if r.Err != nil || r.Output == 1 {
				return r.Err
			}
			_, err := pool.Add(r.Output)
			return err
		})
	}
	inMemory(job, func(ctx context.Context, options worker.Options) error { return worker.Serve(ctx, options, step) })
	// Output:
	// 5 -> 16
	// 16 -> 8
	// 8 -> 4
	// 4 -> 2
	// 2 -> 1
}

// The input is read no faster than the pool works through it.
func ExamplePool_Feed() {
	length := func(_ context.Context, line string) (int, error) { return len(line), nil }
	job := func(ctx context.Context, m *appmaster.Master) error {
		pool, err := appmaster.NewPool[string, int](ctx, m, appmaster.PoolOptions{Backlog: 100})
		if err != nil {
			return err
		}
		lines := bufio.NewScanner(strings.NewReader(strings.Repeat("four\n", 1000)))
		err = pool.Feed(func(_ context.Context, add func(string) (appmaster.TaskID, error)) error {
			for lines.Scan() {
				if _, err := add(lines.Text()); err != nil {
					return err
				}
			}
			return lines.Err()
		})
		if err != nil {
			return err
		}
		total := 0
		err = pool.Run(ctx, func(r appmaster.Result[string, int]) error {
			total += r.Output
			return r.Err
		})
		fmt.Println(total, "letters")
		return err
	}
	inMemory(job, func(ctx context.Context, options worker.Options) error { return worker.Serve(ctx, options, length) })
	// Output: 4000 letters
}

func ExampleMaster_RunGang() {
	job := func(ctx context.Context, m *appmaster.Master) error {
		return m.RunGang(ctx, appmaster.GangOptions{Size: 3})
	}
	inMemory(job, func(ctx context.Context, options worker.Options) error {
		return worker.Join(ctx, options, func(_ context.Context, me worker.Member) error {
			fmt.Println("rank", me.Rank, "of", len(me.Peers))
			return nil
		})
	})
	// Unordered output:
	// rank 0 of 3
	// rank 1 of 3
	// rank 2 of 3
}

// The members are Python programs, which read RANK, WORLD_SIZE, MASTER_ADDR and MASTER_PORT.
func ExampleMaster_RunGang_training() {
	check(appmaster.Run(context.Background(), appmaster.Options{}, func(ctx context.Context, m *appmaster.Master) error {
		return m.RunGang(ctx, appmaster.GangOptions{
			Size:      8,
			Resource:  yarn.Resource{MemoryMB: 32 << 10, VCores: 8}.With(yarn.ResourceGPU, 1),
			Partition: "gpu",
			Launch:    yarn.Launch{Args: []string{"env/bin/python", "train.py"}},
		})
	}))
}
