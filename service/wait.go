package service

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/yarnkit/yarnkit/appsubmit"
	"github.com/yarnkit/yarnkit/internal/files/outage"
	"github.com/yarnkit/yarnkit/internal/pace"
	"github.com/yarnkit/yarnkit/internal/text"
	"github.com/yarnkit/yarnkit/service/internal/controller"
	"github.com/yarnkit/yarnkit/service/internal/plan"
	"github.com/yarnkit/yarnkit/service/internal/store"
	"github.com/yarnkit/yarnkit/yarn"
)

const (
	// explainAfter is how long nothing may happen before the ResourceManager is asked why.
	explainAfter = 5 * time.Second
	// stopPatience is how long a request to stop may go unanswered.
	stopPatience = time.Minute
	// maxFalseStarts is how many ApplicationMasters may fail before one has written a record. If they fail
	// slowly, the ResourceManager forgets each failure before the next, and would go on for ever.
	maxFalseStarts = 3
)

// A waiter follows one change to its end.
type waiter struct {
	*Service
	folder store.Folder
	// app is the application that is to make the change, and request the change's file, if it has one.
	app     yarn.ApplicationID
	request string
	// components are those that must settle. Nil means all.
	components []string
	// At most one of these says what kind of change it is.
	plan     *plan.Service
	scale    *plan.Scale
	stopping bool
	// update is the number of the update whose rollback would be this change's failure.
	update int

	view   store.View
	report yarn.ApplicationReport
	answer *store.Answer
	// waiting is the ResourceManager's reason for a container that does not come.
	waiting string
	// lastNews is when something last happened, or when the ResourceManager was last asked why not.
	lastNews time.Time
	warned   bool
}

func (w *waiter) running() bool { return w.app != yarn.ApplicationID{} }

func (w *waiter) wait(ctx context.Context) error {
	if w.options.NoWait {
		return nil
	}
	started := time.Now()
	return pace.Poll(ctx, func() (done, changed bool, err error) {
		if w.stopping && time.Since(started) > stopPatience && !w.isApplied() {
			return true, false, w.killInstead(ctx, fmt.Errorf("its ApplicationMaster has not answered in %v", stopPatience))
		}
		if changed, err = w.look(ctx); err != nil || !changed {
			return false, false, err
		}
		if w.options.OnProgress != nil && w.view.Next.Plan != nil {
			status, err := statusOf(w.view, w.report)
			if err != nil {
				return false, false, err
			}
			status.Waiting = cmp.Or(status.Waiting, w.waiting)
			w.options.OnProgress(status)
		}
		done, err = w.verdict(ctx)
		return done, true, err
	})
}

// killInstead stops a service that cannot be asked to.
func (w *waiter) killInstead(ctx context.Context, reason error) error {
	w.rm.Options().Logger.WarnContext(ctx, "killing the service, as it cannot be stopped gently", "error", reason)
	return w.rm.Kill(ctx, w.app, "the service was stopped")
}

// look reads the application's report and the folder. An outage of either is waited for.
func (w *waiter) look(ctx context.Context) (changed bool, err error) {
	glance, cancel := context.WithTimeout(ctx, explainAfter)
	defer cancel()
	// The report comes first, so that the record of an application that has ended is its last.
	report, err := w.rm.Application(glance, w.app)
	if errors.Is(err, yarn.ErrApplicationNotFound) {
		return false, fmt.Errorf("%w: the ResourceManager has lost %v", w.errorf(ErrNotRunning), w.app)
	}
	if err != nil {
		report = w.report
		report.ID, report.State = w.app, cmp.Or(report.State, yarn.AppRunning)
	}
	view, err := w.folder.Read(ctx, w.view)
	switch {
	case ctx.Err() != nil:
		return false, pace.ContextError(ctx)
	case outage.IsRefusal(err) || errors.Is(err, store.ErrFormat):
		return false, err
	case err != nil:
		if !w.warned {
			w.rm.Options().Logger.WarnContext(ctx, "waiting for the file system", "error", err)
		}
		w.warned = true
		return false, nil
	}
	changed = w.lastNews.IsZero() || view.Latest() != w.view.Latest() || report.State != w.report.State || report.Attempt != w.report.Attempt
	w.view, w.report = view, report
	if changed {
		w.waiting, w.lastNews = "", time.Now()
	} else if time.Since(w.lastNews) > explainAfter {
		before := w.waiting
		w.waiting, w.lastNews = w.explain(glance), time.Now()
		changed = w.waiting != before
	}
	return changed, nil
}

func (w *waiter) explain(ctx context.Context) string {
	asks := slices.ContainsFunc(w.view.Components, func(c controller.Component) bool {
		return slices.ContainsFunc(c.Instances, func(in controller.Instance) bool { return in.Phase == controller.Requested })
	})
	if !asks && w.report.State == yarn.AppRunning {
		return ""
	}
	explanation, _ := w.rm.Explain(ctx, w.app) // With no explanation, the wait goes on just the same.
	return explanation.Sentence
}

