package yarntest

import (
	"context"
	"fmt"
	"io"
	"os"

	"github.com/yarnkit/yarnkit/auth"
	"github.com/yarnkit/yarnkit/yarn"
	"github.com/yarnkit/yarnkit/yarnconf"
	"github.com/yarnkit/yarnkit/yarntest/internal/embedded/executor"
)

// Process is what [Options.Run] knows of the container that it stands for.
type Process struct {
	ID   yarn.ContainerID
	Node yarn.NodeID
	// Master is true in the container of an ApplicationMaster.
	Master bool

	// Args and Script are those of the [yarn.Launch].
	Args   []string
	Script string
	// Env holds the launch's variables, and those of a NodeManager that name no file.
	Env map[string]string
	// Stdout and Stderr write to the container's log files, which are kept in memory.
	Stdout, Stderr io.Writer

	// Config, Credentials and Dial are for the container's own clients.
	Config      *yarnconf.Config
	Credentials *auth.Credentials
	Dial        yarn.Dialer
}

func (c *Cluster) functions(run func(context.Context, *Process) int) executor.Functions {
	return func(ctx context.Context, call executor.Call) int {
		if run == nil {
			return 0
		}
		tokens, err := auth.ParseTokenFile(call.Tokens)
		if err != nil {
			fmt.Fprintln(call.Stderr, err)
			return 1
		}
		credentials := auth.New(call.Env["USER"])
		credentials.AddTokenFile(tokens)
		conf := c.conf
		if call.Master {
			conf = c.masterConfig(call.ID.Attempt.App)
		}
		return run(ctx, &Process{
			ID: call.ID, Node: call.Node, Master: call.Master,
			Args: call.Args, Script: call.Script, Env: call.Env, Stdout: call.Stdout, Stderr: call.Stderr,
			Config: conf, Credentials: credentials, Dial: c.Dial,
		})
	}
}

// StandIn lets a test binary be the program that an application ships as
// appsubmit.Self. Inside a YARN container it calls main and exits; anywhere else
// it returns. Call it first in TestMain:
//
//	func TestMain(m *testing.M) {
//		yarntest.StandIn(main)
//		m.Run()
//	}
func StandIn(main func()) {
	if _, err := yarn.ParseContainerID(os.Getenv("CONTAINER_ID")); err == nil {
		main()
		os.Exit(0)
	}
}
