package worker_test

import (
	"context"
	"fmt"
	"log"
	"strings"

	"github.com/yarnkit/yarnkit/appmaster"
	"github.com/yarnkit/yarnkit/appsubmit"
	"github.com/yarnkit/yarnkit/client"
	"github.com/yarnkit/yarnkit/worker"
	"github.com/yarnkit/yarnkit/yarn"
	"github.com/yarnkit/yarnkit/yarntest"
)

// Both ends run in one process here, on a cluster in memory. In a real container, both kinds of
// Options stay empty.
func Example() {
	ctx := context.Background()
	shout := func(_ context.Context, word string) (string, error) { return strings.ToUpper(word), nil }

	var cluster *yarntest.Cluster
	cluster, err := yarntest.New(yarntest.Options{InMemory: true, Run: func(ctx context.Context, p *yarntest.Process) int {
		var err error
		if p.Master {
			err = appmaster.Run(ctx, appmaster.Options{Config: p.Config, Credentials: p.Credentials, Dial: p.Dial, Listen: cluster.Listen}, lead)
		} else {
			err = worker.Serve(ctx, worker.Options{Env: p.Env, Config: p.Config, Credentials: p.Credentials, Dial: p.Dial}, shout)
		}
		if err != nil {
			fmt.Fprintln(p.Stderr, err)
			return 1
		}
		return 0
	}})
	if err != nil {
		log.Panic(err)
	}
	defer cluster.Close()
	rm, err := client.New(cluster.Config(), client.Options{Dial: cluster.Dial})
	if err != nil {
		log.Panic(err)
	}
	defer rm.Close()
	app, err := appsubmit.Submit(ctx, rm, appsubmit.Spec{Master: appsubmit.Master{Args: []string{"./master"}}})
	if err != nil {
		log.Panic(err)
	}
	if _, err := app.Wait(ctx); err != nil {
		log.Panic(err)
	}
	// Output: hello -> HELLO
}

// lead is the ApplicationMaster's end.
func lead(ctx context.Context, m *appmaster.Master) error {
	pool, err := appmaster.NewPool[string, string](ctx, m, appmaster.PoolOptions{Launch: yarn.Launch{Args: []string{"./worker"}}})
	if err != nil {
		return err
	}
	if _, err := pool.Add("hello"); err != nil {
		return err
	}
	return pool.Run(ctx, func(r appmaster.Result[string, string]) error {
		fmt.Println(r.Input, "->", r.Output)
		return r.Err
	})
}
