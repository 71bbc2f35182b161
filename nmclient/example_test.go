package nmclient_test

import (
	"context"
	"fmt"
	"log"

	"github.com/yarnkit/yarnkit/amrmclient"
	"github.com/yarnkit/yarnkit/appsubmit"
	"github.com/yarnkit/yarnkit/client"
	"github.com/yarnkit/yarnkit/nmclient"
	"github.com/yarnkit/yarnkit/yarn"
	"github.com/yarnkit/yarnkit/yarntest"
)

// Each callback makes the next async call: start, status, stop.
func ExampleHandler() {
	ctx := context.Background()
	cluster := must(yarntest.New(yarntest.Options{}))
	defer cluster.Close()
	submitter := must(client.New(cluster.Config(), client.Options{}))
	defer submitter.Close()
	app := must(appsubmit.Submit(ctx, submitter, appsubmit.Spec{Name: "example", Unmanaged: true}))

	var nm *nmclient.Client
	rm := must(amrmclient.New(cluster.Config(), amrmclient.HandlerFuncs{
		Allocated: func(_ context.Context, allocations []amrmclient.Allocation) {
			check(nm.StartAsync(allocations[0].Container, yarn.Launch{Script: "sleep 600"}))
		},
	}, amrmclient.Options{Credentials: must(app.MasterCredentials(ctx))}))
	defer rm.Close()

	nm = must(nmclient.New(rm, nmclient.HandlerFuncs{
		Started: func(_ context.Context, s nmclient.Started) { nm.StatusAsync(s.Container) },
		Status: func(_ context.Context, s nmclient.Status) {
			fmt.Println(s.Status.State)
			nm.StopAsync(s.Container)
		},
		Stopped: func(ctx context.Context, _ nmclient.Stopped) {
			check(rm.Unregister(ctx, amrmclient.Result{Status: yarn.FinalSucceeded}))
		},
		Error: func(_ context.Context, err *nmclient.Error) { check(err) },
	}, nmclient.Options{}))
	defer nm.Close()

	must(rm.Register(ctx, amrmclient.RegisterOptions{}))
	must(rm.Request(amrmclient.RequestSpec{}))
	check(rm.Run(ctx))
	// Output: RUNNING
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
