package nmclient

import (
	"context"
	"fmt"

	"github.com/yarnkit/yarnkit/yarn"
)

// Handler receives the outcome of each async call, exactly once. The Run method of amrmclient calls
// it, one callback at a time, with Run's context. It is not called after that client has
// unregistered or been closed.
type Handler interface {
	// OnContainerStarted means that the NodeManager has accepted the launch. If a download or the
	// program itself fails, that comes later, as the completion.
	OnContainerStarted(ctx context.Context, started Started)
	// OnContainerStopped means that the NodeManager is killing the process. The completion may
	// come before or after it.
	OnContainerStopped(ctx context.Context, stopped Stopped)
	// OnContainerStatus answers [Client.StatusAsync].
	OnContainerStatus(ctx context.Context, status Status)
	// OnContainerError reports that one of those three failed. After a failed start, the
	// container's completion follows.
	OnContainerError(ctx context.Context, err *Error)
}

// HandlerFuncs makes a [Handler] of plain functions. A nil one ignores its callback.
type HandlerFuncs struct {
	Started func(context.Context, Started)
	Stopped func(context.Context, Stopped)
	Status  func(context.Context, Status)
	Error   func(context.Context, *Error)
}

// OnContainerStarted calls h.Started.
func (h HandlerFuncs) OnContainerStarted(ctx context.Context, s Started) {
	callIfSet(ctx, h.Started, s)
}

// OnContainerStopped calls h.Stopped.
func (h HandlerFuncs) OnContainerStopped(ctx context.Context, s Stopped) {
	callIfSet(ctx, h.Stopped, s)
}

// OnContainerStatus calls h.Status.
func (h HandlerFuncs) OnContainerStatus(ctx context.Context, s Status) { callIfSet(ctx, h.Status, s) }

// OnContainerError calls h.Error.
func (h HandlerFuncs) OnContainerError(ctx context.Context, err *Error) { callIfSet(ctx, h.Error, err) }

func callIfSet[T any](ctx context.Context, f func(context.Context, T), value T) {
	if f != nil {
		f(ctx, value)
	}
}

// Started is the outcome of a start.
type Started struct {
	Container yarn.Container
	// ServiceData is what the node's auxiliary services tell applications, by service name.
	ServiceData map[string][]byte
}

// Stopped is the outcome of a stop.
type Stopped struct {
	Container yarn.Container
}

// Status is the outcome of a status query.
type Status struct {
	Container yarn.Container
	Status    yarn.ContainerStatus
}

// Op names an operation on a container.
type Op string

// The operations. Only the first three have an async form, and so reach a [Handler].
const (
	OpStart         Op = "start"
	OpStop          Op = "stop"
	OpStatus        Op = "status"
	OpSignal        Op = "signal"
	OpLocalize      Op = "localize"
	OpLocalizations Op = "localizations"
	OpReinitialize  Op = "reinitialize"
	OpRestart       Op = "restart"
	OpRollback      Op = "rollback"
	OpCommit        Op = "commit"
)

// Error is a failed operation on a container. Every error that a [Client]'s operations return is one.
type Error struct {
	Op        Op
	Container yarn.Container
	// Err matches [yarn.ErrContainerNotFound] if the container is gone.
	Err error
}

// Error names the operation, the container and its node, and gives the cause.
func (e *Error) Error() string {
	return fmt.Sprintf("%s of %v on %v: %v", e.Op, e.Container.ID, e.Container.Node, e.Err)
}

// Unwrap returns e.Err.
func (e *Error) Unwrap() error { return e.Err }
