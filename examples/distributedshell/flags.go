package main

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"log/slog"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/yarnkit/yarnkit/appsubmit"
	"github.com/yarnkit/yarnkit/yarn"
)

const usage = `Usage:
  distributedshell [flags] -- program [arguments]
  distributedshell [flags] -shell_command 'a line of bash'

Runs a command in containers of a YARN cluster, and prints their standard output.
Each container has its number, from 1, in $` + indexVariable + `. The cluster is the one
that $HADOOP_CONF_DIR describes.

Flags take one dash or two:
`

// options is the command line.
type options struct {
	spec appsubmit.Spec
	job  job

	local, detach, follow bool
	timeout               time.Duration

	command commandFlags
	sizes   sizeFlags
	retry   retryFlags
	login   loginFlags
}

func parseFlags(args []string, help io.Writer) (*options, error) {
	if i := slices.IndexFunc(args, func(arg string) bool { return !utf8.ValidString(arg) }); i >= 0 {
		return nil, fmt.Errorf("the argument %.40q is not UTF-8, and YARN would change it", args[i])
	}
	o := &options{
		spec: appsubmit.Spec{Master: appsubmit.Master{Executable: appsubmit.Self, Args: []string{masterArg}}},
		job:  job{LogLevel: slog.LevelWarn},
	}
	flags := flag.NewFlagSet("distributedshell", flag.ContinueOnError)
	flags.SetOutput(io.Discard)
	o.register(flags)
	o.registerJavaFlags(flags)
	o.command.register(flags)
	o.sizes.register(flags)
	o.retry.register(flags)
	o.login.register(flags)
	o.job.Placement.register(flags)

	if err := flags.Parse(spreadShellArgs(flags, args)); err != nil {
		if errors.Is(err, flag.ErrHelp) {
			fmt.Fprint(help, usage)
			flags.SetOutput(help)
			flags.PrintDefaults()
		}
		return nil, err
	}
	o.command.program = flags.Args()
	for _, apply := range []func(*options) error{
		o.command.apply, o.retry.apply, o.login.apply, o.job.Placement.apply, (*options).check,
	} {
		if err := apply(o); err != nil {
			return nil, err
		}
	}
	return o, nil
}

func (o *options) register(flags *flag.FlagSet) {
	flags.BoolVar(&o.local, "local", false, "run on an embedded cluster on this machine, which needs no Hadoop")
	flags.BoolVar(&o.detach, "detach", false, "print the application id and leave the application running")
	flags.BoolVar(&o.follow, "follow", false, "print lines as they come, each after its container's id")
	flags.BoolFunc("debug", "log what the submitter and the ApplicationMaster do", func(text string) error {
		on, err := strconv.ParseBool(text)
		if on {
			o.job.LogLevel = slog.LevelDebug
		}
		return errors.Unwrap(err)
	})
	flags.Func("timeout", "kill the application after this many `milliseconds` (default: never)", milliseconds(&o.timeout))

	flags.StringVar(&o.spec.Name, "appname", "DistributedShell", "the application's `name`")
	flags.StringVar(&o.spec.Queue, "queue", "default", "the `queue` to run in")
	flags.Func("priority", "the application's `rank` in its queue; higher goes first", integer(&o.spec.Priority))
	flags.Func("application_tags", "`tags` for the application, separated by commas", func(list string) error {
		o.spec.Tags = append(o.spec.Tags, splitList(list)...)
		return nil
	})
	flags.Func("node_label_expression", "the `label` of the nodes to run on, or \"\" for those with none (default: the queue's)",
		func(label string) error {
			o.spec.Partition = yarn.PartitionOf(label)
			return nil
		})
	flags.StringVar(&o.spec.Logs.RollingInclude, "rolling_log_pattern", "",
		"a Java `pattern` for the log files to aggregate while the application runs")
	flags.BoolVar(&o.spec.KeepContainers, "keep_containers_across_application_attempts", false,
		"if the ApplicationMaster fails, let the next one carry on from where it was")
	flags.Func("attempt_failures_validity_interval", "forget a failed ApplicationMaster after this many `milliseconds`",
		milliseconds(&o.spec.AttemptWindow))

	flags.IntVar(&o.job.Count, "num_containers", 1, "run the command in this `number` of containers")
	flags.Func("shell_cmd_priority", "the `rank` of the containers within the application; lower goes first", integer(&o.job.Priority))
}

// maxContainers keeps the ApplicationMaster's books well inside its default memory.
const maxContainers = 100_000

func (o *options) check() error {
	if o.job.Count < 1 || o.job.Count > maxContainers {
		return fmt.Errorf("the number of containers must be from 1 to %d, not %d", maxContainers, o.job.Count)
	}
	if o.detach && o.local {
		return errors.New("-detach cannot go with -local, whose cluster ends with this program")
	}
	if o.detach && o.follow {
		return errors.New("-detach cannot go with -follow")
	}
	if o.detach {
		o.spec.Lifetime = o.timeout // nobody stays to watch the clock, so the ResourceManager does
	}
	o.job.Resumable = o.spec.KeepContainers
	return nil
}

func integer(to *int32) func(string) error {
	return func(text string) error {
		n, err := strconv.ParseInt(text, 10, 32)
		*to = int32(n)
		return errors.Unwrap(err)
	}
}

// milliseconds reads a time as Java's DistributedShell does, where -1 means none.
func milliseconds(to *time.Duration) func(string) error {
	return func(text string) error {
		n, err := strconv.ParseInt(text, 10, 64)
		*to = time.Duration(min(max(n, 0), math.MaxInt64/int64(time.Millisecond))) * time.Millisecond
		return errors.Unwrap(err)
	}
}

func splitList(list string) []string {
	var items []string
	for item := range strings.SplitSeq(list, ",") {
		if item = strings.TrimSpace(item); item != "" {
			items = append(items, item)
		}
	}
	return items
}
