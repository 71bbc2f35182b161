package main

import (
	"context"
	"errors"
	"log/slog"

	"github.com/spf13/cobra"

	"github.com/yarnkit/yarnkit/appsubmit"
	"github.com/yarnkit/yarnkit/client"
	runner "github.com/yarnkit/yarnkit/cmd/yarnkit/internal/run"
	"github.com/yarnkit/yarnkit/internal/batch"
	"github.com/yarnkit/yarnkit/yarn"
)

const failedUsage = "write the lines that failed or did not finish to this `file`, for another run"

func (c *cli) runCommand() *cobra.Command {
	var (
		plan   runner.Plan
		failed string
	)
	cmd := &cobra.Command{
		Use:   "run [flags] -- COMMAND [ARGUMENT...]",
		Short: "Run a command on the cluster, and print its output",
		Long: "Run a command on the cluster: as several copies, as a gang, or once for each line of a list.\n\n" +
			"No shell is involved. When the run has ended, each task's standard output is printed once and whole, in order.\n" +
			"What a task writes in the folder $YARNKIT_OUTPUT arrives in --output, under its line number or rank.\n" +
			"If a task is out of tries, the others go on, and the run exits with 3. Ctrl-C and --timeout kill the application.",
		Example: `  yarnkit run --local -n 2 -- sh -c 'echo "I am $RANK"'
  yarnkit run --each files.txt -n 50 --file convert.sh --output out -- ./convert.sh {}
  yarnkit run --gang -n 4 --gpus 1 --archive env.tar.gz#env --file train.py -- env/bin/python train.py`,
	}
	flags := cmd.Flags()
	flags.SetInterspersed(false) // The flags after the command are the command's.
	flags.IntVarP(&plan.Count, "count", "n", 0, "the `number` of copies (default 1), or with --each the most workers (default 10)")
	flags.BoolVar(&plan.Gang, "gang", false, "start all copies together, with the variables that PyTorch expects")
	flags.StringVar(&plan.Each, "each", "", "run a task for each line of this `file` (- is standard input), with the line in place of {}")
	flags.StringArrayVar(&plan.Files, "file", nil, "ship a file or folder, as `PATH[#NAME]`; may be repeated")
	flags.StringArrayVar(&plan.Archives, "archive", nil, "ship an archive and unpack it, as `PATH[#NAME]`; may be repeated")
	flags.BoolVar(&plan.FailFast, "fail-fast", false, "stop when the first task is out of tries")
	flags.StringVar(&failed, "failed", "", failedUsage)
	flags.AddGoFlagSet(plan.Flags())

	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		plan.Command, plan.Timeout = args, c.timeout
		err := plan.Check()
		switch {
		case flags.Changed("count") && plan.Count == 0:
			err = errors.New("-n must be at least 1")
		case flags.Changed("each") && plan.Each == "":
			err = errors.New("--each needs the name of a file")
		case failed != "" && plan.Each == "":
			err = errors.New("--failed needs --each")
		case c.json:
			err = errors.New("--json cannot go with run, which prints the command's own output")
		}
		if err != nil {
			return usageError(err)
		}
		submitter := batch.Submitter{Config: c.config, Collector: batch.Collector{Stdout: cmd.OutOrStdout(), Stderr: c.stderr, FailedFile: failed}}
		if c.debug {
			submitter.Level = slog.LevelDebug
		}
		return plan.Submit(cmd.Context(), submitter, cmd.InOrStdin())
	}
	return cmd
}

// collect prints the output of a run or a job that has ended. Verdict is how it ended.
func (c *cli) collect(ctx context.Context, collector batch.Collector, rm *client.Client, app *appsubmit.App, report yarn.ApplicationReport, verdict error) error {
	detached := batch.IsDetached(report)
	_, err := collector.Collect(ctx, rm, app, detached)
	switch {
	case !errors.Is(err, appsubmit.ErrNoResult):
		if err != nil {
			return err
		}
	case detached && verdict == nil:
		return &codedError{exitIncomplete, err}
	default: // It was printed before, or the application ended without any.
		c.note("%s", err)
	}
	return verdict
}
