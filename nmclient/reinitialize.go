package nmclient

import (
	"context"

	"google.golang.org/grpc"

	"github.com/yarnkit/yarnkit/protocol"
	"github.com/yarnkit/yarnkit/yarn"
)

// ReinitializeOptions adjust [Client.Reinitialize].
type ReinitializeOptions struct {
	// KeepPrevious keeps the old launch until [Client.Commit], for [Client.Rollback]. The node then
	// rolls back by itself if the new process fails; otherwise such a failure ends the container.
	KeepPrevious bool
}

// Reinitialize replaces a running container's process with that of l, once l's files are fetched.
// The container keeps its id and gets no completion. Like Restart and Rollback, it returns before
// the work is done, and the node refuses a second such call meanwhile.
func (c *Client) Reinitialize(ctx context.Context, container yarn.Container, l yarn.Launch, options ReinitializeOptions) error {
	launchContext, err := c.launchContext(l)
	if err != nil {
		return wrap(OpReinitialize, container, err)
	}
	return c.await(ctx, OpReinitialize, container, func(ctx context.Context, node stub) error {
		launchContext.Tokens = c.tokenFile()
		_, err := node.ReInitializeContainer(ctx, &protocol.ReInitializeContainerRequest{
			ContainerId:            protocol.FromContainerID(container.ID),
			ContainerLaunchContext: launchContext,
			AutoCommit:             new(!options.KeepPrevious),
		})
		return err
	})
}

// Restart kills the container's process and runs the same launch again.
func (c *Client) Restart(ctx context.Context, container yarn.Container) error {
	return c.await(ctx, OpRestart, container, callWithID(container.ID, stub.RestartContainer))
}

// Rollback returns to the launch that the last [Client.Reinitialize] kept.
func (c *Client) Rollback(ctx context.Context, container yarn.Container) error {
	return c.await(ctx, OpRollback, container, callWithID(container.ID, stub.RollbackLastReInitialization))
}

// Commit drops the launch that the last [Client.Reinitialize] kept.
func (c *Client) Commit(ctx context.Context, container yarn.Container) error {
	return c.await(ctx, OpCommit, container, callWithID(container.ID, stub.CommitLastReInitialization))
}

func callWithID[Reply any](id yarn.ContainerID, method func(stub, context.Context, *protocol.ContainerID, ...grpc.CallOption) (Reply, error)) func(context.Context, stub) error {
	return func(ctx context.Context, node stub) error {
		_, err := method(node, ctx, protocol.FromContainerID(id))
		return err
	}
}
