package main

import (
	"context"
	"errors"
	"log/slog"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/yarnkit/yarnkit/appsubmit"
	"github.com/yarnkit/yarnkit/auth"
	"github.com/yarnkit/yarnkit/client"
	"github.com/yarnkit/yarnkit/internal/text"
	"github.com/yarnkit/yarnkit/service"
)

// services is what the service commands share. Only one of them runs.
type services struct {
	*cli
	screen  *text.Screen
	options service.Options
}

func (c *cli) serviceCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "service",
		Short: "Start, update, scale and watch long-running services",
		Long: "Start, update, scale and watch long-running services. A FILE is a Yarnfile, in YAML or JSON.\n\n" +
			"A change waits until it is done, and fails with the reason. Ctrl-C and --timeout end only the wait.",
		Example: `  yarnkit service start hello.yaml
  yarnkit service endpoints hello
  yarnkit service scale hello web=5
  yarnkit service update hello.yaml
  yarnkit service stop hello`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	s := &services{cli: c, screen: &text.Screen{Out: c.stderr, Terminal: isTerminal(c.stderr)}}
	cmd.AddCommand(s.startCommand(), s.updateCommand(), s.scaleCommand(), s.restartCommand(), s.stopCommand(), s.destroyCommand(),
		s.listCommand(), s.statusCommand(), s.endpointsCommand(), s.logsCommand())
	return cmd
}

// connect returns a client that logs in with the keytab, if there is one, and whose warnings are plain sentences.
func (s *services) connect() (*client.Client, error) {
	conf, err := s.config()
	if err != nil {
		return nil, err
	}
	var options client.Options
	if !s.debug {
		options.Logger = slog.New(sentences{screen: s.screen})
	}
	if keytab := s.options.Keytab; keytab.Path != "" {
		if options.Credentials, err = auth.FromKeytab(keytab.Principal, keytab.Path); err != nil {
			return nil, err
		}
		s.options.Keytab = appsubmit.Keytab{Principal: options.Credentials.Principal(), Path: keytab.Path}
	}
	return s.connectTo(conf, options)
}

func (s *services) attach(ctx context.Context, name string) (*service.Service, error) {
	rm, err := s.connect()
	if err != nil {
		return nil, err
	}
	return service.Attach(ctx, rm, name, s.options)
}

// takes accepts from least to most arguments, or with a negative most any number more. Usage says what they are.
func takes(least, most int, usage string) cobra.PositionalArgs {
	return func(_ *cobra.Command, args []string) error {
		if slices.Contains(args, "") { // An unset shell variable must not stand for every component.
			return errors.New("an argument is empty")
		}
		if len(args) < least || most >= 0 && len(args) > most {
			return errors.New(usage)
		}
		return nil
	}
}

// completeService offers the caller's services, and then a service's components.
func (s *services) completeService(cmd *cobra.Command, args []string, prefix string) ([]cobra.Completion, cobra.ShellCompDirective) {
	rm, err := s.cli.connect()
	if err != nil {
		return nil, cobra.ShellCompDirectiveNoFileComp
	}
	ctx, cancel := context.WithTimeout(cmd.Context(), completionTimeout)
	defer cancel()
	statuses, _ := service.List(ctx, rm) // Those that could be read are worth offering.
	var choices []cobra.Completion
	for _, status := range statuses {
		if len(args) == 0 {
			choices = append(choices, cobra.CompletionWithDesc(status.Name, string(status.State)))
		} else if status.Name == args[0] && strings.Contains(cmd.Use, "COMPONENT") {
			for _, component := range status.Components {
				choices = append(choices, component.Name)
			}
		}
	}
	return slices.DeleteFunc(choices, func(choice string) bool { return !strings.HasPrefix(choice, prefix) }), cobra.ShellCompDirectiveNoFileComp
}
