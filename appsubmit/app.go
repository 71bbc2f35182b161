package appsubmit

import (
	"context"
	"slices"

	"github.com/yarnkit/yarnkit/auth"
	"github.com/yarnkit/yarnkit/client"
	"github.com/yarnkit/yarnkit/yarn"
)

// App is a submitted application. It holds nothing that needs closing, works
// for as long as its client is open, and is safe for concurrent use.
type App struct {
	rm     *client.Client
	id     yarn.ApplicationID
	area   stagingArea
	files  []yarn.LocalFile
	tokens auth.TokenFile
}

// Attach returns the application with the given id, which may have ended. The
// error for an unknown one matches [yarn.ErrApplicationNotFound].
//
// An attached App looks for its staging folder in the configured place. One
// that [Spec.StagingDir] put elsewhere is left to the other cleaners.
func Attach(ctx context.Context, rm *client.Client, id yarn.ApplicationID) (*App, error) {
	if _, err := rm.Application(ctx, id); err != nil {
		return nil, err
	}
	return &App{rm: rm, id: id, area: areaOf(rm, Spec{})}, nil
}

// ID returns the application's id.
func (a *App) ID() yarn.ApplicationID { return a.id }

// Kill ends the application, waits until it has ended, and removes its staging
// folder. The reason appears in its diagnostics. Killing an application that
// has ended is no error.
func (a *App) Kill(ctx context.Context, reason string) error {
	if err := a.rm.Kill(ctx, a.id, reason); err != nil {
		return err
	}
	a.area.remove(ctx, a.rm, a.id)
	return nil
}

// Files returns what was staged, less any keytab, for an unmanaged
// ApplicationMaster to give to its workers. An attached App has none.
func (a *App) Files() []yarn.LocalFile { return slices.Clone(a.files) }

// MasterCredentials waits until the ResourceManager is ready for an unmanaged
// ApplicationMaster, and returns the credentials to give to amrmclient.
func (a *App) MasterCredentials(ctx context.Context) (*auth.Credentials, error) {
	_, token, err := a.rm.MasterToken(ctx, a.id)
	if err != nil {
		return nil, err
	}
	credentials := auth.New(a.rm.Options().Credentials.User())
	credentials.AddTokenFile(a.tokens)
	credentials.AddToken(token)
	return credentials, nil
}
