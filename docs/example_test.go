package docs

import (
	"context"
	"fmt"
	"log"

	"github.com/yarnkit/yarnkit/amrmclient"
	"github.com/yarnkit/yarnkit/appsubmit"
	"github.com/yarnkit/yarnkit/auth"
	"github.com/yarnkit/yarnkit/client"
	"github.com/yarnkit/yarnkit/yarn"
	"github.com/yarnkit/yarnkit/yarnconf"
)

// The reference pages quote this file. Examples without an output are only
// compiled: what they do takes real Hadoop, and internal/test/real tests it there.

var (
	ctx  context.Context
	conf *yarnconf.Config
	rm   *client.Client
	am   *amrmclient.Client
)

func Example_resource() {
	size := yarn.Resource{MemoryMB: 4096, VCores: 2}.With(yarn.ResourceGPU, 1)
	fmt.Println(size.Get(yarn.ResourceGPU), size)
	// Output: 1 <memory:4096, vCores:2, yarn.io/gpu: 1>
}

func Example_units() {
	types := yarn.ResourceTypes{"scratch": "Mi"}
	// On this cluster, types has scratch in Mi.
	fmt.Println(yarn.ParseResource("memory-mb=2Gi,vcores=2,scratch=1G", types))
	// Output: <memory:2048, vCores:2, scratch: 954> <nil>
}

func Example_profile() {
	req, err := am.Request(amrmclient.RequestSpec{Profile: "big", Resource: yarn.Resource{VCores: 3}})
	fmt.Println(req, err)
}

func Example_partitions() {
	app, err := appsubmit.Submit(ctx, rm, appsubmit.Spec{
		Queue:     "lab",
		Partition: "gpu", // for the ApplicationMaster, and every request that names none
		Master:    appsubmit.Master{Executable: appsubmit.Self, Partition: "stable"},
	})
	trainers := amrmclient.RequestSpec{Count: 4}                       // on gpu
	loader := amrmclient.RequestSpec{Partition: yarn.DefaultPartition} // on an unlabelled node
	fmt.Println(app, err, trainers, loader)
}

func Example_hostsAndRacks() {
	preferred := amrmclient.RequestSpec{Count: 3, Hosts: []string{"node7", "node8"}}
	strict := amrmclient.RequestSpec{Count: 3, Racks: []string{"/west"}, StrictLocality: true}
	err := am.Blacklist("node7", "/west")
	fmt.Println(preferred, strict, err)
}

func Example_constraints() {
	req, err := am.Request(amrmclient.RequestSpec{
		Count: 3,
		Tags:  []string{"zk"},
		Constraint: yarn.AllOf{
			yarn.AntiAffinity{Tags: []string{"zk"}},
			yarn.Affinity{Scope: yarn.ScopeRack, Tags: []string{"db"}},
		},
	})
	fmt.Println(req, err)
}

func Example_proxyUser() {
	gateway, err := auth.FromKeytab("gateway/_HOST", "/etc/security/gateway.keytab")
	if err != nil {
		log.Fatal(err)
	}
	rm, err := client.New(conf, client.Options{Credentials: gateway.Proxy("alice")})
	fmt.Println(rm, err)
}

func Example_keytab() {
	var spec appsubmit.Spec
	spec.Keytab = appsubmit.Keytab{Principal: "etl", Path: "etl.keytab"}
	fmt.Println(appsubmit.Submit(ctx, rm, spec))
}
