package client

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/yarnkit/yarnkit/internal/pace"
	"github.com/yarnkit/yarnkit/internal/wire/convert"
	"github.com/yarnkit/yarnkit/protocol"
	"github.com/yarnkit/yarnkit/yarn"
)

// Kill ends an application, and waits until its report says so. The reason, if
// any, is added to its diagnostics. Killing one that has already ended changes nothing, and is no
// error.
func (c *Client) Kill(ctx context.Context, id yarn.ApplicationID, reason string) error {
	request := &protocol.KillApplicationRequest{ApplicationId: protocol.FromApplicationID(id), Diagnostics: unlessZero(reason)}
	return pace.Poll(ctx, func() (done, changed bool, err error) {
		reply, err := c.stub.ForceKillApplication(ctx, request)
		if !reply.GetIsKillCompleted() {
			return false, false, err
		}
		// For an unmanaged application, the ResourceManager says "completed" before it has begun.
		report, err := c.Application(ctx, id)
		if errors.Is(err, yarn.ErrApplicationNotFound) {
			return true, false, nil
		}
		return report.State.Ended(), false, err
	})
}

// FailAttempt fails an attempt, and returns without waiting for its end. Another one starts if the
// application has attempts left.
func (c *Client) FailAttempt(ctx context.Context, id yarn.AttemptID) error {
	_, err := c.stub.FailApplicationAttempt(ctx, &protocol.FailApplicationAttemptRequest{ApplicationAttemptId: protocol.FromAttemptID(id)})
	return err
}

// Move puts an application, with the containers that it holds, in another queue.
func (c *Client) Move(ctx context.Context, id yarn.ApplicationID, queue string) error {
	_, err := c.stub.MoveApplicationAcrossQueues(ctx, &protocol.MoveApplicationAcrossQueuesRequest{
		ApplicationId: protocol.FromApplicationID(id),
		TargetQueue:   &queue,
	})
	return err
}

// SetPriority changes an application's rank in its queue; higher goes first. It returns the
// priority now in force, which the cluster caps at yarn.cluster.max-application-priority. The Fair
// Scheduler refuses the call.
func (c *Client) SetPriority(ctx context.Context, id yarn.ApplicationID, priority int32) (int32, error) {
	reply, err := c.stub.UpdateApplicationPriority(ctx, &protocol.UpdateApplicationPriorityRequest{
		ApplicationId:       protocol.FromApplicationID(id),
		ApplicationPriority: &protocol.Priority{Priority: &priority},
	})
	return reply.GetApplicationPriority().GetPriority(), err
}

// SetExpiry makes the ResourceManager kill an application at a time in the future. A queue with a
// maximum lifetime may choose an earlier time; the application's report has the one that applies.
func (c *Client) SetExpiry(ctx context.Context, id yarn.ApplicationID, at time.Time) error {
	_, err := c.stub.UpdateApplicationTimeouts(ctx, &protocol.UpdateApplicationTimeoutsRequest{
		ApplicationId: protocol.FromApplicationID(id),
		ApplicationTimeouts: []*protocol.ApplicationUpdateTimeoutMap{{
			ApplicationTimeoutType: protocol.ApplicationTimeoutType_APP_TIMEOUT_LIFETIME.Enum(),
			ExpireTime:             new(at.UTC().Format(convert.ExpiryLayout)),
		}},
	})
	return err
}

// Signal sends a signal to a container's process. It arrives with the node's next heartbeat, after
// the call has returned.
func (c *Client) Signal(ctx context.Context, id yarn.ContainerID, signal yarn.Signal) error {
	if _, known := protocol.SignalContainerCommand_name[int32(signal)]; !known {
		return fmt.Errorf("%w: %d is not one of the signals of package yarn", yarn.ErrInvalidRequest, signal)
	}
	_, err := c.stub.SignalToContainer(ctx, &protocol.SignalContainerRequest{
		ContainerId: protocol.FromContainerID(id),
		Command:     protocol.SignalContainerCommand(signal).Enum(),
	})
	return err
}
