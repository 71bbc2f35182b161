package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/yarnkit/yarnkit/internal/text"
)

// checkTimeout bounds each check, since the clients would wait out a failover.
const checkTimeout = 15 * time.Second

// finding is the outcome of one check.
type finding struct {
	Check string
	// Status is "ok", "failed", "warning" for what need not stop a submission, or "skipped"
	// after the failure of a check that this one needs.
	Status string
	Detail string `json:",omitempty"`
	Remedy string `json:",omitempty"`
}

var statusColours = map[string]colour{"ok": green, "warning": yellow, "failed": red, "skipped": yellow}

// ailment is a failed check whose remedy depends on how it failed.
type ailment struct {
	error
	remedy string
}

// warning is a fault with which a submission can still work. Its remedy may be empty.
type warning ailment

func (c *cli) doctorCommand() *cobra.Command {
	d := &doctor{cli: c}
	cmd := &cobra.Command{
		Use:   "doctor",
		Short: "Check that this machine can run applications on the cluster",
		Long: "Check configuration, identity, ResourceManager, queue access, staging and logs in turn, and say how to mend what fails.\n" +
			"What need not stop a submission is a warning, and leaves the exit code at 0.\n" +
			"It submits nothing. It writes a small file to the staging folder and removes it again.",
		Example: `  yarnkit doctor
  yarnkit doctor --queue research`,
		Args:              cobra.NoArgs,
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE:              func(cmd *cobra.Command, _ []string) error { return d.run(cmd.Context()) },
	}
	cmd.Flags().StringVar(&d.queue, "queue", "", "check the queue of this `name`; without it, any queue that you may submit to will do")
	return cmd
}

func (d *doctor) run(ctx context.Context) error {
	var (
		findings []finding
		failures int
		blocked  bool
	)
	for _, check := range d.checks() {
		if check.applies != nil && (blocked || !check.applies()) {
			continue
		}
		found := finding{Check: check.name, Status: "skipped"}
		if !blocked {
			found = check.examine(ctx)
		}
		if err := ctx.Err(); err != nil {
			return err
		}
		if found.Status == "failed" {
			failures++
			blocked = check.vital
		}
		findings = append(findings, found)
		if !d.json {
			d.print(found)
		}
	}
	if d.json {
		if err := d.out.json(findings); err != nil {
			return err
		}
	}
	if failures > 0 {
		return fmt.Errorf("%d of %d checks failed", failures, len(findings))
	}
	return nil
}

func (c check) examine(ctx context.Context) finding {
	ctx, cancel := context.WithTimeout(ctx, checkTimeout+c.extraTime)
	defer cancel()
	detail, err := c.run(ctx)
	if err == nil {
		return finding{Check: c.name, Status: "ok", Detail: detail}
	}
	found := finding{Check: c.name, Status: "failed", Detail: err.Error(), Remedy: c.remedy}
	if known, ok := errors.AsType[ailment](err); ok {
		found.Remedy = known.remedy
	}
	if known, ok := errors.AsType[warning](err); ok {
		found.Status, found.Remedy = "warning", cmp.Or(known.remedy, c.remedy)
	}
	return found
}

// print shows each finding as it is made, so it cannot measure the columns first.
func (d *doctor) print(f finding) {
	status := d.out.paint(statusColours[f.Status], fmt.Sprintf("%-7s", f.Status))
	if f.Detail == "" {
		fmt.Fprintf(d.out, "%s  %s\n", status, f.Check)
		return
	}
	fmt.Fprintf(d.out, "%s  %-15s  %s\n", status, f.Check, text.Line(f.Detail))
	if f.Remedy != "" {
		fmt.Fprintf(d.out, "%26s%s\n", "", text.Line(f.Remedy))
	}
}
