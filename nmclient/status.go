package nmclient

import (
	"context"

	"github.com/yarnkit/yarnkit/internal/am"
	"github.com/yarnkit/yarnkit/internal/wire/convert"
	"github.com/yarnkit/yarnkit/protocol"
	"github.com/yarnkit/yarnkit/yarn"
)

// Status asks the NodeManager about the container. A node forgets one a few seconds after its
// completion, and the error then matches [yarn.ErrContainerNotFound].
func (c *Client) Status(ctx context.Context, container yarn.Container) (yarn.ContainerStatus, error) {
	var status yarn.ContainerStatus
	err := c.await(ctx, OpStatus, container, func(ctx context.Context, node stub) (err error) {
		status, err = sendStatus(ctx, node, container.ID)
		return err
	})
	return status, err
}

// StatusAsync is [Client.Status], but returns at once and answers through the [Handler].
func (c *Client) StatusAsync(container yarn.Container) {
	answer := Status{Container: container}
	c.enqueue(context.Background(), container, func(ctx context.Context, node stub) (err error) {
		answer.Status, err = sendStatus(ctx, node, container.ID)
		return err
	}, func(err error) {
		c.link.Queue.Post(c.report(OpStatus, container, err, func(ctx context.Context) { c.handler.OnContainerStatus(ctx, answer) }))
	})
}

func sendStatus(ctx context.Context, node stub, id yarn.ContainerID) (yarn.ContainerStatus, error) {
	reply, err := node.GetContainerStatuses(ctx, &protocol.GetContainerStatusesRequest{ContainerId: idList(id)})
	if err := am.FirstFailure("getContainerStatuses", reply.GetFailedRequests(), err); err != nil {
		return yarn.ContainerStatus{}, err
	}
	if len(reply.GetStatus()) == 0 {
		return yarn.ContainerStatus{}, yarn.ErrContainerNotFound
	}
	return convert.ContainerStatus(reply.GetStatus()[0]), nil
}
