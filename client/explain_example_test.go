package client_test

import (
	"context"
	"fmt"
	"log"

	"github.com/yarnkit/yarnkit/client"
	"github.com/yarnkit/yarnkit/yarn"
	"github.com/yarnkit/yarnkit/yarntest"
)

func ExampleClient_Explain() {
	ctx := context.Background()
	cluster, err := yarntest.New(yarntest.Options{InMemory: true, Partitions: []yarntest.Partition{{Name: "gpu"}}})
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
		Partition: "gpu", Master: yarn.Launch{Args: []string{"train"}}, MasterResource: yarn.Resource{MemoryMB: 1024, VCores: 1},
	})
	if err != nil {
		log.Panic(err)
	}

	why, err := rm.Explain(ctx, app.ID)
	if err != nil {
		log.Panic(err)
	}
	fmt.Println(why.Cause)
	fmt.Println(why)
	// Output:
	// empty-partition
	// The ApplicationMaster (1024 MB, 1 vcore) waits because partition gpu has none of the cluster's 2 running nodes.
}
