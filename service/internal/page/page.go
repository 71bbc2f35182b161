// Package page draws a service's status page. Anyone who may view the application can open it, so
// its template gets nothing of the definition but names, versions and links.
package page

import (
	_ "embed"
	"net/http"
	"slices"
	"time"

	"github.com/yarnkit/yarnkit/internal/am/tracking"
	"github.com/yarnkit/yarnkit/internal/format/waiting"
	"github.com/yarnkit/yarnkit/service/internal/controller"
	"github.com/yarnkit/yarnkit/service/internal/plan"
	"github.com/yarnkit/yarnkit/yarn"
)

// maxRows, which the components share, keeps the page of a very large service quick to load.
const maxRows = 500

// A State is an attempt at one moment.
type State struct {
	// Snapshot is zero until the service's folder has been read.
	Snapshot     controller.Snapshot
	Attempt      yarn.AttemptID
	Started, Now time.Time
	Waiting      []waiting.Reason
	// LogsURL returns nothing for an empty address.
	LogsURL func(webAddress string, id yarn.ContainerID) string
}

//go:embed page.html
var source string

// Handler serves the page, and the report of what the attempt waits for.
func Handler(path string, state func() State, report func() waiting.Report) http.Handler {
	return tracking.Handler(path, tracking.Template(source, nil), func() view { return viewOf(state()) }, report)
}

type view struct {
	Name, Version string
	Attempt       yarn.AttemptID
	Started, Now  time.Time
	// Notices say what holds the whole service up.
	Notices    []string
	Rollback   *plan.Rollback
	Links      map[string]string
	Components []component
	Avoided    []string
	// Events has the latest first.
	Events []controller.Event
}

type component struct {
	Name, WaitsFor, Trouble string
	State                   controller.State
	Ready, Count            int
	Failure                 *controller.Failure
	FailureLogs             string
	Rows                    []row
	// Hidden counts the rows that are left out.
	Hidden int
}

type row struct {
	controller.Row
	Name, Logs string
}

func viewOf(s State) view {
	snapshot := s.Snapshot
	v := view{
		Name: s.Attempt.App.String(), Attempt: s.Attempt, Started: s.Started, Now: s.Now,
		Avoided: snapshot.Avoided, Events: slices.Clone(snapshot.Events),
	}
	slices.Reverse(v.Events)
	if p := snapshot.Wanted.Plan; p != nil {
		v.Name, v.Version, v.Links = p.Name, p.Version, p.Links
	}
	if rollback := snapshot.Wanted.Rollback; rollback != nil && rollback.Change == snapshot.Wanted.Updated {
		v.Rollback = rollback
	}
	for _, reason := range s.Waiting {
		v.Notices = append(v.Notices, reason.Sentence)
	}
	if snapshot.Blocked != "" {
		v.Notices = append(v.Notices, "No instance starts yet: "+snapshot.Blocked+".")
	}
	if snapshot.Ending != nil {
		v.Notices = append(v.Notices, "The service is ending, as "+snapshot.Ending.Reason+".")
	}
	for _, c := range snapshot.Components {
		v.Components = append(v.Components, s.componentOf(c, max(1, maxRows/len(snapshot.Components))))
	}
	return v
}

func (s State) componentOf(c controller.Component, limit int) component {
	shown := component{Name: c.Name, State: c.State, Count: c.Count, WaitsFor: c.WaitsFor, Trouble: c.Trouble, Failure: c.LastFailure}
	if f := c.LastFailure; f != nil {
		shown.FailureLogs = s.LogsURL(f.WebAddress, f.Container)
	}
	rows := c.Rows()
	for _, r := range rows {
		if r.Phase == controller.Ready {
			shown.Ready++
		}
	}
	if len(rows) > limit {
		slices.SortStableFunc(rows, func(a, b controller.Row) int { return calm(a) - calm(b) })
		rows, shown.Hidden = rows[:limit], len(rows)-limit
	}
	for _, r := range rows {
		shown.Rows = append(shown.Rows, row{r, plan.InstanceName(c.Name, r.Number), s.LogsURL(r.WebAddress, r.Container)})
	}
	return shown
}

// calm ranks a row: the lower, the more it needs to be seen.
func calm(r controller.Row) int {
	switch {
	case r.Slot.Failures > 0 || r.Slot.Outcome == controller.Failed:
		return 0
	case r.Note() != "":
		return 1
	}
	return 2
}
