package main

import (
	"context"
	"io"
	"log"

	"github.com/yarnkit/yarnkit/applogs"
	"github.com/yarnkit/yarnkit/appsubmit"
	"github.com/yarnkit/yarnkit/client"
	"github.com/yarnkit/yarnkit/yarn"
	"github.com/yarnkit/yarnkit/yarnconf"
)

// submit runs this program on the cluster, and copies what it printed there to out.
func submit(ctx context.Context, conf *yarnconf.Config, out io.Writer) error {
	rm, err := client.New(conf, client.Options{})
	if err != nil {
		return err
	}
	defer rm.Close()

	app, err := appsubmit.Submit(ctx, rm, appsubmit.Spec{
		Name:   "hello",
		Master: appsubmit.Master{Executable: appsubmit.Self, Args: []string{"master"}},
	})
	if err != nil {
		return err
	}
	if _, err := app.Wait(ctx); err != nil {
		return err
	}
	return printOutput(ctx, rm, app.ID(), out)
}

func printOutput(ctx context.Context, rm *client.Client, id yarn.ApplicationID, out io.Writer) error {
	logs, err := applogs.New(rm, applogs.Options{})
	if err != nil {
		return err
	}
	defer logs.Close()

	result, err := logs.Read(ctx, id, applogs.Query{Files: []string{"stdout"}}, func(c applogs.Chunk) error {
		_, err := out.Write(c.Data)
		return err
	})
	for _, gap := range result.Gaps {
		log.Println("missing output:", gap)
	}
	return err
}
