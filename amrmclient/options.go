package amrmclient

import (
	"context"
	"log/slog"

	"github.com/yarnkit/yarnkit/auth"
	"github.com/yarnkit/yarnkit/yarn"
	"github.com/yarnkit/yarnkit/yarnconf"
)

// Options configure a [Client]. The zero value suits an ApplicationMaster that YARN launched.
type Options struct {
	// Credentials must hold the attempt's token. Nil loads the container's own. An unmanaged
	// ApplicationMaster gets them from appsubmit.
	Credentials *auth.Credentials
	// Logger hears of each retry and recovery. Nil discards.
	Logger *slog.Logger
	// Dial opens connections. Nil uses the network.
	Dial yarn.Dialer
	// Trace is called around each RPC.
	Trace yarn.Tracer
	// Container names the log folder, where the client lists containers for applogs, and the
	// staging folder, which it removes after Unregister. Nil loads it where there is one.
	Container *yarnconf.Container

	// The notices below are callbacks like those of a Handler, and come through the same queue.

	// OnRejected hears of a request that the ResourceManager will not serve. If it is nil, a
	// rejection ends Run.
	OnRejected func(context.Context, Rejection)
	// OnSurvivors hears of running containers of earlier attempts that the ResourceManager found
	// only after Register. If it is nil, they are released.
	OnSurvivors func(context.Context, []yarn.Container)
	// OnMissed hears of containers of earlier attempts that ended before this one could adopt them.
	OnMissed func(context.Context, []yarn.ContainerStatus)
	// OnPreemption hears a warning when it is first given, and when it changes.
	OnPreemption func(context.Context, Preemption)
	// OnNodesChanged hears of nodes that joined, failed or began to drain. A change of label is not reported.
	OnNodesChanged func(context.Context, []yarn.NodeReport)
	// OnUpdated hears the outcome of Resize, Promote and Demote. If it is nil, failures are logged.
	OnUpdated func(context.Context, Update)
}
