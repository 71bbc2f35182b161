package yarn_test

import (
	"fmt"
	"log"

	"github.com/yarnkit/yarnkit/yarn"
)

func ExampleResource() {
	worker := yarn.Resource{MemoryMB: 4096, VCores: 2}.With(yarn.ResourceGPU, 1)
	node := yarn.Resource{MemoryMB: 65536, VCores: 16}.With(yarn.ResourceGPU, 4)

	three := worker.Mul(3, yarn.RoundUp)
	fmt.Println(three, three.FitsIn(node), three.DominantShare(node))
	// Output: <memory:12288, vCores:6, yarn.io/gpu: 3> true 0.75
}

func ExampleResource_Override() {
	profile := yarn.Resource{MemoryMB: 4096, VCores: 2}.With(yarn.ResourceGPU, 1)

	fmt.Println(profile.Override(yarn.Resource{VCores: 8}.With("scratch", 10)))
	// Output: <memory:4096, vCores:8, scratch: 10, yarn.io/gpu: 1>
}

func ExampleParseResource() {
	types := yarn.ResourceTypes{yarn.ResourceGPU: "", "scratch": "Mi"} // from client.Client.ResourceTypes

	fmt.Println(yarn.ParseResource("memory-mb=2Gi,vcores=2,scratch=4Gi", types))
	_, err := yarn.ParseResource("gpu=1", types)
	fmt.Println(err)
	// Output:
	// <memory:2048, vCores:2, scratch: 4096> <nil>
	// resource "gpu=1": unknown resource type "gpu" (did you mean "yarn.io/gpu"?): the cluster has scratch, yarn.io/gpu
}

func ExampleParseContainerID() {
	id, err := yarn.ParseContainerID("container_e01_1700000000000_0042_02_000007")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(id.Attempt.App, "attempt", id.Attempt.Seq)
	// Output: application_1700000000000_0042 attempt 2
}
