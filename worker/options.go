package worker

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"net"
	"os"
	"time"

	"github.com/yarnkit/yarnkit/auth"
	"github.com/yarnkit/yarnkit/hadoopfs"
	"github.com/yarnkit/yarnkit/internal/caller"
	"github.com/yarnkit/yarnkit/internal/workerlink"
	"github.com/yarnkit/yarnkit/yarn"
	"github.com/yarnkit/yarnkit/yarnconf"
)

// Options configure a worker. The zero value suits a process that a pool or gang launched.
type Options struct {
	// Patience is how long the worker goes on looking for an ApplicationMaster, at its start and
	// each time that it loses one. Zero means 15 minutes, which outlasts the 10 that YARN takes to
	// replace an ApplicationMaster whose node has died; but only one minute for a worker that has
	// never managed to connect, so that a blocked port is soon reported. Meanwhile the worker
	// asks the ResourceManager every 10 seconds, and leaves at once if the application has ended.
	Patience time.Duration
	// Logger is told of failed tasks, and when the ApplicationMaster is lost and found. If it is
	// nil, that goes to yarnkit.log in the container's log folder, which keeps the last 1 to 2 MiB.
	Logger *slog.Logger
	// FileSystem must be set where the ApplicationMaster's options set theirs. The caller closes it.
	FileSystem hadoopfs.FS

	// Env stands in for the process's environment, in a worker that is a goroutine of a test.
	Env map[string]string
	// Config and Credentials default to the container's own.
	Config      *yarnconf.Config
	Credentials *auth.Credentials
	// Dial opens connections, and Listen a gang member's port. Nil uses the network.
	Dial   yarn.Dialer
	Listen func(ctx context.Context, network, address string) (net.Listener, error)
}

func (o *Options) caller() caller.Options {
	return caller.Options{Credentials: o.Credentials, Logger: o.Logger, Dial: o.Dial}
}

func (o *Options) cluster() workerlink.Cluster {
	return workerlink.Cluster{Config: o.Config, Caller: o.caller(), Getenv: o.getenv, FileSystem: o.FileSystem}
}

// complete fills in the defaults.
func (o *Options) complete() (err error) {
	if o.getenv(workerlink.EnvAddress) == "" {
		return errors.New("this process is not a worker: no pool or gang of package appmaster launched it")
	}
	if o.Patience < 0 {
		return errors.New("worker: Patience is negative")
	}
	o.Patience = cmp.Or(o.Patience, 15*time.Minute)
	o.Logger = cmp.Or(o.Logger, workerlink.FileLogger(workerlink.LogDir(o.getenv)))
	var filled caller.Options
	o.Config, filled, err = o.caller().InContainer(o.Config)
	o.Credentials, o.Logger, o.Dial = filled.Credentials, filled.Logger, filled.Dial
	return err
}

func (o *Options) getenv(name string) string {
	if o.Env != nil {
		return o.Env[name]
	}
	return os.Getenv(name)
}

func (o *Options) stderrTail() []byte { return workerlink.ReadStderr(workerlink.LogDir(o.getenv)) }
