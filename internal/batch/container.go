package batch

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/signal"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/cenkalti/backoff/v4"

	"github.com/yarnkit/yarnkit/appmaster"
	"github.com/yarnkit/yarnkit/hadoopfs"
	"github.com/yarnkit/yarnkit/internal/files/outage"
	"github.com/yarnkit/yarnkit/internal/format/manifest"
	"github.com/yarnkit/yarnkit/internal/format/result"
	"github.com/yarnkit/yarnkit/yarn"
	"github.com/yarnkit/yarnkit/yarnconf"
)

const (
	// MasterRole is the role of the ApplicationMaster. The others are the program's to name.
	MasterRole = "master"

	// The role is an argument, since a variable would also reach the programs that a task runs.
	roleFlag = "-yarnkit-role="

	// storagePatience is how long a worker waits for the file system.
	storagePatience = 30 * time.Minute
)

// Role returns the role that this process was started in. The submitter has none.
func Role() (role string, inContainer bool) {
	if len(os.Args) != 2 {
		return "", false
	}
	return strings.CutPrefix(os.Args[1], roleFlag)
}

// A Container is what a process of any role but the submitter's has at hand.
type Container struct {
	Config *yarnconf.Config
	// Dir is the container's working directory.
	Dir string

	files   []yarn.LocalFile
	fsys    hadoopfs.FS
	staging string
	// retry is the ApplicationMaster's, or else retryInWorker.
	retry outage.Retry
}

// Play reads the plan and calls play, whose context a worker's SIGTERM ends. It returns the exit code.
func Play[Plan any](role string, play func(context.Context, *Container, *Plan) error) int {
	ctx := context.Background()
	if role != MasterRole {
		var stop context.CancelFunc
		ctx, stop = signal.NotifyContext(ctx, syscall.SIGTERM)
		defer stop()
	}
	var plan Plan
	c, err := openContainer(&plan)
	if err == nil {
		defer c.fsys.Close()
		err = play(ctx, c, &plan)
	}
	if err == nil {
		return 0
	}
	fmt.Fprintln(os.Stderr, err)
	if ctx.Err() != nil {
		return 128 + int(syscall.SIGTERM)
	}
	return 1
}

func openContainer[Plan any](plan *Plan) (*Container, error) {
	container, err := yarnconf.LoadContainer()
	if err != nil {
		return nil, err
	}
	if err := readPlan(plan); err != nil {
		return nil, err
	}
	c := &Container{files: container.Files, retry: retryInWorker}
	if c.Dir, err = os.Getwd(); err != nil {
		return nil, err
	}
	if c.Config, err = yarnconf.Load(); err != nil {
		return nil, err
	}
	c.fsys, c.staging, err = hadoopfs.Open(c.Config, container.StagingDir, hadoopfs.Options{})
	return c, err
}

// launch runs this program in a role. The manifest goes in a variable if that is how it came, so
// that a node which has the executable need fetch nothing.
func (c *Container) launch(m *appmaster.Master, role string, env map[string]string) yarn.Launch {
	l := m.Self(roleFlag + role)
	l.Env, l.Files = env, c.files
	if content := os.Getenv(manifest.EnvContent); content != "" {
		l.Env[manifest.EnvContent], l.Files = content, Without(l.Files, manifest.Name)
	}
	return l
}

// Without returns files less one that workers do not need.
func Without(files []yarn.LocalFile, name string) []yarn.LocalFile {
	return slices.DeleteFunc(slices.Clone(files), func(f yarn.LocalFile) bool { return f.Name == name })
}

func (c *Container) results() result.Folder { return result.Beside(c.fsys, c.staging) }

// RunMaster is [appmaster.Run], and leaves the container's outages to that ApplicationMaster.
func (c *Container) RunMaster(ctx context.Context, job func(context.Context, *appmaster.Master) error) error {
	return appmaster.Run(ctx, appmaster.Options{}, func(ctx context.Context, m *appmaster.Master) error {
		c.retry = outage.RetryOf(ctx)
		return job(ctx, m)
	})
}

// ThroughOutage calls op until the file system does it, refuses it or lacks the file. An
// ApplicationMaster shows what it waits for, and after 30 minutes leaves the job to its next attempt.
// Work that may take minutes must not use the context that op is given, which limits one try.
func (c *Container) ThroughOutage(ctx context.Context, what string, op func(context.Context) error) error {
	var missing error
	err := c.retry(ctx, what, func(ctx context.Context) error {
		err := op(ctx)
		if errors.Is(err, fs.ErrNotExist) {
			missing = fmt.Errorf("%s: %w", what, err)
			return nil
		}
		return err
	})
	return cmp.Or(err, missing)
}

func retryInWorker(ctx context.Context, what string, op func(context.Context) error) error {
	pauses := backoff.NewExponentialBackOff(backoff.WithMaxInterval(5*time.Second), backoff.WithMaxElapsedTime(storagePatience))
	var noted sync.Once
	return backoff.RetryNotify(func() error {
		err := op(ctx)
		if outage.IsRefusal(err) {
			return backoff.Permanent(err)
		}
		return err
	}, backoff.WithContext(pauses, ctx), func(err error, _ time.Duration) {
		noted.Do(func() { fmt.Fprintf(os.Stderr, "%s: waiting for the file system: %v\n", what, err) })
	})
}
