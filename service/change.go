package service

import (
	"context"
	"fmt"

	"github.com/yarnkit/yarnkit/service/internal/controller"
	"github.com/yarnkit/yarnkit/service/internal/plan"
	"github.com/yarnkit/yarnkit/service/internal/store"
	"github.com/yarnkit/yarnkit/yarn"
)

// Update gives the service a new definition, counts included, and waits until it has rolled through.
// Only components that have changed get new instances. If those fail, the whole update is undone,
// and the error matches [ErrRolledBack] and says why.
//
// The queue, the lifetime and the login take effect at the next start. So does all of an update to a
// stopped service, which is only saved.
func (s *Service) Update(ctx context.Context, spec Spec) error {
	if err := spec.check(); err != nil {
		return err
	}
	if spec.Name != s.name {
		return fmt.Errorf("the spec is for the service %s, not %s", spec.Name, s.name)
	}
	return s.change(ctx, func(w *waiter, a *area, view store.View) (r plan.Request, err error) {
		if w.plan, err = a.makePlan(ctx, spec); err != nil {
			return r, err
		}
		old, log := view.Next.Plan, s.rm.Options().Logger
		if w.running() && w.plan.Application != old.Application {
			log.WarnContext(ctx, "the queue, the lifetime, the login and the ApplicationMaster's settings change only at the next start")
		}
		written, _ := specOf(&plan.Service{Spec: old.Spec}) // It only serves the warning.
		w.components = []string{}
		for _, c := range w.plan.Components {
			before := old.Component(c.Name)
			if before == nil || before.Definition() != c.Definition() || before.Count != c.Count || !view.Next.Proven {
				w.components = append(w.components, c.Name)
			}
			if before != nil && before.Count != c.Count && before.Count != written.component(c.Name).Count {
				log.WarnContext(ctx, fmt.Sprintf("%s had been scaled to %d, and this update sets it to %d", c.Name, before.Count, c.Count))
			}
		}
		return plan.Request{Update: w.plan}, nil
	})
}

// Scale sets the number of a component's instances, and waits until it has just so many, all ready. The
// highest numbers go first. For a stopped service the count is only saved.
func (s *Service) Scale(ctx context.Context, component string, count int) error {
	return s.scale(ctx, plan.Scale{Component: component, Count: count})
}

// ScaleBy is like [Service.Scale], but adds to the number. Calls that are made at once all count.
func (s *Service) ScaleBy(ctx context.Context, component string, delta int) error {
	return s.scale(ctx, plan.Scale{Component: component, Count: delta, Relative: true})
}

func (s *Service) scale(ctx context.Context, scale plan.Scale) error {
	return s.change(ctx, func(w *waiter, _ *area, _ store.View) (plan.Request, error) {
		w.components, w.scale = []string{scale.Component}, &scale
		return plan.Request{Scale: &scale}, nil
	})
}

// Restart replaces instances with new ones of the same definition, at the pace of an update, and waits
// for that. Each name is a component or an instance, such as "web-1". With none, it restarts every
// component that has not finished.
func (s *Service) Restart(ctx context.Context, names ...string) error {
	return s.change(ctx, func(w *waiter, _ *area, view store.View) (plan.Request, error) {
		if !w.running() {
			return plan.Request{}, s.errorf(ErrNotRunning)
		}
		all := len(names) == 0
		for _, c := range view.Next.Plan.Components {
			if state := view.Component(c.Name).State; all && state != controller.Succeeded && state != controller.Failed {
				names = append(names, c.Name)
			}
		}
		for _, name := range names {
			if c, _ := view.Next.Plan.Owner(name); c != nil {
				w.components = append(w.components, c.Name)
			}
		}
		return plan.Request{Restart: names}, nil
	})
}

// Stop drains and stops the instances, dependents first, ends the application, and waits for that. The
// definition stays, for [Service.Start]. Stopping a service that has stopped is no error. If the
// ApplicationMaster cannot be told, or has not answered after a minute, the application is killed.
func (s *Service) Stop(ctx context.Context) error {
	return s.open(ctx, func(a *area, view store.View) error {
		report, err := s.application(ctx, view)
		if err != nil || !isLive(report) {
			return err
		}
		if report.State != yarn.AppRunning && report.ID != view.Application {
			// It has no instance yet, and its ApplicationMaster may never get a container.
			return s.rm.Kill(ctx, report.ID, "the service was stopped")
		}
		w := &waiter{Service: s, folder: a.folder(s.name), app: report.ID, stopping: true}
		if w.request, err = w.folder.Post(ctx, view.Listing, plan.Request{Stop: report.ID}); err != nil {
			return w.killInstead(ctx, err)
		}
		return w.wait(ctx)
	})
}

// change posts the request that prepare makes, and waits as prepare has arranged.
func (s *Service) change(ctx context.Context, prepare func(*waiter, *area, store.View) (plan.Request, error)) error {
	return s.open(ctx, func(a *area, view store.View) error {
		w := &waiter{Service: s, folder: a.folder(s.name)}
		report, err := s.application(ctx, view)
		if err != nil {
			return err
		}
		if isLive(report) && (view.Ending == nil || view.Application != report.ID) {
			w.app = report.ID
		}
		request, err := prepare(w, a, view)
		if err != nil {
			return err
		}
		// The ApplicationMaster has the last word, but there may be none, or nobody waiting for it.
		if err := view.Next.Apply(request); err != nil {
			return err
		}
		if w.request, err = w.folder.Post(ctx, view.Listing, request); err != nil {
			return err
		}
		if !w.running() {
			s.rm.Options().Logger.WarnContext(ctx, "the service is stopped, so the change is saved for its next start")
			return nil
		}
		return w.wait(ctx)
	})
}
