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
	// Logger receives a record of each retry and recovery. Nil discards them. Its handler is called in
	// order, on a goroutine of its own, and may call any method of the client. If it falls 10,000
	// records behind, further ones are dropped and counted.
	Logger *slog.Logger
	// Dial opens connections. Nil uses the network.
	Dial yarn.Dialer
	// Trace is called around each RPC. It and Dial may call the client, but not Unregister, which would
	// wait for the very RPC that they are holding up.
	Trace yarn.Tracer
	// Container describes the ApplicationMaster's own container. The client lists its containers in that
	// log folder, for applogs, and removes that staging folder after Unregister. Nil means
	// [yarnconf.LoadContainer], if the process runs in a container.
	Container *yarnconf.Container

	// The notices below are callbacks like those of a Handler, and come through the same queue.

	// OnRejected is called for a request that the ResourceManager will not serve. If it is nil, a
	// rejection ends Run.
	OnRejected func(context.Context, Rejection)
	// OnSurvivors is called with running containers of earlier attempts that the ResourceManager found
	// only after Register. If it is nil, they are released.
	OnSurvivors func(context.Context, []yarn.Container)
	// OnMissed is called with containers of earlier attempts that ended before this attempt could take
	// them over.
	OnMissed func(context.Context, []yarn.ContainerStatus)
	// OnPreemption is called when the scheduler first warns of preemption, and whenever the warning
	// changes.
	OnPreemption func(context.Context, Preemption)
	// OnNodesChanged is called with nodes that have joined, failed or begun to be decommissioned. A
	// change of label is not reported.
	OnNodesChanged func(context.Context, []yarn.NodeReport)
	// OnUpdated is called with the outcome of Resize, Promote and Demote. If it is nil, failures are
	// logged.
	OnUpdated func(context.Context, Update)
}
