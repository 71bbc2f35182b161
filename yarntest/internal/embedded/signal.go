package embedded

import (
	"context"
	"syscall"

	"github.com/yarnkit/yarnkit/protocol"
)

// signalsInFlight is how many signals may wait for one container. The kernel too merges repeats.
const signalsInFlight = 8

var signalOf = map[protocol.SignalContainerCommand]syscall.Signal{
	protocol.SignalContainerCommand_OUTPUT_THREAD_DUMP: syscall.SIGQUIT,
	protocol.SignalContainerCommand_GRACEFUL_SHUTDOWN:  syscall.SIGTERM,
	protocol.SignalContainerCommand_FORCEFUL_SHUTDOWN:  syscall.SIGKILL,
}

// SignalToContainer signals a container's processes. It succeeds for one that is not running.
func (s nodeService) SignalToContainer(_ context.Context, request *protocol.SignalContainerRequest) (*protocol.SignalContainerResponse, error) {
	s.launchOn(s.node, request.GetContainerId().Value()).signal(request.GetCommand())
	return &protocol.SignalContainerResponse{}, nil
}

// SignalToContainer passes a signal on to the container's node.
func (s clientService) SignalToContainer(_ context.Context, request *protocol.SignalContainerRequest) (*protocol.SignalContainerResponse, error) {
	id := request.GetContainerId().Value()
	if s.allocation(id) == nil {
		return nil, yarnException.with("Trying to signal an absent container %s", id)
	}
	s.launches[id].signal(request.GetCommand())
	return &protocol.SignalContainerResponse{}, nil
}

// signal does nothing for a nil launch. Unlike kill, it leaves the result to the process.
func (l *launch) signal(command protocol.SignalContainerCommand) {
	if l == nil || l.ended {
		return
	}
	select {
	case l.signals <- signalOf[command]:
	default:
	}
}
