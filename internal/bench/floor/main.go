// Floor is the least that an application can cost. It reads no logs, and without -stage it stages nothing,
// as the benchmark's nodes share the disk that holds this program. What is left is Hadoop's own time.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"

	"github.com/yarnkit/yarnkit/amrmclient"
	"github.com/yarnkit/yarnkit/appsubmit"
	"github.com/yarnkit/yarnkit/client"
	"github.com/yarnkit/yarnkit/nmclient"
	"github.com/yarnkit/yarnkit/yarn"
	"github.com/yarnkit/yarnkit/yarnconf"
)

var (
	containers = flag.Int("containers", 1, "the number of containers")
	times      = flag.Int("times", 1, `how often each runs the process "true"`)
	stage      = flag.Bool("stage", false, "upload this program, and have the node fetch it")
	isMaster   = flag.Bool("master", false, "be the ApplicationMaster")
)

func main() {
	flag.Parse()
	conf, err := yarnconf.Load()
	if err != nil {
		log.Fatal(err)
	}
	role := submit
	if *isMaster {
		role = runMaster
	}
	if err := role(context.Background(), conf); err != nil {
		log.Fatal(err)
	}
}

func submit(ctx context.Context, conf *yarnconf.Config) error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	rm, err := client.New(conf, client.Options{})
	if err != nil {
		return err
	}
	defer rm.Close()
	args := append([]string{"-master"}, os.Args[1:]...)
	spec := appsubmit.Spec{Name: "floor", Master: appsubmit.Master{Executable: appsubmit.Self, Stripped: true, Args: args}}
	if !*stage {
		spec.StagingDir = "none"
		spec.Master = appsubmit.Master{
			Args: append([]string{self}, args...),
			Env:  map[string]string{"HADOOP_CONF_DIR": os.Getenv("HADOOP_CONF_DIR")},
		}
	}
	app, err := appsubmit.Submit(ctx, rm, spec)
	if err != nil {
		return err
	}
	_, err = app.Wait(ctx)
	return err
}

func runMaster(ctx context.Context, conf *yarnconf.Config) (err error) {
	ctx, abort := context.WithCancelCause(ctx)
	defer abort(nil)
	launch := yarn.Launch{Args: []string{"true"}}
	if *times > 1 {
		launch = yarn.Launch{Script: fmt.Sprintf("seq %d | xargs -n 1 true", *times)}
	}
	var (
		rm   *amrmclient.Client
		nm   *nmclient.Client
		left = *containers
	)
	rm, err = amrmclient.New(conf, amrmclient.HandlerFuncs{
		Allocated: func(_ context.Context, allocations []amrmclient.Allocation) {
			for _, a := range allocations {
				if err := nm.StartAsync(a.Container, launch); err != nil {
					abort(err)
				}
			}
		},
		Completed: func(ctx context.Context, completions []amrmclient.Completion) {
			for _, c := range completions {
				if !c.Status.Succeeded() {
					abort(errors.New(c.Status.Summary()))
					return
				}
			}
			if left -= len(completions); left == 0 {
				if err := rm.Unregister(ctx, amrmclient.Result{Status: yarn.FinalSucceeded}); err != nil {
					abort(err)
				}
			}
		},
	}, amrmclient.Options{})
	if err != nil {
		return err
	}
	defer rm.Close()
	if nm, err = nmclient.New(rm, nil, nmclient.Options{}); err != nil {
		return err
	}
	defer nm.Close()
	if _, err := rm.Register(ctx, amrmclient.RegisterOptions{}); err != nil {
		return err
	}
	if _, err := rm.Request(amrmclient.RequestSpec{Count: left, Resource: yarn.Resource{MemoryMB: 1024}}); err != nil {
		return err
	}
	return rm.Run(ctx)
}