func (w *waiter) verdict(ctx context.Context) (done bool, err error) {
	view := w.view
	if w.report.State.Ended() {
		return true, w.ended(ctx)
	}
	if view.Application != w.app && w.report.Attempt.Seq > maxFalseStarts {
		failure, _ := w.rm.Attempt(ctx, yarn.AttemptID{App: w.app, Seq: maxFalseStarts}) // It only adds the cause.
		reason := "its ApplicationMaster keeps failing: " + text.Block(failure.Diagnostics)
		return true, errors.Join(fmt.Errorf("%w: %s", w.errorf(ErrNotRunning), reason), w.rm.Kill(ctx, w.app, reason))
	}
	if w.stopping || view.Application != w.app || view.Ending != nil || !w.isApplied() {
		return false, nil
	}
	if w.answer.Refusal != "" {
		return true, errors.New(text.Line(w.answer.Refusal))
	}
	wanted, rollback := view.Wanted, view.Wanted.Rollback
	switch {
	case rollback != nil && rollback.Change == w.update:
		// The caller's next step should find the old version at full strength, if that is to be had.
		if settled, err := w.settled(); !settled && err == nil && wanted.Updated == w.update {
			return false, nil
		}
		return true, fmt.Errorf("%w: %s", w.errorf(ErrRolledBack), text.Block(rollback.Reason))
	case w.plan != nil && wanted.Updated != w.update && !isSamePlan(wanted.Plan, w.plan):
		return true, fmt.Errorf("%w: an update%s", w.errorf(ErrSuperseded), toVersion(wanted.Plan.Version))
	case w.scale != nil && w.isOverridden():
		return true, fmt.Errorf("%w, and set %s to %d", w.errorf(ErrSuperseded), w.scale.Component, view.Component(w.scale.Component).Count)
	}
	done, err = w.settled()
	// An update in trouble is about to be rolled back.
	if w.plan != nil && wanted.Good != nil {
		return false, nil
	}
	return done, err
}

// isOverridden reports whether a later change has set the count that this one scaled.
func (w *waiter) isOverridden() bool {
	if w.scale.Relative {
		return w.answer.Change != 0 && w.view.Wanted.Updated > w.answer.Change
	}
	return w.view.Component(w.scale.Component).Count != w.scale.Count
}

func isSamePlan(a, b *plan.Service) bool {
	return bytes.Equal(a.Spec, b.Spec) && slices.EqualFunc(a.Components, b.Components, func(a, b plan.Component) bool {
		return a.Definition() == b.Definition()
	})
}

// isApplied reports whether the record reflects the request.
func (w *waiter) isApplied() bool {
	answer, answered := w.view.Answers[w.request]
	// A request is removed only long after its answer.
	if w.answer == nil && (answered || !slices.Contains(w.view.Requests, w.request)) {
		w.answer = &answer
		if w.plan != nil {
			w.update = answer.Change
		}
	}
	return w.answer != nil
}

// settled reports whether the components are as they should be, or why they will not be.
func (w *waiter) settled() (bool, error) {
	settled := true
	for _, c := range w.view.Components {
		removed := w.plan != nil && w.view.Wanted.Plan.Component(c.Name) == nil
		if w.components != nil && !slices.Contains(w.components, c.Name) && !removed {
			continue
		}
		if c.Trouble != "" {
			return false, fmt.Errorf("%w: %s\nThe service goes on trying, until it is updated or stopped", w.errorf(ErrUnhealthy), text.Block(c.Trouble))
		}
		settled = settled && c.IsSettled()
	}
	return settled, nil
}

// ended returns the error, if any, for an application that has ended during the wait.
func (w *waiter) ended(ctx context.Context) error {
	ending := w.view.Ending
	switch {
	case w.stopping:
		return nil
	case ending == nil || w.view.Application != w.app:
	case ending.State == controller.Succeeded && (w.components == nil || w.view.IsSettled() && w.isApplied()):
		return nil
	case w.components != nil:
		return fmt.Errorf("%w: %s\nThe change is saved for its next start", w.errorf(ErrNotRunning), text.Block(ending.Reason))
	default:
		return fmt.Errorf("%w: %s", w.errorf(ErrNotRunning), text.Block(ending.Reason))
	}
	// It may have lost a race with another start.
	if report, err := w.application(ctx, store.View{}); err == nil && isLive(report) {
		return fmt.Errorf("%w as %v, which was started at the same time", w.errorf(ErrRunning), report.ID)
	}
	return fmt.Errorf("%w: %w", w.errorf(ErrNotRunning), &appsubmit.FailedError{Report: w.report})
}
