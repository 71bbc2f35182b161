package embedded

import (
	"context"
	"fmt"

	"github.com/yarnkit/yarnkit/internal/rpc"
	"github.com/yarnkit/yarnkit/protocol"
	"github.com/yarnkit/yarnkit/yarn"
)

// ForceKillApplication kills an application. For a managed one the first reply is "not yet".
func (s clientService) ForceKillApplication(ctx context.Context, request *protocol.KillApplicationRequest) (*protocol.KillApplicationResponse, error) {
	app := s.apps[request.GetApplicationId().Value()]
	if app == nil {
		return nil, applicationNotFound.with("Trying to kill an absent application %s", request.GetApplicationId().Value())
	}
	completed := app.ended() || app.spec.GetUnmanagedAm()
	if !app.ended() {
		diagnostics := fmt.Sprintf("Application %s was killed by user %s at 127.0.0.1", app.id, rpc.CallerFrom(ctx).User)
		if request.GetDiagnostics() != "" {
			diagnostics += " with diagnostic message: " + request.GetDiagnostics()
		}
		s.kill(app, diagnostics)
	}
	return &protocol.KillApplicationResponse{IsKillCompleted: &completed}, nil
}

// FailApplicationAttempt fails an attempt, which uses it up.
func (s clientService) FailApplicationAttempt(_ context.Context, request *protocol.FailApplicationAttemptRequest) (*protocol.FailApplicationAttemptResponse, error) {
	at, err := s.findAttempt(request.GetApplicationAttemptId().Value())
	if err != nil {
		return nil, err
	}
	if !at.app.ended() {
		s.failAttempt(at, true, "Attempt failed by user.")
	}
	return &protocol.FailApplicationAttemptResponse{}, nil
}

// CrashMaster ends an application's current ApplicationMaster as SIGKILL would.
func (c *Cluster) CrashMaster(id yarn.ApplicationID) error {
	const exitKilled = 137
	diagnostics := fmt.Sprintf("Container exited with a non-zero exit code %d. ", exitKilled)
	c.lock()
	defer c.unlock()
	app := c.apps[id]
	switch {
	case app == nil || app.ended() || app.current().awaitsMaster():
		return fmt.Errorf("application %s has no running ApplicationMaster", id)
	case app.standIn || app.spec.GetUnmanagedAm():
		c.masterEnded(app.current(), exitKilled, diagnostics)
	default:
		c.launches[app.current().master].kill(exitKilled, diagnostics)
	}
	return nil
}
