package worker

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/yarnkit/yarnkit/client"
	"github.com/yarnkit/yarnkit/internal/pace"
	"github.com/yarnkit/yarnkit/yarn"
)

// watchInterval spaces a worker's questions to the ResourceManager, and limits each.
const watchInterval = 10 * time.Second

var errApplicationEnded = errors.New("the application has ended")

// watchApplication is for the time in which a worker has no ApplicationMaster. It calls leave if
// the ResourceManager says that none will come. A NodeManager would kill the worker then, but it
// may be dead. The returned function ends the watch.
func (o *Options) watchApplication(ctx context.Context, leave context.CancelCauseFunc) (stop func()) {
	ctx, cancel := context.WithCancel(ctx)
	var watching sync.WaitGroup
	watching.Go(func() {
		for pace.Sleep(ctx, watchInterval) == nil {
			ended, err := o.applicationEnded(ctx)
			if ended {
				o.Logger.Info("leaving, as the application has ended")
				leave(errApplicationEnded)
			} else if err != nil {
				o.Logger.Debug("could not ask the ResourceManager about the application", "error", err)
			}
		}
	})
	return func() {
		cancel()
		watching.Wait()
	}
}

func (o *Options) applicationEnded(ctx context.Context) (bool, error) {
	id, err := yarn.ParseContainerID(o.getenv("CONTAINER_ID"))
	if err != nil {
		return false, err
	}
	rm, err := client.New(o.Config, client.Options(o.caller()))
	if err != nil {
		return false, err
	}
	defer rm.Close()
	ctx, cancel := context.WithTimeout(ctx, watchInterval)
	defer cancel()
	report, err := rm.Application(ctx, id.Attempt.App)
	return report.State.Ended() || errors.Is(err, yarn.ErrApplicationNotFound), err
}
