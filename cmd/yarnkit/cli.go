package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/yarnkit/yarnkit/client"
	"github.com/yarnkit/yarnkit/internal/text"
	"github.com/yarnkit/yarnkit/yarn"
	"github.com/yarnkit/yarnkit/yarnconf"
)

// completionTimeout keeps a cluster that is down from freezing the user's shell.
const completionTimeout = 2 * time.Second

// cli is what the commands share: the global flags, the output and the client.
type cli struct {
	out    *output
	stderr io.Writer

	confDir string
	json    bool
	timeout time.Duration
	debug   bool

	// started is true once the command line has been parsed. An error before that is a usage error.
	started  bool
	cleanups []func()
}

func (c *cli) start(cmd *cobra.Command) {
	c.started = true
	if c.timeout > 0 {
		ctx, cancel := context.WithTimeout(cmd.Context(), c.timeout)
		cmd.SetContext(ctx)
		c.cleanups = append(c.cleanups, cancel)
	}
}

func (c *cli) close() {
	for _, cleanup := range slices.Backward(c.cleanups) {
		cleanup()
	}
}

func (c *cli) config() (*yarnconf.Config, error) {
	load := yarnconf.Load
	if c.confDir != "" {
		load = func() (*yarnconf.Config, error) { return yarnconf.LoadDir(c.confDir) }
	}
	conf, err := load()
	if errors.Is(err, yarnconf.ErrNotFound) {
		err = fmt.Errorf("%w; 'yarnkit local' runs a cluster on this machine", err)
	}
	if err != nil {
		return nil, &codedError{exitNoCluster, err}
	}
	return conf, nil
}

// connect returns a client that is closed when the program ends.
func (c *cli) connect() (*client.Client, error) {
	conf, err := c.config()
	if err != nil {
		return nil, err
	}
	return c.connectTo(conf, client.Options{})
}

func (c *cli) logger() *slog.Logger {
	level := slog.LevelInfo
	if c.debug {
		level = slog.LevelDebug
	}
	return slog.New(slog.NewTextHandler(c.stderr, &slog.HandlerOptions{Level: level}))
}

func (c *cli) connectTo(conf *yarnconf.Config, opts client.Options) (*client.Client, error) {
	opts.Logger = cmp.Or(opts.Logger, c.logger())
	rm, err := client.New(conf, opts)
	if err != nil {
		return nil, err
	}
	c.cleanups = append(c.cleanups, func() { _ = rm.Close() })
	return rm, nil
}

// note tells the user something that is not the command's data.
func (c *cli) note(format string, args ...any) {
	fmt.Fprintln(c.stderr, text.Line(fmt.Sprintf(format, args...)))
}

// forCluster makes cmd a command without arguments that needs a client.
func (c *cli) forCluster(cmd *cobra.Command, run func(context.Context, *client.Client) error) *cobra.Command {
	cmd.Args, cmd.ValidArgsFunction = cobra.NoArgs, cobra.NoFileCompletions
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		rm, err := c.connect()
		if err != nil {
			return err
		}
		return run(cmd.Context(), rm)
	}
	return cmd
}

// forApp makes cmd a command whose one argument is an application.
func (c *cli) forApp(cmd *cobra.Command, run func(context.Context, *client.Client, yarn.ApplicationID) error) *cobra.Command {
	var id yarn.ApplicationID
	cmd.Args = func(_ *cobra.Command, args []string) error {
		if len(args) != 1 {
			return errors.New("name one application: by its id, as in application_1700000000000_0042, or by its name")
		}
		if err := id.UnmarshalText([]byte(args[0])); looksLikeID.MatchString(args[0]) {
			return err
		}
		return nil
	}
	cmd.ValidArgsFunction = c.completeApp
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		rm, err := c.connect()
		if err == nil && id == (yarn.ApplicationID{}) {
			id, err = findByName(cmd.Context(), rm, args[0])
		}
		if err != nil {
			return err
		}
		return run(cmd.Context(), rm, id)
	}
	return cmd
}

// completeApp offers the caller's own applications.
func (c *cli) completeApp(cmd *cobra.Command, args []string, prefix string) ([]cobra.Completion, cobra.ShellCompDirective) {
	rm, err := c.connect()
	if err != nil || len(args) > 0 {
		return nil, cobra.ShellCompDirectiveNoFileComp
	}
	ctx, cancel := context.WithTimeout(cmd.Context(), completionTimeout)
	defer cancel()
	apps, err := rm.Applications(ctx, client.Filter{Users: []string{rm.Options().Credentials.User()}})
	if err != nil {
		return nil, cobra.ShellCompDirectiveError
	}
	var choices []cobra.Completion
	for _, app := range apps {
		if id := app.ID.String(); strings.HasPrefix(id, prefix) {
			choices = append(choices, cobra.CompletionWithDesc(id, text.Line(app.Name)+", "+outcome(app)))
		}
	}
	return choices, cobra.ShellCompDirectiveNoFileComp
}
