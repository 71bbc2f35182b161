package workerlink

import (
	"context"
	"errors"
	"io"
	"strings"
	"sync"
	"time"

	"github.com/yarnkit/yarnkit/client"
	"github.com/yarnkit/yarnkit/hadoopfs"
	"github.com/yarnkit/yarnkit/internal/caller"
	"github.com/yarnkit/yarnkit/internal/pace"
	"github.com/yarnkit/yarnkit/yarn"
	"github.com/yarnkit/yarnkit/yarnconf"
)

const (
	// FirstContact is the patience of a container that has never reached an ApplicationMaster. It is
	// short because only the container's exit can tell anybody that the way is blocked.
	FirstContact = time.Minute
	// watchInterval spaces a container's questions to the ResourceManager, and limits each.
	watchInterval = 10 * time.Second
)

// ErrApplicationEnded says that no ApplicationMaster will come.
var ErrApplicationEnded = errors.New("the application has ended")

// A Cluster is whom a container asks while it has no ApplicationMaster.
type Cluster struct {
	Config *yarnconf.Config
	// Caller must be complete.
	Caller caller.Options
	Getenv func(string) string
	// FileSystem holds the address file. If it is nil, the file's URL says which does.
	FileSystem hadoopfs.FS
}

// LatestAddress returns where the latest attempt listens, or else known.
func (c Cluster) LatestAddress(ctx context.Context, known string) (_ string, err error) {
	fsys, name := c.FileSystem, c.Getenv(EnvAddressFile)
	if name == "" {
		return known, nil
	}
	// A file system that has frozen must not keep the container from trying the address that it has.
	ctx, cancel := context.WithTimeout(ctx, 10*time.Second)
	defer cancel()
	if fsys == nil {
		fsys, name, err = hadoopfs.Open(c.Config, name, c.Caller.ForStorage())
		if err != nil {
			return known, err
		}
		defer fsys.Close()
	}
	const longestAddress = 512
	file, err := fsys.Open(ctx, name, 0, longestAddress)
	if err != nil {
		return known, err
	}
	defer file.Close()
	text, err := io.ReadAll(file)
	if err != nil {
		return known, err
	}
	return strings.TrimSpace(string(text)), nil
}

// WatchApplication calls leave with [ErrApplicationEnded] if the ResourceManager says so. A NodeManager
// would kill the container then, but it may be dead. The returned function ends the watch.
func (c Cluster) WatchApplication(ctx context.Context, leave context.CancelCauseFunc) (stop func()) {
	ctx, cancel := context.WithCancel(ctx)
	var watching sync.WaitGroup
	watching.Go(func() {
		for pace.Sleep(ctx, watchInterval) == nil {
			ended, err := c.applicationEnded(ctx)
			if ended {
				c.Caller.Logger.Info("leaving, as the application has ended")
				leave(ErrApplicationEnded)
			} else if err != nil {
				c.Caller.Logger.Debug("could not ask the ResourceManager about the application", "error", err)
			}
		}
	})
	return func() {
		cancel()
		watching.Wait()
	}
}

func (c Cluster) applicationEnded(ctx context.Context) (bool, error) {
	id, err := yarn.ParseContainerID(c.Getenv("CONTAINER_ID"))
	if err != nil {
		return false, err
	}
	rm, err := client.New(c.Config, client.Options(c.Caller))
	if err != nil {
		return false, err
	}
	defer rm.Close()
	ctx, cancel := context.WithTimeout(ctx, watchInterval)
	defer cancel()
	report, err := rm.Application(ctx, id.Attempt.App)
	return report.State.Ended() || errors.Is(err, yarn.ErrApplicationNotFound), err
}
