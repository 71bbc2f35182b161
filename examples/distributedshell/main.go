// Distributedshell runs one command in many containers of a YARN cluster, and
// prints what they print.
//
//	distributedshell -num_containers 3 -- echo hello
//	distributedshell -local -shell_command 'echo "number $YARN_SHELL_ID"'
//
// It is yarnkit's sample application, and takes the flags of Hadoop's
// DistributedShell. One program plays both parts of a YARN application. Read
// it in this order, beside docs/writing-apps.md:
//
//	submitter.go  runs on your machine: submits, waits, reports
//	master.go     runs in the cluster: asks for containers and starts them
//	task.go       what became of each, and the verdict
//	resume.go     lets a new attempt carry on where the last one stopped
//
// Under internal are the job that the two parts share, the flags and the console.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/signal"
	"slices"
	"syscall"

	"github.com/yarnkit/yarnkit/examples/distributedshell/internal/console"
	"github.com/yarnkit/yarnkit/examples/distributedshell/internal/flags"
	"github.com/yarnkit/yarnkit/examples/distributedshell/internal/job"
)

// Exit codes.
const (
	exitFailed      = 1
	exitUsage       = 2
	exitInterrupted = 130
)

func main() {
	if slices.Equal(os.Args[1:], []string{job.MasterArg}) {
		if err := runMaster(context.Background()); err != nil {
			fmt.Fprintln(os.Stderr, err)
			os.Exit(exitFailed)
		}
		return
	}

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // a second Ctrl-C ends the program at once
	// A closed standard output must not end the program before it has killed its application.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	os.Exit(run(ctx, os.Args[1:], os.Stdout, os.Stderr))
}

func run(ctx context.Context, args []string, stdout, stderr io.Writer) int {
	opts, err := flags.Parse(args, stderr)
	if errors.Is(err, flag.ErrHelp) {
		return 0
	}
	if err != nil {
		fmt.Fprintf(stderr, "distributedshell: %v (-help lists the flags)\n", err)
		return exitUsage
	}
	screen := console.New(stdout, stderr)
	if err := submit(ctx, opts, screen); err != nil {
		screen.Printf("distributedshell: %v", err)
		if ctx.Err() != nil {
			return exitInterrupted
		}
		return exitFailed
	}
	return 0
}
