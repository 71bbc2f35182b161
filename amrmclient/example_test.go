package amrmclient_test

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

// An unmanaged ApplicationMaster runs in the submitter's own process. This one runs a command in
// one container. A managed one is the same from amrmclient.New on, and needs no options.
func Example() {
	ctx := context.Background()
	cluster := must(yarntest.New(yarntest.Options{}))
	defer cluster.Close()
	submitter := must(client.New(cluster.Config(), client.Options{}))
	defer submitter.Close()
	app := must(appsubmit.Submit(ctx, submitter, appsubmit.Spec{Name: "example", Unmanaged: true}))

	var rm *amrmclient.Client
	var nm *nmclient.Client
	handler := amrmclient.HandlerFuncs{
		Allocated: func(_ context.Context, allocations []amrmclient.Allocation) {
			check(nm.StartAsync(allocations[0].Container, yarn.Launch{Args: []string{"echo", "hello"}}))
		},
		Completed: func(ctx context.Context, completions []amrmclient.Completion) {
			fmt.Println(completions[0].Value, completions[0].Status.Summary())
			check(rm.Unregister(ctx, amrmclient.Result{Status: yarn.FinalSucceeded}))
		},
	}
	rm = must(amrmclient.New(cluster.Config(), handler, amrmclient.Options{Credentials: must(app.MasterCredentials(ctx))}))
	defer rm.Close()
	nm = must(nmclient.New(rm, nil, nmclient.Options{}))
	defer nm.Close()

	must(rm.Register(ctx, amrmclient.RegisterOptions{}))
	must(rm.Request(amrmclient.RequestSpec{Value: "the greeting"}))
	check(rm.Run(ctx))
	// Output: the greeting succeeded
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
