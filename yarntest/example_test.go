package yarntest_test

import (
	"context"
	"fmt"
	"log"

	"github.com/yarnkit/yarnkit/auth"
	"github.com/yarnkit/yarnkit/client"
	"github.com/yarnkit/yarnkit/yarn"
	"github.com/yarnkit/yarnkit/yarntest"
)

// A program starts a cluster with New. A test calls Start, which also closes it.
func ExampleNew() {
	cluster, err := yarntest.New(yarntest.Options{
		InMemory: true,
		Nodes: []yarntest.Node{
			{Rack: "/east"},
			{Rack: "/west", Partition: "gpu", Resource: yarn.Resource{MemoryMB: 65536}.With(yarn.ResourceGPU, 4)},
		},
	})
	if err != nil {
		log.Fatal(err)
	}
	defer cluster.Close()

	rm, err := client.New(cluster.Config(), client.Options{Credentials: auth.New("ada"), Dial: cluster.Dial})
	if err != nil {
		fmt.Println(err)
		return
	}
	defer rm.Close()
	nodes, err := rm.Nodes(context.Background())
	if err != nil {
		fmt.Println(err)
		return
	}
	for _, node := range nodes {
		fmt.Println(node.ID, node.Rack, node.Capacity)
	}
	// Output:
	// node1:8041 /east <memory:8192, vCores:8>
	// node2:8041 /west <memory:65536, vCores:8, yarn.io/gpu: 4>
}
