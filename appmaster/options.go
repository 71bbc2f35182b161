package appmaster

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

// Options configure [Run]. The zero value suits an ApplicationMaster that appsubmit started.
type Options struct {
	// Config and Credentials default to the container's own.
	Config      *yarnconf.Config
	Credentials *auth.Credentials
	// Container gives the host to listen on, and the program and files for workers. Nil loads it
	// where there is one, and otherwise means localhost and no files.
	Container *yarnconf.Container

	// StateDir is where the application records what its next attempt needs, in a folder named
	// after it: a URL, or an absolute path on fs.defaultFS. The default is the staging folder,
	// which is removed at the end; another is left for the caller to remove. With neither, nothing
	// is recorded and a new attempt starts afresh.
	StateDir string
	// FileSystem, if set, is used in place of the built-in ones, and StateDir is a path on it.
	// Workers need it in their options too. The caller closes it.
	FileSystem hadoopfs.FS
	// StoragePatience is how long a pool or gang waits for a file system that is away: 30 minutes
	// if zero. Then the attempt ends, and the application goes on if it has another attempt left.
	// A refusal, such as a lack of permission or a full quota, is not waited for.
	StoragePatience time.Duration
	// NoStatusPage turns the page at the tracking URL off. client.Client.Explain then cannot ask
	// what the application waits for.
	NoStatusPage bool

	// Logger receives failures, retries and the main events. If it is nil, they go to yarnkit.log
	// in the container's log folder, which keeps the last 1 to 2 MiB; outside a container they are
	// discarded. The handler runs on a goroutine of its own, and may call any method of a pool. If
	// it falls 10,000 records behind, further ones are dropped and it is told how many.
	Logger *slog.Logger
	// Dial opens connections, and Listen the ports of the channel and the status page. Nil uses
	// the network. Listen is asked for port 0 on the container's host, and then for ":0" if that
	// name turns out to be loopback or not one of its addresses. Replace it to keep to a
	// range of ports, or to listen on other interfaces.
	Dial   yarn.Dialer
	Listen func(ctx context.Context, network, address string) (net.Listener, error)
	// Trace is called around each RPC to a Hadoop daemon.
	Trace yarn.Tracer
}

func (o *Options) caller() caller.Options {
	return caller.Options{Credentials: o.Credentials, Logger: o.Logger, Dial: o.Dial, Trace: o.Trace}
}

// logger returns the logger that is in effect.
func (o *Options) logger() *slog.Logger {
	dir := workerlink.LogDir(os.Getenv)
	if o.Container != nil {
		dir = o.Container.LogDir
	}
	return caller.Options{Logger: cmp.Or(o.Logger, workerlink.FileLogger(dir))}.WithoutLogin().Logger
}

// complete fills in the other defaults.
func (o *Options) complete() (err error) {
	if o.FileSystem != nil && o.StateDir == "" {
		return errors.New("appmaster: FileSystem needs a StateDir on it")
	}
	if o.StoragePatience < 0 {
		return errors.New("appmaster: StoragePatience is negative")
	}
	o.StoragePatience = cmp.Or(o.StoragePatience, defaultStoragePatience)
	var filled caller.Options
	o.Config, filled, err = o.caller().InContainer(o.Config)
	o.Credentials, o.Logger, o.Dial = filled.Credentials, filled.Logger, filled.Dial
	return err
}

// findContainer runs once the attempt is known, since an unmanaged ApplicationMaster may be in
// some other application's container.
func (o *Options) findContainer(id yarn.AttemptID) error {
	if o.Container != nil {
		return nil
	}
	container, err := yarnconf.LoadContainer()
	switch {
	case err == nil && container.ID.Attempt == id:
		o.Container = container
	case err == nil || errors.Is(err, yarnconf.ErrNotInContainer):
		o.Container = new(yarnconf.Container)
	default:
		return err
	}
	return nil
}
