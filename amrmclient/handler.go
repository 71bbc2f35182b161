package amrmclient

import (
	"context"

	"github.com/yarnkit/yarnkit/yarn"
)

// Handler is told when containers are allocated and when they end. [Client.Run] calls it, one
// callback at a time, with Run's context. The slices are never empty, and the handler may keep them.
type Handler interface {
	// OnContainersAllocated delivers newly granted containers. Start or release each one: it counts
	// against the queue until it ends. One that is not started expires after 10 minutes.
	OnContainersAllocated(ctx context.Context, allocations []Allocation)
	// OnContainersCompleted reports, once, the end of each container that was delivered. It comes
	// after the outcome of that container's start.
	OnContainersCompleted(ctx context.Context, completions []Completion)
}

// HandlerFuncs makes a [Handler] of plain functions. A nil one ignores its callback.
type HandlerFuncs struct {
	Allocated func(context.Context, []Allocation)
	Completed func(context.Context, []Completion)
}

// OnContainersAllocated calls h.Allocated.
func (h HandlerFuncs) OnContainersAllocated(ctx context.Context, allocations []Allocation) {
	if h.Allocated != nil {
		h.Allocated(ctx, allocations)
	}
}

// OnContainersCompleted calls h.Completed.
func (h HandlerFuncs) OnContainersCompleted(ctx context.Context, completions []Completion) {
	if h.Completed != nil {
		h.Completed(ctx, completions)
	}
}

// Allocation is a container and the request that it was granted for.
type Allocation struct {
	Container yarn.Container
	// Request is nil for a container that an earlier attempt started.
	Request *Request
	// Value is the request's [RequestSpec.Value].
	Value any
}

// Completion is an [Allocation] that has ended.
type Completion struct {
	Allocation
	Status yarn.ContainerStatus
}

// Rejection reports containers of a request that will never be granted.
type Rejection struct {
	Request *Request
	// Value is the request's [RequestSpec.Value].
	Value any
	// Count is how many of the request's containers will not come.
	Count int
	// Err says why. It matches [yarn.ErrInvalidPartition], [yarn.ErrInvalidRequest] or
	// [ErrNotPlaced] where one of them is the cause.
	Err error
}

// Preemption warns that the scheduler wants resources back, and will soon kill containers to get
// them.
type Preemption struct {
	// Containers will be killed unless the application releases as much by other means.
	Containers []yarn.ContainerID
	// Strict containers will be killed regardless.
	Strict []yarn.ContainerID
	// Resource is how much to release in order to save Containers. The scheduler states it as a number
	// of minimum-size containers that take the same share of the cluster, so it can exceed their real
	// size.
	Resource yarn.Resource
}

// Update is the outcome of a resize, promotion or demotion.
type Update struct {
	// Container is the container as the ResourceManager now has it.
	Container yarn.Container
	// Err is nil if both the ResourceManager and the NodeManager have accepted the change.
	Err error
}
