// Package flags reads the command line. Its flags are those of Hadoop's DistributedShell.
package flags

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
	"github.com/yarnkit/yarnkit/examples/distributedshell/internal/job"
	"github.com/yarnkit/yarnkit/yarn"
)

const usage = `Usage:
  distributedshell [flags] -- program [arguments]
  distributedshell [flags] -shell_command 'a line of bash'

Runs a command in containers of a YARN cluster, and prints their standard output.
Each container has its number, from 1, in $` + job.IndexVariable + `. The cluster is the one
that $HADOOP_CONF_DIR describes.

Flags take one dash or two:
`

// Options is the command line.
type Options struct {
	Spec appsubmit.Spec
	Job  job.Job

	Local, Detach, Follow, NoOutput bool
	Timeout                         time.Duration

	command commandFlags
	sizes   sizeFlags
	retry   retryFlags
	login   loginFlags
}

// Parse reads the arguments. Given -help, it writes to help and returns [flag.ErrHelp].
func Parse(args []string, help io.Writer) (*Options, error) {
	if i := slices.IndexFunc(args, func(arg string) bool { return !utf8.ValidString(arg) }); i >= 0 {
		return nil, fmt.Errorf("the argument %.40q is not UTF-8, and YARN would change it", args[i])
	}
	o := &Options{
		Spec: appsubmit.Spec{
			Master:       appsubmit.Master{Executable: appsubmit.Self, Args: []string{job.MasterArg}, Stripped: true, Cached: true},
			BoundedCache: true,
		},
		Job: job.Job{LogLevel: slog.LevelWarn},
	}
	flags := flag.NewFlagSet("distributedshell", flag.ContinueOnError)
	flags.SetOutput(io.Discard)
	o.register(flags)
	o.registerJavaFlags(flags)
	o.command.register(flags)
	o.sizes.register(flags)
	o.retry.register(flags)
	o.login.register(flags)
	o.registerPlacement(flags)

	if err := flags.Parse(spreadShellArgs(flags, args)); err != nil {
		if errors.Is(err, flag.ErrHelp) {
			fmt.Fprint(help, usage)
			flags.SetOutput(help)
			flags.PrintDefaults()
		}
		return nil, err
	}
	o.command.program = flags.Args()
	for _, apply := range []func(*Options) error{
		o.command.apply, o.retry.apply, o.login.apply, (*Options).applyPlacement, (*Options).check,
	} {
		if err := apply(o); err != nil {
			return nil, err
		}
	}
	return o, nil
}

func (o *Options) register(flags *flag.FlagSet) {
	flags.BoolVar(&o.Local, "local", false, "run on an embedded cluster on this machine, which needs no Hadoop")
	flags.BoolVar(&o.Detach, "detach", false, "print the application id and leave the application running")
	flags.BoolVar(&o.Follow, "follow", false, "print lines as they come, each after its container's id")
	flags.BoolVar(&o.NoOutput, "no_output", false, "leave what the containers print in their logs, as Java's DistributedShell does")
	flags.BoolFunc("debug", "log what the submitter and the ApplicationMaster do", func(text string) error {
		on, err := strconv.ParseBool(text)
		if on {
			o.Job.LogLevel = slog.LevelDebug
		}
		return errors.Unwrap(err)
	})
	flags.Func("timeout", "kill the application after this many `milliseconds` (default: never)", milliseconds(&o.Timeout))

	flags.StringVar(&o.Spec.Name, "appname", "DistributedShell", "the application's `name`")
	flags.StringVar(&o.Spec.Queue, "queue", "default", "the `queue` to run in")
	flags.Func("priority", "the application's `rank` in its queue; higher goes first", integer(&o.Spec.Priority))
	flags.Func("application_tags", "`tags` for the application, separated by commas", func(list string) error {
		o.Spec.Tags = append(o.Spec.Tags, splitList(list)...)
		return nil
	})
	flags.Func("node_label_expression", "the `label` of the nodes to run on, or \"\" for those with none (default: the queue's)",
		func(label string) error {
			o.Spec.Partition = yarn.PartitionOf(label)
			return nil
		})
	flags.StringVar(&o.Spec.Logs.RollingInclude, "rolling_log_pattern", "",
		"a Java `pattern` for the log files to aggregate while the application runs")
	flags.BoolVar(&o.Spec.KeepContainers, "keep_containers_across_application_attempts", false,
		"if the ApplicationMaster fails, let the next one carry on from where it was")
	flags.Func("attempt_failures_validity_interval", "forget a failed ApplicationMaster after this many `milliseconds`",
		milliseconds(&o.Spec.AttemptWindow))

	flags.IntVar(&o.Job.Count, "num_containers", 1, "run the command in this `number` of containers")
	flags.Func("shell_cmd_priority", "the `rank` of the containers within the application; lower goes first", integer(&o.Job.Priority))
}

// maxContainers keeps the ApplicationMaster's records well inside its default memory.
const maxContainers = 100_000

func (o *Options) check() error {
	if o.Job.Count < 1 || o.Job.Count > maxContainers {
		return fmt.Errorf("the number of containers must be from 1 to %d, not %d", maxContainers, o.Job.Count)
	}
	if o.Detach && o.Local {
		return errors.New("-detach cannot go with -local, whose cluster ends with this program")
	}
	if o.Detach && o.Follow {
		return errors.New("-detach cannot go with -follow")
	}
	if o.NoOutput && o.Follow {
		return errors.New("-no_output cannot go with -follow")
	}
	if o.Detach {
		o.Spec.Lifetime = o.Timeout // nobody stays to watch the clock, so the ResourceManager does
	}
	o.Job.Resumable = o.Spec.KeepContainers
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
