package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"log"
	"os"
	"os/signal"

	"github.com/yarnkit/yarnkit/applogs"
	"github.com/yarnkit/yarnkit/appsubmit"
	"github.com/yarnkit/yarnkit/client"
	"github.com/yarnkit/yarnkit/yarnconf"
	"github.com/yarnkit/yarnkit/yarntest"
)

func submit(ctx context.Context) error {
	if *size < 1 || flag.NArg() > 0 {
		return errors.New("usage: gang [-local] [-size N], with N at least 1")
	}
	ctx, stop := signal.NotifyContext(ctx, os.Interrupt)
	defer stop()
	if *local {
		// Each node has room for 8 containers, and the ApplicationMaster needs one.
		cluster, err := yarntest.New(yarntest.Options{Nodes: []yarntest.Node{{Count: *size/8 + 1}}})
		if err != nil {
			return err
		}
		defer cluster.Close()
		return run(ctx, cluster.Config(), *size, os.Stdout)
	}
	conf, err := yarnconf.Load()
	if err != nil {
		return fmt.Errorf("%w (-local needs no cluster)", err)
	}
	return run(ctx, conf, *size, os.Stdout)
}

// run runs this program on the cluster, and copies what the members printed to out.
func run(ctx context.Context, conf *yarnconf.Config, members int, out io.Writer) error {
	rm, err := client.New(conf, client.Options{})
	if err != nil {
		return err
	}
	defer rm.Close()
	app, err := appsubmit.Submit(ctx, rm, appsubmit.Spec{
		Name:   "gang",
		Master: appsubmit.Master{Executable: appsubmit.Self, Args: []string{"-master", fmt.Sprint("-size=", members)}},
	})
	if err != nil {
		return err
	}
	var waiting string
	_, err = app.Watch(ctx, func(s appsubmit.Status) {
		if s.Waiting != "" && s.Waiting != waiting {
			waiting = s.Waiting
			log.Println(waiting)
		}
	})
	if err != nil {
		return errors.Join(err, app.Kill(context.WithoutCancel(ctx), "its submitter gave up"))
	}

	logs, err := applogs.New(rm, applogs.Options{})
	if err != nil {
		return err
	}
	defer logs.Close()
	result, err := logs.Read(ctx, app.ID(), applogs.Query{Files: []string{"stdout"}}, func(c applogs.Chunk) error {
		_, err := out.Write(c.Data)
		return err
	})
	for _, gap := range result.Gaps {
		log.Println("missing output:", gap)
	}
	return err
}
