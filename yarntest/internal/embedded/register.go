package embedded

import (
	"context"
	"slices"

	"github.com/yarnkit/yarnkit/internal/rpc"
	"github.com/yarnkit/yarnkit/protocol"
)

// caller returns the attempt whose token opened the connection.
func (s masterService) caller(ctx context.Context) (*attempt, masterIdentity, error) {
	id, err := identifyMaster(rpc.CallerFrom(ctx).TokenIdentifier)
	return s.attempt(id.Attempt), id, err
}

// gone reports whether the ResourceManager no longer deals with an attempt. One
// that had finished before a restart can still confirm that, and no more.
func (at *attempt) gone() bool { return at.over() || at.app.ended() && at.last == nil }

// RegisterApplicationMaster opens an attempt's session. Only an unmanaged
// ApplicationMaster that keeps containers may do so twice.
func (s masterService) RegisterApplicationMaster(ctx context.Context, request *protocol.RegisterApplicationMasterRequest) (*protocol.RegisterApplicationMasterResponse, error) {
	at, _, err := s.caller(ctx)
	if err != nil {
		return nil, err
	}
	app := at.app
	switch repeatable := app.spec.GetUnmanagedAm() && app.keepsContainers(); {
	case at.gone():
		return nil, invalidMasterRequest.with("Application doesn't exist in cache %s", at.id)
	case at.last != nil && !repeatable:
		return nil, invalidMasterRequest.with("Application Master is already registered : %s", app.id)
	}
	s.heardFrom(at)
	at.last = &protocol.AllocateResponse{ResponseId: new(int32(0))}
	at.host, at.port, at.trackingURL = request.GetHost(), request.GetRpcPort(), request.GetTrackingUrl()
	at.state, app.state = protocol.YarnApplicationAttemptState_APP_ATTEMPT_RUNNING, protocol.YarnApplicationState_RUNNING

	reply := &protocol.RegisterApplicationMasterResponse{
		MaximumCapability:      s.types.encode(s.maximum),
		Queue:                  new(app.queue.path()),
		ApplicationAcls:        app.spec.GetAmContainerSpec().GetApplicationAcls(),
		ResourceTypes:          s.types.describe(),
		SchedulerResourceTypes: []protocol.SchedulerResourceTypes{protocol.SchedulerResourceTypes_MEMORY},
	}
	if s.config.Dominant {
		reply.SchedulerResourceTypes = append(reply.SchedulerResourceTypes, protocol.SchedulerResourceTypes_CPU)
	}
	if app.keepsContainers() {
		at.tokenSent, app.survivors = nil, nil
		workers := slices.DeleteFunc(app.held(), func(a *allocation) bool { return a.id == at.master })
		reply.ContainersFromPreviousAttempts, reply.NmTokensFromPreviousAttempts = s.handOver(at, workers)
	}
	return reply, nil
}
