package main

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"github.com/yarnkit/yarnkit/appsubmit"
	"github.com/yarnkit/yarnkit/client"
	"github.com/yarnkit/yarnkit/internal/batch"
	"github.com/yarnkit/yarnkit/yarn"
)

func (c *cli) waitCommand() *cobra.Command {
	var collector batch.Collector
	cmd := &cobra.Command{
		Use:   "wait APP",
		Short: "Wait for an application to end, and collect its output",
		Long: "Wait for an application to end, and exit with 0 if it succeeded, 3 if it failed and 4 if it was killed.\n" +
			"Changes of state, and the reason for any waiting, go to standard error. Interrupting leaves the application running.\n\n" +
			"For an application of 'yarnkit run' or of package job, it prints the output, which a detached one gives only once.",
		Example: `  yarnkit wait application_1700000000000_0042 && echo done
  yarnkit wait --timeout 1h --output results nightly`,
	}
	cmd.Flags().StringVar(&collector.OutputDir, "output", "", "bring output files to this local `folder`")
	cmd.Flags().StringVar(&collector.FailedFile, "failed", "", failedUsage)
	cmd.PreRunE = func(*cobra.Command, []string) error {
		if c.json && collector != (batch.Collector{}) {
			return usageError(errors.New("--json prints only the report, and cannot go with --output or --failed"))
		}
		return nil
	}
	return c.forApp(cmd, func(ctx context.Context, rm *client.Client, id yarn.ApplicationID) error {
		app, err := appsubmit.Attach(ctx, rm, id)
		if err != nil {
			return err
		}
		if err := collector.Check(); err != nil {
			return err
		}
		var last appsubmit.Status
		report, err := app.Watch(ctx, func(status appsubmit.Status) {
			if state := status.Report.State; state != last.Report.State && !state.Ended() {
				c.note("%s is %s", id, state)
			}
			if status.Waiting != "" && status.Waiting != last.Waiting {
				c.note("%s", status.Waiting)
			}
			last = status
		})
		switch {
		case !report.State.Ended():
			return err
		case c.json:
			return errors.Join(err, c.out.json(report))
		case batch.IsBatch(report):
			collector.Stdout, collector.Stderr = cmd.OutOrStdout(), c.stderr
			return c.collect(ctx, collector, rm, app, report, err)
		case collector.OutputDir != "":
			err = errors.Join(err, app.CopyOutput(ctx, collector.OutputDir))
		}
		return errors.Join(err, c.out.line(outcome(report)))
	})
}

func (c *cli) killCommand() *cobra.Command {
	var reason string
	cmd := &cobra.Command{
		Use:   "kill APP",
		Short: "Kill an application",
		Long: "Kill an application, remove its staging folder, and print the state that it ended in.\n" +
			"One that has ended already is left as it is.",
		Example: `  yarnkit kill application_1700000000000_0042 --reason "wrong input"`,
	}
	cmd.Flags().StringVar(&reason, "reason", "", "add this `text` to the application's diagnostics")
	return c.forApp(cmd, func(ctx context.Context, rm *client.Client, id yarn.ApplicationID) error {
		app, err := appsubmit.Attach(ctx, rm, id)
		if err != nil {
			return err
		}
		if err := app.Kill(ctx, reason); err != nil {
			return err
		}
		report, err := rm.FindApplication(ctx, id)
		if report.State == yarn.AppKilled && batch.IsBatch(report) {
			_ = app.RemoveResult(ctx) // What its workers have stored would expire anyway.
		}
		switch {
		case err != nil:
			return err
		case c.json:
			return c.out.json(report)
		}
		return c.out.line(outcome(report))
	})
}

func (c *cli) whyCommand() *cobra.Command {
	return c.forApp(&cobra.Command{
		Use:   "why APP",
		Short: "Say why an application waits",
		Long:  "Say why an application waits for its ApplicationMaster or for further containers.",
		Example: `  yarnkit why application_1700000000000_0042
  yarnkit why application_1700000000000_0042 --json | jq -r .Cause`,
	}, func(ctx context.Context, rm *client.Client, id yarn.ApplicationID) error {
		explanation, err := rm.Explain(ctx, id)
		switch {
		case err != nil:
			return err
		case c.json:
			return c.out.json(explanation)
		}
		return c.out.line(explanation.Sentence)
	})
}
