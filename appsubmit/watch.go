package appsubmit

import (
	"context"

	"github.com/yarnkit/yarnkit/internal/pace"
	"github.com/yarnkit/yarnkit/yarn"
)

// Status is the state of an application, as [App.Watch] reports it.
type Status struct {
	Report yarn.ApplicationReport
	// Waiting says in one sentence why the application does not get a container
	// that it has asked for. It is empty until that has lasted a few seconds.
	Waiting string
}

// Wait returns the application's last report once it has ended, and removes its
// staging folder. Unless the application succeeded, the error is a
// [*FailedError].
//
// If ctx ends first, Wait returns an error and the latest report, and the
// application runs on; use [App.Kill] to stop it.
func (a *App) Wait(ctx context.Context) (yarn.ApplicationReport, error) {
	return a.Watch(ctx, nil)
}

// Watch is like [App.Wait], and also reports progress. It calls onChange, on the caller's goroutine,
// with the first status, the last, and any between them whose state, attempt, progress, container
// count, tracking URL or reason for waiting has changed. Polling pauses during a call, so a slow
// onChange may miss changes, but never the last.
func (a *App) Watch(ctx context.Context, onChange func(Status)) (yarn.ApplicationReport, error) {
	why := &explainer{rm: a.rm}
	defer why.stop()

	var last Status
	err := pace.Poll(ctx, func() (done, hurry bool, err error) {
		report, err := a.rm.FindApplication(ctx, a.ID())
		if err != nil || a.follow(ctx, report) {
			return false, true, err
		}
		before := last
		last = Status{Report: report}
		if onChange != nil {
			if last.Waiting = why.waiting(ctx, report); newsIn(last) != newsIn(before) {
				onChange(last)
			}
		}
		// Progress and containers may change for hours, so only a sign of the end speeds polls up.
		workersGone := report.Usage.Containers <= 1 && before.Report.Usage.Containers > 1
		return report.State.Ended(), workersGone || report.State != before.Report.State, nil
	})
	if err != nil {
		return last.Report, err
	}
	a.area.remove(ctx, a.rm, last.Report.ID)
	if !last.Report.Succeeded() {
		return last.Report, &FailedError{last.Report}
	}
	return last.Report, nil
}

// stage is how far an application has come in getting containers.
type stage struct {
	state      yarn.AppState
	attempt    yarn.AttemptID
	containers int
}

func stageOf(r yarn.ApplicationReport) stage { return stage{r.State, r.Attempt, r.Usage.Containers} }

// news is the part of a Status whose change is worth a call.
type news struct {
	stage
	progress             float32
	trackingURL, waiting string
}

func newsIn(s Status) news {
	return news{stageOf(s.Report), s.Report.Progress, s.Report.OriginalTrackingURL, s.Waiting}
}
