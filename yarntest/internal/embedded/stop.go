package embedded

import (
	"context"

	"github.com/yarnkit/yarnkit/internal/rpc"
	"github.com/yarnkit/yarnkit/protocol"
	"github.com/yarnkit/yarnkit/yarn"
)

// StopContainers kills containers. It succeeds for one that has recently stopped.
func (s nodeService) StopContainers(ctx context.Context, request *protocol.StopContainersRequest) (*protocol.StopContainersResponse, error) {
	reply := &protocol.StopContainersResponse{}
	for _, id := range request.GetContainerId() {
		l, err := s.find(ctx, id.Value(), "stop")
		if err != nil {
			reply.FailedRequests = append(reply.FailedRequests, failure(id.Value(), err))
			continue
		}
		l.kill(exitKilledByMaster, killedByMaster)
		reply.SucceededRequests = append(reply.SucceededRequests, id)
	}
	return reply, nil
}

// GetContainerStatuses reports on containers, until their ApplicationMaster has
// acknowledged their completion.
func (s nodeService) GetContainerStatuses(ctx context.Context, request *protocol.GetContainerStatusesRequest) (*protocol.GetContainerStatusesResponse, error) {
	reply := &protocol.GetContainerStatusesResponse{}
	for _, id := range request.GetContainerId() {
		l, err := s.find(ctx, id.Value(), "get status for")
		if err == nil && s.node.launches[l.ID] == nil {
			err = yarnException.with("Container %s was recently stopped on node manager.", l.ID)
		}
		if err != nil {
			reply.FailedRequests = append(reply.FailedRequests, failure(id.Value(), err))
			continue
		}
		reply.Status = append(reply.Status, s.status(l))
	}
	return reply, nil
}

func (s nodeService) find(ctx context.Context, id yarn.ContainerID, action string) (*launch, error) {
	caller, err := identify[nodeIdentity](rpc.CallerFrom(ctx).TokenIdentifier)
	if err != nil {
		return nil, err
	}
	if caller.Attempt.App != id.Attempt.App {
		return nil, yarnException.with("%s attempted to %s non-application container : %s", caller.Attempt, action, id)
	}
	l := s.launchOn(s.node, id)
	if l == nil {
		return nil, yarnException.with("Container %s is not handled by this NodeManager", id)
	}
	return l, nil
}
