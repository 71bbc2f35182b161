package nmclient

import (
	"context"
	"fmt"

	"github.com/yarnkit/yarnkit/internal/am"
	"github.com/yarnkit/yarnkit/protocol"
	"github.com/yarnkit/yarnkit/yarn"
)

// Stop asks the NodeManager to end the container: SIGTERM, then SIGKILL a moment later. It does not
// wait for the process to exit; a completion with [yarn.ExitStopped] reports that. Stopping a
// container that has just ended succeeds.
func (c *Client) Stop(ctx context.Context, container yarn.Container) error {
	return c.await(ctx, OpStop, container, stopCall(container.ID))
}

// StopAsync is [Client.Stop], but returns at once and answers through the [Handler].
func (c *Client) StopAsync(container yarn.Container) {
	c.enqueue(context.Background(), container, stopCall(container.ID), func(err error) {
		c.link.Queue.Post(c.report(OpStop, container, err, func(ctx context.Context) {
			c.handler.OnContainerStopped(ctx, Stopped{Container: container})
		}))
	})
}

func stopCall(id yarn.ContainerID) func(context.Context, stub) error {
	return func(ctx context.Context, node stub) error {
		reply, err := node.StopContainers(ctx, &protocol.StopContainersRequest{ContainerId: idList(id)})
		return am.FirstFailure("stopContainers", reply.GetFailedRequests(), err)
	}
}

// Signal sends a signal to the container's process.
func (c *Client) Signal(ctx context.Context, container yarn.Container, signal yarn.Signal) error {
	if signal < yarn.SignalQuit || signal > yarn.SignalKill {
		return wrap(OpSignal, container, fmt.Errorf("%w: %d is not one of package yarn's signals", yarn.ErrInvalidRequest, signal))
	}
	return c.await(ctx, OpSignal, container, func(ctx context.Context, node stub) error {
		_, err := node.SignalToContainer(ctx, &protocol.SignalContainerRequest{
			ContainerId: protocol.FromContainerID(container.ID),
			Command:     protocol.SignalContainerCommand(signal).Enum(),
		})
		return err
	})
}

func idList(id yarn.ContainerID) []*protocol.ContainerID {
	return []*protocol.ContainerID{protocol.FromContainerID(id)}
}
