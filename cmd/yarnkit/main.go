// Yarnkit runs commands on a YARN cluster, and shows and controls its applications, nodes and queues.
//
// It finds the cluster as Hadoop's own tools do, through HADOOP_CONF_DIR. Run
// "yarnkit help" for the commands, or read docs/cli.md.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	runner "github.com/yarnkit/yarnkit/cmd/yarnkit/internal/run"
	"github.com/yarnkit/yarnkit/internal/text"
	"github.com/yarnkit/yarnkit/service"
)

func main() {
	service.Main()
	runner.PlayRole()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // A second signal ends the program at once.
	os.Exit(run(ctx, os.Args[1:], os.Stdout, os.Stderr))
}

// run executes one command line and returns its exit code.
func run(ctx context.Context, args []string, stdout, stderr io.Writer) int {
	c := &cli{out: newOutput(stdout), stderr: stderr}
	defer c.close()
	root := c.rootCommand()
	root.SetArgs(args)
	root.SetOut(stdout)
	root.SetErr(stderr)

	cmd, err := root.ExecuteContextC(ctx)
	if err == nil {
		return exitOK
	}
	if ctx.Err() != nil {
		return exitInterrupted
	}
	if !c.started {
		err = usageError(err)
	}
	code := exitCode(err)
	switch {
	case code != exitTimeout:
	case c.timeout > 0:
		err = fmt.Errorf("gave up after %v: %w", c.timeout, err)
	default: // some limit other than --timeout, such as a dial's
		code = exitError
	}
	fmt.Fprintln(stderr, "yarnkit:", text.Block(err.Error()))
	if code == exitUsage {
		fmt.Fprintf(stderr, "Run '%s --help' for usage.\n", cmd.CommandPath())
	}
	return code
}

func (c *cli) rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "yarnkit",
		Short: "Run commands on a YARN cluster, and show and control its applications",
		Long: "Run commands on a YARN cluster, and show and control its applications.\n\n" +
			"The cluster is the one that HADOOP_CONF_DIR describes. On a cluster with Kerberos, run kinit first.\n\n" +
			exitCodeHelp,
		Example: `  yarnkit doctor
  yarnkit run -n 2 -- hostname
  yarnkit apps
  yarnkit why application_1700000000000_0042
  yarnkit logs -f application_1700000000000_0042`,
		SilenceErrors: true,
		SilenceUsage:  true,
		PersistentPreRunE: func(cmd *cobra.Command, _ []string) error {
			if err := cmd.ValidateFlagGroups(); err != nil {
				return err
			}
			if c.timeout < 0 {
				return errors.New("--timeout is negative")
			}
			c.start(cmd)
			return nil
		},
	}
	flags := root.PersistentFlags()
	flags.StringVar(&c.confDir, "conf", "", "read the site files in this `folder`, not in HADOOP_CONF_DIR")
	flags.BoolVar(&c.json, "json", false, "print JSON")
	flags.DurationVar(&c.timeout, "timeout", 0, "give up after this long, as in 30s or 2h")
	flags.BoolVar(&c.debug, "debug", false, "log details to standard error")
	cobra.CheckErr(root.MarkPersistentFlagDirname("conf"))

	for _, group := range []struct {
		title    string
		commands []*cobra.Command
	}{
		{"Applications:", []*cobra.Command{c.runCommand(), c.appsCommand(), c.statusCommand(), c.waitCommand(), c.killCommand(), c.logsCommand(), c.whyCommand()}},
		{"Long-running services:", []*cobra.Command{c.serviceCommand()}},
		{"The cluster:", []*cobra.Command{c.nodesCommand(), c.queuesCommand(), c.fsCommand()}},
		{"This machine:", []*cobra.Command{c.configCommand(), c.doctorCommand(), c.localCommand()}},
	} {
		root.AddGroup(&cobra.Group{ID: group.title, Title: group.title})
		for _, cmd := range group.commands {
			cmd.GroupID = group.title
			root.AddCommand(cmd)
		}
	}
	return root
}
