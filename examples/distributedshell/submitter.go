package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/yarnkit/yarnkit/applogs"
	"github.com/yarnkit/yarnkit/appsubmit"
	"github.com/yarnkit/yarnkit/client"
	"github.com/yarnkit/yarnkit/examples/distributedshell/internal/console"
	"github.com/yarnkit/yarnkit/examples/distributedshell/internal/flags"
	"github.com/yarnkit/yarnkit/yarn"
	"github.com/yarnkit/yarnkit/yarnconf"
	"github.com/yarnkit/yarnkit/yarntest"
)

// submit runs the application and returns an error unless it succeeded.
func submit(ctx context.Context, o *flags.Options, screen *console.Console) (err error) {
	if o.Timeout > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeoutCause(ctx, o.Timeout, fmt.Errorf("the -timeout of %v has passed", o.Timeout))
		defer cancel()
	}

	conf, closeCluster, err := findCluster(o.Local)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, closeCluster()) }()
	credentials, err := o.Credentials(conf)
	if err != nil {
		return err
	}
	rm, err := client.New(conf, client.Options{Credentials: credentials, Logger: newLogger(screen, o.Job.LogLevel)})
	if err != nil {
		return err
	}
	defer rm.Close()

	if err := o.ResolveSizes(ctx, rm); err != nil {
		return err
	}
	if o.Spec.Master.Env, err = o.Job.Environment(); err != nil {
		return err
	}
	progress := screen.NewProgress(o.Job.Count)
	defer screen.EndProgress()
	o.Spec.OnUpload = progress.OnUpload

	// Submit stages this very program and the files, and has YARN start it as the ApplicationMaster.
	app, err := appsubmit.Submit(ctx, rm, o.Spec)
	if err != nil {
		return err
	}
	if o.Detach {
		screen.EndProgress()
		return screen.Output([]byte(app.ID().String() + "\n"))
	}
	return supervise(ctx, rm, app, screen, progress, o)
}

// findCluster never falls back from one kind of cluster to the other: a job
// that has lost its configuration must fail, not run on the wrong machine.
func findCluster(local bool) (conf *yarnconf.Config, closeCluster func() error, err error) {
	if local {
		cluster, err := yarntest.New(yarntest.Options{})
		if err != nil {
			return nil, nil, err
		}
		return cluster.Config(), cluster.Close, nil
	}
	conf, err = yarnconf.Load()
	if errors.Is(err, yarnconf.ErrNotFound) {
		err = fmt.Errorf("%w; or add -local to try this on an embedded cluster", err)
	}
	return conf, func() error { return nil }, err
}

// supervise shows the application's progress and output until it ends. If it
// has to stop sooner, it kills the application.
func supervise(ctx context.Context, rm *client.Client, app *appsubmit.App, screen *console.Console, progress *console.Progress, o *flags.Options) error {
	logs, err := applogs.New(rm, applogs.Options{})
	if err != nil {
		return abandon(ctx, app, screen, err)
	}
	defer logs.Close()

	var failed *appsubmit.FailedError
	group, groupCtx := errgroup.WithContext(ctx)
	startOutput := sync.OnceFunc(func() {
		group.Go(func() error { return screen.PrintOutput(groupCtx, logs, app.ID(), o.Follow) })
	})
	onStatus := func(s appsubmit.Status) {
		progress.OnStatus(s)
		// To ask for logs any sooner would only slow the node that is starting the ApplicationMaster.
		if state := s.Report.State; !o.NoOutput && (state == yarn.AppRunning || state.Ended()) {
			startOutput()
		}
	}
	group.Go(func() error {
		if _, err := app.Watch(groupCtx, onStatus); !errors.As(err, &failed) {
			return err
		}
		return nil // the output of a failed application is still wanted
	})
	err = group.Wait()
	screen.EndProgress()

	switch {
	case err != nil:
		return abandon(ctx, app, screen, context.Cause(groupCtx))
	case failed != nil:
		return console.WithStderr(ctx, logs, failed)
	}
	progress.Summarize(app.ID())
	return nil
}

func abandon(ctx context.Context, app *appsubmit.App, screen *console.Console, reason error) error {
	screen.Printf("killing %v", app.ID())
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), time.Minute)
	defer cancel()
	if err := app.Kill(ctx, reason.Error()); err != nil {
		return fmt.Errorf("%w; %v may still be running: %w", reason, app.ID(), err)
	}
	return fmt.Errorf("%v was killed: %w", app.ID(), reason)
}

func newLogger(w io.Writer, level slog.Level) *slog.Logger {
	return slog.New(slog.NewTextHandler(w, &slog.HandlerOptions{Level: level}))
}
