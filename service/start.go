package service

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/yarnkit/yarnkit/appsubmit"
	"github.com/yarnkit/yarnkit/client"
	"github.com/yarnkit/yarnkit/internal/caller"
	"github.com/yarnkit/yarnkit/internal/kerberos"
	"github.com/yarnkit/yarnkit/internal/wire/location"
	"github.com/yarnkit/yarnkit/service/internal/plan"
	"github.com/yarnkit/yarnkit/service/internal/store"
	"github.com/yarnkit/yarnkit/yarn"
)

// attemptWindow is how long a failure of the ApplicationMaster counts against its attempts, of which
// most clusters allow two. It is short, so that only one that cannot even start ends the service.
const attemptWindow = 10 * time.Second

// Start saves spec, runs it, and waits until all its instances are ready. It replaces a stopped service
// of the same name; for a running one the error matches [ErrRunning].
//
// If the service was submitted, Start returns it even with an error. After [ErrUnhealthy] it goes
// on trying its instances, until it is updated or stopped.
func Start(ctx context.Context, rm *client.Client, spec Spec, options Options) (*Service, error) {
	if rm == nil {
		return nil, caller.ErrNoClient
	}
	s := &Service{rm, spec.Name, options}
	if err := cmp.Or(spec.check(), options.checkExecutable()); err != nil {
		return nil, err
	}
	a, err := openArea(ctx, rm)
	if err != nil {
		return nil, err
	}
	defer a.Close()
	if err := s.checkStopped(ctx); err != nil {
		return nil, err
	}
	folder := a.folder(s.name)
	listing, err := folder.List(ctx)
	if err != nil {
		return nil, err
	}
	w := &waiter{Service: s, folder: folder}
	if err := w.define(ctx, a, listing, spec); err != nil {
		// What was there stays as it was. Whether this works or not, the first error is the one to tell.
		cleanup, cancel := context.WithTimeout(context.WithoutCancel(ctx), 10*time.Second)
		defer cancel()
		if w.request != "" {
			_ = folder.Remove(cleanup, w.request)
		}
		if left, err := folder.List(cleanup); err == nil && len(left.Records)+len(left.Requests) == 0 {
			_ = folder.Remove(cleanup, ".")
		}
		return nil, err
	}
	return s, w.wait(ctx)
}

func (w *waiter) define(ctx context.Context, a *area, listing store.Listing, spec Spec) (err error) {
	if w.plan, err = a.makePlan(ctx, spec); err != nil {
		return err
	}
	if w.request, err = w.folder.Post(ctx, listing, plan.Request{Define: w.plan}); err != nil {
		return err
	}
	w.app, err = w.submit(ctx, w.plan)
	return err
}

// Start runs a stopped service again, as it was last updated and scaled, and waits as the function
// [Start] does.
func (s *Service) Start(ctx context.Context) error {
	if err := s.options.checkExecutable(); err != nil {
		return err
	}
	return s.open(ctx, func(a *area, view store.View) (err error) {
		if err := cmp.Or(s.checkStopped(ctx), a.makePrivate(ctx)); err != nil {
			return err
		}
		w := &waiter{Service: s, folder: a.folder(s.name)}
		if !view.Next.Proven {
			w.update = view.Next.Updated
		}
		if w.app, err = w.submit(ctx, view.Next.Plan); err != nil {
			return err
		}
		return w.wait(ctx)
	})
}

func (o Options) checkExecutable() error {
	if o.Executable == "" && !playsRoles.Load() {
		return errors.New("this program cannot run a service: call service.Main at the top of main or TestMain, or set Options.Executable")
	}
	return nil
}

func (w *waiter) submit(ctx context.Context, p *plan.Service) (yarn.ApplicationID, error) {
	s, settings, url := w.Service, p.Application, w.folder.FS.URL(w.folder.Dir)
	spec := appsubmit.Spec{
		Name: s.name, Key: applicationType + " " + s.name, Type: applicationType,
		Queue: settings.Queue, Lifetime: settings.Lifetime,
		MaxAttempts: settings.MaxAttempts, AttemptWindow: cmp.Or(settings.AttemptWindow, attemptWindow), KeepContainers: true,
		Master: appsubmit.Master{
			Executable: cmp.Or(s.options.Executable, appsubmit.Self), Stripped: s.options.Executable == "", Args: []string{masterRole},
			Env: map[string]string{envFolder: url, envDefinition: w.request}, Resource: yarn.Resource{MemoryMB: settings.MasterMemoryMB},
		},
		TokensFor: []string{rootOf(url)},
	}
	for _, c := range p.Components {
		for _, file := range c.Container.Files {
			spec.TokensFor = append(spec.TokensFor, rootOf(file.URL))
		}
	}
	if kerberos.Enabled(s.rm.Config()) {
		s.addLogin(ctx, &spec, settings)
	}
	app, err := appsubmit.Submit(ctx, s.rm, spec)
	if err != nil {
		return yarn.ApplicationID{}, err
	}
	if app.Existing() {
		return app.ID(), fmt.Errorf("%w as %v", s.errorf(ErrRunning), app.ID())
	}
	return app.ID(), nil
}

// rootOf returns the URL of the file system that holds a URL.
func rootOf(url string) string {
	l := location.Parse(url)
	return l.Scheme + "://" + l.Authority + "/"
}

func (s *Service) addLogin(ctx context.Context, spec *appsubmit.Spec, settings plan.Application) {
	env := spec.Master.Env
	env[envFileSystems] = strings.Join(slices.Compact(slices.Sorted(slices.Values(spec.TokensFor))), ",")
	switch {
	case s.options.Keytab != appsubmit.Keytab{}:
		spec.Keytab = s.options.Keytab
	case settings.LocalKeytab != "":
		spec.Keytab = appsubmit.Keytab{Principal: settings.Principal, Path: settings.LocalKeytab}
	case settings.NodeKeytab != "":
		env[envPrincipal], env[envKeytab] = settings.Principal, settings.NodeKeytab
	case settings.ClusterKeytab != "":
		spec.Files = []appsubmit.File{{Path: settings.ClusterKeytab, Name: keytabFile, Visibility: yarn.VisibilityPrivate}}
		env[envPrincipal], env[envKeytab] = settings.Principal, keytabFile
	case settings.Lifetime == 0:
		s.rm.Options().Logger.WarnContext(ctx, "the service has no keytab, so it will lose its file system when its tokens expire, as a rule after 7 days")
	}
}
