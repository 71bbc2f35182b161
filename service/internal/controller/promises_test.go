package controller_test

import (
	"cmp"
	"slices"

	"github.com/yarnkit/yarnkit/service/internal/controller"
	"github.com/yarnkit/yarnkit/service/internal/plan"
)

// spec returns what is wanted of a component, or nil.
func (w *world) spec(name string) *plan.Component {
	return cmp.Or(w.latest.Wanted.Plan.Component(name), w.latest.Wanted.Good.Component(name))
}

// checkSurge runs after each request for a container.
func (w *world) checkSurge(name string) {
	n := 0
	for _, a := range w.asks {
		if a.component == name {
			n++
		}
	}
	for _, c := range w.containers {
		if c.component == name && !c.released && c.end == nil {
			n++
		}
	}
	if spec := w.spec(name); n > spec.Count+spec.Update.MaxSurge {
		w.fail("%s has %d instances, but wants %d and a surge of %d", name, n, spec.Count, spec.Update.MaxSurge)
	}
}

// checkWithdrawals looks at each healthy instance that a step has taken from the endpoints.
func (w *world) checkWithdrawals(before, after controller.Snapshot) {
	for _, component := range after.Components {
		spec := w.spec(component.Name)
		if spec == nil || after.Ending != nil {
			continue
		}
		ready := 0
		for _, row := range component.Rows() {
			if row.Phase == controller.Ready || row.Slot.Outcome != "" {
				ready++
			}
		}
		for _, was := range before.Component(component.Name).Instances {
			stays := slices.ContainsFunc(component.Instances, func(in controller.Instance) bool {
				return in.Container == was.Container && in.Phase == controller.Ready
			})
			if was.Phase != controller.Ready || stays || w.find(was.Container).faulted || !slices.Contains(spec.Numbers(), was.Number) {
				continue
			}
			// Where an instance of the same number stays, faults or earlier changes have made the shortfall.
			twin := slices.ContainsFunc(component.Instances, func(in controller.Instance) bool {
				return in.Container != was.Container && in.Number == was.Number && in.Phase == controller.Ready
			})
			if ready < spec.Count-spec.Update.MaxUnavailable && !twin {
				w.fail("%s-%d was withdrawn, which leaves %d of %d ready, with %d allowed to be unavailable",
					was.Component, was.Number, ready, spec.Count, spec.Update.MaxUnavailable)
			}
			if was.Definition == spec.Definition() && was.Change >= max(spec.RestartAt, spec.RestartOneAt[was.Number]) && !twin {
				w.fail("%s-%d was withdrawn, though it is healthy and up to date", was.Component, was.Number)
			}
		}
	}
}

// checkEndpoints notes which instances a client would find now.
func (w *world) checkEndpoints() {
	for _, component := range w.record.Components {
		for _, in := range component.Instances {
			if in.Phase == controller.Ready {
				w.find(in.Container).listedAt = w.now
			}
		}
	}
}

// checkTermination runs when a process gets SIGTERM or worse.
func (w *world) checkTermination(c *container) {
	if since := w.now.Sub(c.listedAt); !c.faulted && !c.listedAt.IsZero() && since < drain {
		w.fail("%s-%d was stopped %v after clients could last find it", c.component, c.assignment.Identity.Number, since)
	}
}

// serving counts a component's endpoints that would answer.
func (w *world) serving(name string) (n int) {
	for _, in := range w.record.Component(name).Instances {
		if c := w.find(in.Container); in.Phase == controller.Ready && !c.released && w.isReady(c) {
			n++
		}
	}
	return n
}

// isSettled reports whether just what is wanted runs, and the record says so.
func (w *world) isSettled() bool {
	wanted := w.record.Wanted
	if w.c == nil || w.record.applied < len(w.requests) || w.record.serial != w.c.Serial() || !wanted.Proven || !w.record.IsSettled() || len(w.asks) > 0 {
		return false
	}
	expected := 0
	for _, spec := range wanted.Plan.Components {
		if spec.Restart != plan.Always {
			continue
		}
		expected += spec.Count
		for _, number := range spec.Numbers() {
			runs := slices.ContainsFunc(w.containers, func(c *container) bool {
				return c.component == spec.Name && w.isReady(c) && c.assignment.Identity.Number == number &&
					c.assignment.Process.Command == spec.Process.Command && c.assignment.Identity.Change >= spec.RestartAt
			})
			if !runs {
				return false
			}
		}
		if w.serving(spec.Name) != spec.Count {
			return false
		}
	}
	return len(w.containers) == expected
}
