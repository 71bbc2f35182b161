package appsubmit

import (
	"context"
	"errors"
	"slices"
	"sync/atomic"

	"github.com/yarnkit/yarnkit/auth"
	"github.com/yarnkit/yarnkit/client"
	"github.com/yarnkit/yarnkit/internal/caller"
	"github.com/yarnkit/yarnkit/yarn"
)

// App is a submitted application. It holds nothing that needs closing, works
// for as long as its client is open, and is safe for concurrent use.
type App struct {
	rm       *client.Client
	area     stagingArea
	identity atomic.Pointer[identity] // changes only when a race for a key is lost
}

// identity is the application that an App stands for.
type identity struct {
	id       yarn.ApplicationID
	existing bool
	files    []yarn.LocalFile
	tokens   auth.TokenFile
}

// Attach returns the application with the given id, which may have ended. One that
// the ResourceManager has forgotten is found through the Timeline Server, as by
// [client.Client.FindApplication]. The error for an unknown one matches
// [yarn.ErrApplicationNotFound].
//
// An attached App looks for its staging folder in the configured place. If [Spec.StagingDir] put the
// folder elsewhere, the ApplicationMaster or a later Submit removes it.
func Attach(ctx context.Context, rm *client.Client, id yarn.ApplicationID) (*App, error) {
	if rm == nil {
		return nil, caller.ErrNoClient
	}
	if _, err := rm.FindApplication(ctx, id); err != nil {
		return nil, err
	}
	app := &App{rm: rm, area: areaOf(rm, Spec{})}
	app.identity.Store(&identity{id: id, existing: true})
	return app, nil
}

// ID returns the application's id. It changes only if Wait, Watch or Kill finds
// that the application has lost a race for its [Spec.Key].
func (a *App) ID() yarn.ApplicationID { return a.identity.Load().id }

// Existing reports whether another submitter started the application: it was
// found by [Attach], or by its [Spec.Key].
func (a *App) Existing() bool { return a.identity.Load().existing }

// Kill ends the application, waits until it has ended, and removes its staging
// folder. The reason appears in its diagnostics. Killing an application that
// has ended is no error. If ctx ends first, the application may or may not have
// been killed, and Kill can be called again.
func (a *App) Kill(ctx context.Context, reason string) error {
	id := a.ID()
	err := a.rm.Kill(ctx, id, reason)
	if errors.Is(err, yarn.ErrApplicationNotFound) {
		_, err = a.rm.FindApplication(ctx, id) // If the history has it, it has ended.
	}
	if err != nil {
		return err
	}
	if report, err := a.rm.Application(ctx, id); err == nil && a.follow(ctx, report) {
		return a.Kill(ctx, reason)
	}
	a.area.remove(ctx, a.rm, id)
	return nil
}

// Files returns the staged files except any keytab, for an unmanaged ApplicationMaster to give to
// its workers. It is empty if [App.Existing] is true.
func (a *App) Files() []yarn.LocalFile { return slices.Clone(a.identity.Load().files) }

// MasterCredentials waits until the ResourceManager is ready for an unmanaged
// ApplicationMaster, and returns the credentials to give to amrmclient. With
// Kerberos it works only for a proxy user; see [client.Client.MasterToken].
//
// If ctx ends first, the application stays submitted.
func (a *App) MasterCredentials(ctx context.Context) (*auth.Credentials, error) {
	_, token, err := a.rm.MasterToken(ctx, a.ID())
	if err != nil {
		return nil, err
	}
	credentials := auth.New(a.rm.Options().Credentials.User())
	credentials.AddTokenFile(a.identity.Load().tokens)
	credentials.AddToken(token)
	return credentials, nil
}
