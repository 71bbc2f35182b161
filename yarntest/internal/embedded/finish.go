package embedded

import (
	"context"

	"github.com/yarnkit/yarnkit/protocol"
	"github.com/yarnkit/yarnkit/yarntest/internal/embedded/scheduler"
)

// FinishApplicationMaster ends an application. The first reply to a managed
// ApplicationMaster is "not yet", and its containers last until it exits.
func (s masterService) FinishApplicationMaster(ctx context.Context, request *protocol.FinishApplicationMasterRequest) (*protocol.FinishApplicationMasterResponse, error) {
	at, _, err := s.caller(ctx)
	if err != nil {
		return nil, err
	}
	app := at.app
	switch {
	case app.ended():
		if app.standIn { // it has no process whose exit would do this
			s.reclaim(app)
		}
		return &protocol.FinishApplicationMasterResponse{IsUnregistered: new(true)}, nil
	case at.gone():
		return nil, invalidMasterRequest.with("Application doesn't exist in cache %s", at.id)
	case at.last == nil:
		return nil, notRegistered.with("Application Master is trying to unregister before registering for: %s", app.id)
	}

	final := protocol.FinalApplicationStatus_APP_FAILED
	if request.FinalApplicationStatus != nil {
		final = request.GetFinalApplicationStatus()
	}
	s.conclude(app, protocol.YarnApplicationState_FINISHED, final, request.GetDiagnostics())
	at.state, at.diagnostics = protocol.YarnApplicationAttemptState_APP_ATTEMPT_FINISHING, request.GetDiagnostics()
	at.trackingURL, at.progress, at.demand = request.GetTrackingUrl(), 1, scheduler.Demand{}
	s.heardFrom(at)

	unmanaged := app.spec.GetUnmanagedAm()
	if unmanaged {
		s.endAttempt(at, protocol.YarnApplicationAttemptState_APP_ATTEMPT_FINISHED, at.diagnostics)
		s.retire(app)
	}
	return &protocol.FinishApplicationMasterResponse{IsUnregistered: &unmanaged}, nil
}
