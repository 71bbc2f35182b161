package client_test

import (
	"context"
	"fmt"
	"log"

	"github.com/yarnkit/yarnkit/client"
	"github.com/yarnkit/yarnkit/yarn"
	"github.com/yarnkit/yarnkit/yarntest"
)

// exampleCluster stands in for a real cluster, whose configuration yarnconf.Load would find.
func exampleCluster() (rm *client.Client, stop func()) {
	cluster, err := yarntest.New(yarntest.Options{
		InMemory: true,
		Nodes:    []yarntest.Node{{}, {Partition: "gpu", Resource: yarn.Resource{}.With(yarn.ResourceGPU, 4)}},
	})
	if err != nil {
		log.Fatal(err)
	}
	rm, err = client.New(cluster.Config(), client.Options{Dial: cluster.Dial})
	if err != nil {
		log.Fatal(err)
	}
	return rm, func() {
		rm.Close()
		cluster.Close()
	}
}

func Example() {
	rm, stop := exampleCluster()
	defer stop()
	ctx := context.Background()

	submitted, err := rm.Submit(ctx, yarn.SubmissionContext{Name: "nightly", Unmanaged: true})
	if err != nil {
		fmt.Println(err)
		return
	}
	if err := rm.Kill(ctx, submitted.ID, "not tonight"); err != nil {
		fmt.Println(err)
		return
	}
	reports, err := rm.Applications(ctx, client.Filter{Scope: client.ScopeOwn})
	if err != nil {
		fmt.Println(err)
		return
	}
	for _, report := range reports {
		fmt.Println(report.Name, report.State, report.Succeeded())
	}
	// Output: nightly KILLED false
}

func ExampleClient_Nodes() {
	rm, stop := exampleCluster()
	defer stop()

	nodes, err := rm.Nodes(context.Background(), yarn.NodeRunning)
	if err != nil {
		fmt.Println(err)
		return
	}
	for _, node := range nodes {
		fmt.Println(node.ID.Host, node.Partition, node.Capacity)
	}
	// Output:
	// node1 <DEFAULT_PARTITION> <memory:8192, vCores:8>
	// node2 gpu <memory:8192, vCores:8, yarn.io/gpu: 4>
}

func ExampleClient_CheckPartition() {
	rm, stop := exampleCluster()
	defer stop()

	fmt.Println(rm.CheckPartition(context.Background(), "default", "gpus"))
	// Output: partition "gpus" does not exist (did you mean "gpu"?); queue "default" may use the default partition and gpu
}

func ExampleClient_ResourceTypes() {
	rm, stop := exampleCluster()
	defer stop()

	types, err := rm.ResourceTypes(context.Background())
	if err != nil {
		fmt.Println(err)
		return
	}
	fmt.Println(yarn.ParseResource("memory-mb=2Gi,vcores=2,yarn.io/gpu=1", types))
	// Output: <memory:2048, vCores:2, yarn.io/gpu: 1> <nil>
}
