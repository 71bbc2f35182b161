package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"path/filepath"

	"github.com/yarnkit/yarnkit/applogs"
	"github.com/yarnkit/yarnkit/appsubmit"
	"github.com/yarnkit/yarnkit/client"
	"github.com/yarnkit/yarnkit/hadoopfs"
	"github.com/yarnkit/yarnkit/yarn"
	"github.com/yarnkit/yarnkit/yarnconf"
	"github.com/yarnkit/yarnkit/yarntest"
)

func submit(ctx context.Context, inputs []string) error {
	if len(inputs) == 0 {
		return errors.New("nothing to count; usage: wordcount [-local] file-or-folder")
	}
	ctx, stop := signal.NotifyContext(ctx, os.Interrupt)
	defer stop()
	if *local {
		cluster, err := yarntest.New(yarntest.Options{})
		if err != nil {
			return err
		}
		defer cluster.Close()
		return run(ctx, cluster.Config(), inputs, os.Stdout)
	}
	conf, err := yarnconf.Load()
	if err != nil {
		return fmt.Errorf("%w (-local needs no cluster)", err)
	}
	return run(ctx, conf, inputs, os.Stdout)
}

// run runs this program on the cluster, and copies the counts to out.
func run(ctx context.Context, conf *yarnconf.Config, inputs []string, out io.Writer) error {
	var files, fileSystems []string
	for _, arg := range inputs {
		found, err := findFiles(ctx, conf, arg)
		if err != nil {
			return err
		}
		if files = append(files, found...); hadoopfs.IsURL(arg) {
			fileSystems = append(fileSystems, arg)
		}
	}
	scratch, err := os.MkdirTemp("", "wordcount")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	archive := filepath.Join(scratch, inputArchive)
	if err := writeArchive(archive, files); err != nil {
		return err
	}

	rm, err := client.New(conf, client.Options{})
	if err != nil {
		return err
	}
	defer rm.Close()
	app, err := appsubmit.Submit(ctx, rm, appsubmit.Spec{
		Name:           "wordcount",
		Master:         appsubmit.Master{Executable: appsubmit.Self, Args: []string{"-master"}},
		Files:          []appsubmit.File{{Path: archive}},
		TokensFor:      fileSystems,
		KeepContainers: true, // The workers outlive an ApplicationMaster that dies.
	})
	if err != nil {
		return err
	}
	report, err := app.Wait(ctx)
	if err != nil {
		return errors.Join(err, app.Kill(context.WithoutCancel(ctx), "its submitter gave up"))
	}
	return printCounts(ctx, rm, report.Attempt, out)
}

// printCounts copies what the last attempt printed. An earlier one may have printed a part.
func printCounts(ctx context.Context, rm *client.Client, last yarn.AttemptID, out io.Writer) error {
	attempt, err := rm.Attempt(ctx, last)
	if err != nil {
		return err
	}
	logs, err := applogs.New(rm, applogs.Options{})
	if err != nil {
		return err
	}
	defer logs.Close()
	query := applogs.Query{Containers: []yarn.ContainerID{attempt.Master}, Files: []string{"stdout"}}
	result, err := logs.Read(ctx, last.App, query, func(c applogs.Chunk) error {
		_, err := out.Write(c.Data)
		return err
	})
	if err == nil && !result.Complete() {
		err = fmt.Errorf("the counts are incomplete: %v", result.Gaps)
	}
	return err
}
