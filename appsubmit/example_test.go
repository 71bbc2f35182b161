package appsubmit_test

import (
	"context"
	"fmt"
	"log"

	"github.com/yarnkit/yarnkit/amrmclient"
	"github.com/yarnkit/yarnkit/appsubmit"
	"github.com/yarnkit/yarnkit/client"
	"github.com/yarnkit/yarnkit/yarn"
	"github.com/yarnkit/yarnkit/yarntest"
)

// connect stands for yarnconf.Load and client.New on a real cluster.
func connect() (rm *client.Client, stop func()) {
	cluster, err := yarntest.New(yarntest.Options{})
	if err != nil {
		log.Fatal(err)
	}
	if rm, err = client.New(cluster.Config(), client.Options{}); err != nil {
		log.Fatal(err)
	}
	return rm, func() {
		rm.Close()
		cluster.Close()
	}
}

func ExampleSubmit() {
	ctx := context.Background()
	rm, stop := connect()
	defer stop()

	app, err := appsubmit.Submit(ctx, rm, appsubmit.Spec{
		Name:   "nightly",
		Master: appsubmit.Master{Executable: appsubmit.Self},
		Files:  []appsubmit.File{{Name: "job.json", Content: []byte(`{"day": 7}`)}},
	})
	if err != nil {
		panic(err)
	}
	report, err := app.Wait(ctx)
	fmt.Println(report.Name, report.FinalStatus, err)
	// Output: nightly SUCCEEDED <nil>
}

// A scheduler that retries a submission gets the application that it started before.
func ExampleSubmit_key() {
	ctx := context.Background()
	rm, stop := connect()
	defer stop()

	spec := appsubmit.Spec{Key: "nightly/day-7", Master: appsubmit.Master{Args: []string{"sleep", "600"}}}
	first, err := appsubmit.Submit(ctx, rm, spec)
	if err != nil {
		panic(err)
	}
	retry, err := appsubmit.Submit(ctx, rm, spec)
	if err != nil {
		panic(err)
	}
	fmt.Println(retry.Existing(), retry.ID() == first.ID())
	fmt.Println(retry.Kill(ctx, "no longer needed"))
	// Output:
	// true true
	// <nil>
}

func ExampleApp_Watch() {
	ctx := context.Background()
	rm, stop := connect()
	defer stop()
	app, err := appsubmit.Submit(ctx, rm, appsubmit.Spec{Master: appsubmit.Master{Executable: appsubmit.Self}})
	if err != nil {
		panic(err)
	}

	report, err := app.Watch(ctx, func(s appsubmit.Status) {
		log.Printf("%v, %.0f%% done. %s", s.Report.State, 100*s.Report.Progress, s.Waiting)
	})
	fmt.Println(report.State, err)
	// Output: FINISHED <nil>
}

// An unmanaged ApplicationMaster runs in the submitter's process, where a debugger can reach it.
func ExampleApp_MasterCredentials() {
	ctx := context.Background()
	rm, stop := connect()
	defer stop()

	app, err := appsubmit.Submit(ctx, rm, appsubmit.Spec{Unmanaged: true})
	if err != nil {
		panic(err)
	}
	credentials, err := app.MasterCredentials(ctx)
	if err != nil {
		panic(err)
	}
	master, err := amrmclient.New(rm.Config(), amrmclient.HandlerFuncs{}, amrmclient.Options{Credentials: credentials})
	if err != nil {
		panic(err)
	}
	defer master.Close()

	if _, err := master.Register(ctx, amrmclient.RegisterOptions{}); err != nil {
		panic(err)
	}
	if err := master.Unregister(ctx, amrmclient.Result{Status: yarn.FinalSucceeded}); err != nil {
		panic(err)
	}
	report, err := app.Wait(ctx)
	fmt.Println(report.FinalStatus, err)
	// Output: SUCCEEDED <nil>
}
