package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/yarnkit/yarnkit/client"
	"github.com/yarnkit/yarnkit/yarn"
)

var unendedStates = []yarn.AppState{yarn.AppNew, yarn.AppNewSaving, yarn.AppSubmitted, yarn.AppAccepted, yarn.AppRunning}

func (c *cli) appsCommand() *cobra.Command {
	var (
		filter client.Filter
		states []string
		all    bool
	)
	cmd := &cobra.Command{
		Use:   "apps",
		Short: "List applications",
		Long:  "List the applications that have not ended, oldest first.",
		Example: `  yarnkit apps
  yarnkit apps --all --user alice
  yarnkit apps --state failed,killed --json | jq -r '.[].ID'`,
	}
	cmd.Flags().BoolVarP(&all, "all", "a", false, "include those that have ended")
	cmd.Flags().StringSliceVar(&states, "state", nil, "only those in these `states`")
	cmd.Flags().StringSliceVar(&filter.Users, "user", nil, "only those of these `users`")
	cmd.Flags().StringSliceVar(&filter.Queues, "queue", nil, "only those in these `queues`")
	cmd.Flags().StringSliceVar(&filter.Tags, "tag", nil, "only those with one of these `tags`")
	cmd.Flags().StringSliceVar(&filter.Types, "type", nil, "only those of these `types`")
	cmd.MarkFlagsMutuallyExclusive("all", "state")
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc("state", cobra.FixedCompletions(
		[]cobra.Completion{"accepted", "running", "finished", "failed", "killed"}, cobra.ShellCompDirectiveNoFileComp)))

	return c.forCluster(cmd, func(ctx context.Context, rm *client.Client) error {
		for _, name := range states {
			state, err := yarn.ParseAppState(name)
			if err != nil {
				return usageError(err)
			}
			filter.States = append(filter.States, state)
		}
		if !all && len(states) == 0 {
			filter.States = unendedStates
		}
		apps, err := rm.Applications(ctx, filter)
		if err != nil {
			return err
		}
		slices.SortFunc(apps, func(a, b yarn.ApplicationReport) int { return a.ID.Compare(b.ID) })
		if c.json {
			return c.out.json(orEmpty(apps))
		}
		rows := [][]any{{"APPLICATION", coloured{plain, "STATE"}, "USER", "QUEUE", "CONTAINERS", "TIME", "NAME"}}
		for _, app := range apps {
			rows = append(rows, []any{app.ID, colouredOutcome(app), app.User, app.Queue, app.Usage.Containers, elapsed(app), app.Name})
		}
		return c.out.table(rows)
	})
}

func (c *cli) statusCommand() *cobra.Command {
	return c.forApp(&cobra.Command{
		Use:   "status APP",
		Short: "Show an application's report",
		Long: "Show an application's report. The exit code is 0 whatever its state; to get the outcome as an exit code, use wait.\n" +
			"An application that the ResourceManager has forgotten is looked up in the Timeline Server.",
		Example: `  yarnkit status application_1700000000000_0042
  yarnkit status application_1700000000000_0042 --json | jq -r .State`,
	}, func(ctx context.Context, rm *client.Client, id yarn.ApplicationID) error {
		// An application that was lost has a last report as well as an error.
		app, err := rm.FindApplication(ctx, id)
		switch {
		case app.State == 0:
			return err
		case c.json:
			return errors.Join(err, c.out.json(app))
		}
		return errors.Join(err, c.printReport(app))
	})
}

func (c *cli) printReport(app yarn.ApplicationReport) error {
	var holds string
	if app.Usage.Containers > 0 {
		holds = fmt.Sprintf("%d, with %s", app.Usage.Containers, app.Usage.Used)
	}
	var aggregation string
	if app.LogStatus != 0 {
		aggregation = app.LogStatus.String()
	}
	rows := [][]any{
		{"Application", app.ID},
		{"Name", app.Name},
		{"Type", app.Type},
		{"Tags", strings.Join(app.Tags, ", ")},
		{"User", app.User},
		{"Queue", app.Queue},
		{"Partition", app.Partition.Label()},
		{"State", colouredOutcome(app)},
		{"Attempt", app.Attempt.Seq},
		{"Progress", percent(float64(app.Progress))},
		{"Containers", holds},
		{"Submitted", clock(app.Submitted)},
		{"Finished", clock(app.Finished)},
		{"Expires", clock(app.Expires)},
		{"Time", elapsed(app)},
		{"Log aggregation", aggregation},
		{"Tracking URL", app.TrackingURL},
	}
	if err := c.out.table(slices.DeleteFunc(rows, func(row []any) bool { return row[1] == "" })); err != nil {
		return err
	}
	if diagnostics := strings.TrimSpace(app.Diagnostics); diagnostics != "" {
		return c.out.line("\n" + diagnostics)
	}
	return nil
}

// outcome is the state or, in place of FINISHED, the ApplicationMaster's verdict, such as SUCCEEDED or FAILED.
func outcome(app yarn.ApplicationReport) string {
	if app.State == yarn.AppFinished && app.FinalStatus != yarn.FinalUndefined {
		return app.FinalStatus.String()
	}
	return app.State.String()
}

func colouredOutcome(app yarn.ApplicationReport) coloured {
	switch {
	case app.Succeeded(), app.State == yarn.AppRunning:
		return coloured{green, outcome(app)}
	case app.State.Ended():
		return coloured{red, outcome(app)}
	}
	return coloured{yellow, outcome(app)}
}

func elapsed(app yarn.ApplicationReport) time.Duration {
	end := app.Finished
	if end.IsZero() {
		end = time.Now()
	}
	return max(0, end.Sub(app.Submitted)).Round(time.Second)
}
