package applogs_test

import (
	"context"
	"fmt"
	"log"

	"github.com/yarnkit/yarnkit/applogs"
	"github.com/yarnkit/yarnkit/client"
	"github.com/yarnkit/yarnkit/yarn"
	"github.com/yarnkit/yarnkit/yarntest"
)

func ExampleReader_Follow() {
	ctx := context.Background()
	cluster, err := yarntest.New(yarntest.Options{InMemory: true, Run: func(_ context.Context, p *yarntest.Process) int {
		fmt.Fprint(p.Stdout, "starting\ndone\n")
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
	app, err := rm.Submit(ctx, yarn.SubmissionContext{
		Master: yarn.Launch{Args: []string{"job"}}, MasterResource: yarn.Resource{MemoryMB: 1024, VCores: 1}, MaxAttempts: 1,
	})
	if err != nil {
		log.Panic(err)
	}

	logs, err := applogs.New(rm, applogs.Options{})
	if err != nil {
		log.Panic(err)
	}
	defer logs.Close()
	result, err := logs.Follow(ctx, app.ID, applogs.Query{Role: applogs.RoleMaster}, applogs.Lines(func(line applogs.Chunk) error {
		_, err := fmt.Printf("%s: %s", line.File, line.Data)
		return err
	}))
	if err != nil {
		log.Panic(err)
	}
	fmt.Println("complete:", result.Complete())
	// Output:
	// stdout: starting
	// stdout: done
	// complete: true
}
