package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/yarnkit/yarnkit/internal/text"
	"github.com/yarnkit/yarnkit/service"
	"github.com/yarnkit/yarnkit/yarn"
)

// shownEvents is how many of the latest events the status shows. Its JSON has more.
const shownEvents = 10

func (s *services) statusOf(ctx context.Context, name string) (*service.Service, service.Status, error) {
	svc, err := s.attach(ctx, name)
	if err != nil {
		return nil, service.Status{}, err
	}
	status, err := svc.Status(ctx)
	return svc, status, err
}

func checkComponent(status service.Status, name string) error {
	var names []string
	for _, c := range status.Components {
		names = append(names, c.Name)
	}
	if slices.Contains(names, name) {
		return nil
	}
	return &codedError{exitNotFound, fmt.Errorf("%s has no component %q%s", status.Name, name, text.DidYouMean(name, names))}
}

func (s *services) listCommand() *cobra.Command {
	return &cobra.Command{
		Use:               "list",
		Short:             "List your services, running or stopped",
		Example:           `  yarnkit service list`,
		Args:              cobra.NoArgs,
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(cmd *cobra.Command, _ []string) error {
			rm, err := s.connect()
			if err != nil {
				return err
			}
			statuses, err := service.List(cmd.Context(), rm)
			switch {
			case err != nil && len(statuses) == 0:
				return err
			case s.json:
				return errors.Join(err, s.out.json(statuses))
			}
			rows := [][]any{{"NAME", coloured{plain, "STATE"}, "READY", "VERSION", "APPLICATION"}}
			for _, status := range statuses {
				ready, wanted := countReady(status)
				rows = append(rows, []any{status.Name, colouredState(status.State), fmt.Sprintf("%d/%d", ready, wanted), orDash(status.Version), orDash(status.ID)})
			}
			return errors.Join(err, s.out.table(rows))
		},
	}
}

func (s *services) endpointsCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "endpoints NAME [COMPONENT[/PORT]]",
		Short: "Print the host:port of each ready instance",
		Long:  "Print the host:port of each ready instance, one a line. The port is the component's first, unless you name another.",
		Example: `  yarnkit service endpoints hello
  yarnkit service endpoints shop web/admin`,
		Args:              takes(1, 2, "name a service, and at most one component"),
		ValidArgsFunction: s.completeService,
		RunE: func(cmd *cobra.Command, args []string) error {
			svc, err := s.attach(cmd.Context(), args[0])
			if err != nil {
				return err
			}
			endpoints, err := svc.Endpoints(cmd.Context(), strings.Join(args[1:], ""))
			switch {
			case err != nil:
				return err
			case s.json:
				return s.out.json(orEmpty(endpoints))
			case len(endpoints) == 0:
				s.note("No instance with a port is ready.")
				return nil
			}
			return s.out.line(strings.Join(endpoints, "\n"))
		},
	}
}

func (s *services) statusCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "status NAME",
		Short: "Show a service's components, instances and latest events",
		Long: "Show a service's components, instances and latest events. The exit code is 0 whatever its state.\n" +
			"With --json it is the Yarnfile with states added, as in Hadoop's YARN Services.",
		Example: `  yarnkit service status hello
  yarnkit service status hello --json | jq -r '.components[].containers[].state'`,
		Args:              takes(1, 1, "name one service"),
		ValidArgsFunction: s.completeService,
		RunE: func(cmd *cobra.Command, args []string) error {
			_, status, err := s.statusOf(cmd.Context(), args[0])
			switch {
			case err != nil:
				return err
			case s.json:
				return s.out.json(status)
			}
			return s.printStatus(status)
		},
	}
}

func (s *services) printStatus(status service.Status) error {
	head := [][]any{
		{"Service", status.Name},
		{"Version", status.Version},
		{"State", colouredState(status.State)},
		{"Application", orDash(status.ID)},
		{"Started", clock(status.Launched)},
		{"Status page", status.TrackingURL},
	}
	for _, label := range slices.Sorted(maps.Keys(status.Links)) {
		head = append(head, []any{label, status.Links[label]})
	}
	components := [][]any{{"COMPONENT", coloured{plain, "STATE"}, "READY"}}
	instances := [][]any{{"INSTANCE", coloured{plain, "STATE"}, "VERSION", "HOST", "PORTS", "AGE", "FAILURES", "NOTE"}}
	var reasons []string
	if reason := cmp.Or(status.Waiting, status.Reason); reason != "" {
		reasons = append(reasons, status.Name+": "+reason)
	}
	for _, c := range status.Components {
		components = append(components, []any{c.Name, colouredState(c.State), fmt.Sprintf("%d/%d", c.Ready, c.Count)})
		for _, in := range c.Instances {
			instances = append(instances, instanceRow(in))
		}
		if c.Reason != "" {
			reasons = append(reasons, c.Name+": "+c.Reason)
		}
	}
	events := [][]any{{"TIME", "EVENT"}}
	for _, event := range status.Events[max(0, len(status.Events)-shownEvents):] {
		events = append(events, []any{clock(event.Time), event.Text})
	}

	err := s.out.table(slices.DeleteFunc(head, func(row []any) bool { return row[1] == "" }))
	for _, rows := range [][][]any{components, instances, events} {
		if len(rows) > 1 {
			err = cmp.Or(err, s.out.line(""), s.out.table(rows))
		}
	}
	for _, reason := range reasons {
		err = cmp.Or(err, s.out.line("\n"+strings.ReplaceAll(reason, "\n", "\n    ")))
	}
	return err
}

func instanceRow(in service.Instance) []any {
	var ports []string
	for _, name := range slices.Sorted(maps.Keys(in.Ports)) {
		ports = append(ports, fmt.Sprintf("%s=%d", name, in.Ports[name]))
	}
	age := "-"
	if !in.Launched.IsZero() {
		age = max(0, time.Since(in.Launched)).Round(time.Second).String()
	}
	return []any{in.Name, colouredState(in.State), orDash(in.Version), orDash(in.Host), orDash(strings.Join(ports, ",")), age, in.Failures, in.Reason}
}

// summary is a service's state in one line.
func summary(status service.Status) string {
	line := fmt.Sprintf("%s is %s", status.Name, status.State)
	if hasEnded(status.State) {
		return line
	}
	ready, wanted := countReady(status)
	if ready > wanted {
		return fmt.Sprintf("%s: %d ready, %d wanted", line, ready, wanted)
	}
	return fmt.Sprintf("%s: %d of %d ready", line, ready, wanted)
}

func countReady(status service.Status) (ready, wanted int) {
	for _, c := range status.Components {
		if c.State != service.StateSucceeded {
			ready, wanted = ready+c.Ready, wanted+c.Count
		}
	}
	return ready, wanted
}

func hasEnded(state service.State) bool {
	return state == service.StateStopped || state == service.StateSucceeded || state == service.StateFailed
}

func colouredState(state service.State) coloured {
	switch state {
	case service.StateStable, service.StateReady, service.StateSucceeded:
		return coloured{green, string(state)}
	case service.StateFailed:
		return coloured{red, string(state)}
	case service.StateStopped:
		return coloured{plain, string(state)}
	default:
		return coloured{yellow, string(state)}
	}
}

func orDash[T string | yarn.ApplicationID](value T) any {
	if value == *new(T) {
		return "-"
	}
	return value
}
