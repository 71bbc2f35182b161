package worker

import (
	"context"
	"os/signal"
	"syscall"
	"time"

	"github.com/yarnkit/yarnkit/internal/workerlink"
)

// stopGrace returns the StopGrace of this worker's pool or gang.
func (o *Options) stopGrace() time.Duration {
	grace, _ := time.ParseDuration(o.getenv(workerlink.EnvStopGrace)) // Without one, it is not set.
	return max(grace, 0)
}

// untilTerminated returns a context that SIGTERM ends, if the worker was promised time after that.
// A worker that is a goroutine of a test leaves the process's signals alone.
func (o *Options) untilTerminated(ctx context.Context) (context.Context, context.CancelFunc) {
	if o.Env != nil || o.stopGrace() == 0 {
		return ctx, func() {}
	}
	return signal.NotifyContext(ctx, syscall.SIGTERM)
}
