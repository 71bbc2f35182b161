package protocol_test

import (
	"context"
	"fmt"
	"log"

	"github.com/yarnkit/yarnkit/client"
	"github.com/yarnkit/yarnkit/protocol"
	"github.com/yarnkit/yarnkit/yarntest"
)

// A client's Raw method leads to the stub, on the client's own connection.
func Example() {
	cluster, err := yarntest.New(yarntest.Options{InMemory: true})
	if err != nil {
		log.Fatal(err)
	}
	defer cluster.Close()
	rm, err := client.New(cluster.Config(), client.Options{Dial: cluster.Dial})
	if err != nil {
		fmt.Println(err)
		return
	}
	defer rm.Close()

	reply, err := rm.Raw().GetNewApplication(context.Background(), &protocol.GetNewApplicationRequest{})
	if err != nil {
		fmt.Println(err)
		return
	}
	fmt.Println(reply.GetApplicationId().Value().Seq, reply.GetMaximumCapability().Value())
	// Output: 1 <memory:8192, vCores:8>
}
