package controller

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/yarnkit/yarnkit/service/internal/plan"
)

// judge decides whether the plan has proved good or bad, and whether the service has done its work.
func (c *Controller) judge(now time.Time) {
	switch {
	case c.ending != nil || c.wanted.Plan == nil:
	case c.wanted.Good != nil:
		c.judgeUpdate(now)
	case !c.wanted.Proven && !slices.ContainsFunc(c.components, func(comp *component) bool { return !comp.isUp() }):
		c.wanted.Accept()
		c.serial++
	}
	if c.ending == nil && c.wanted.Good == nil {
		c.judgeEnd(now)
	}
}

func (c *Controller) judgeUpdate(now time.Time) {
	done := true
	for _, comp := range c.components {
		if !comp.onTrial {
			continue
		}
		if reason := cmp.Or(comp.trouble(), c.dependencyTrouble(comp)); reason != "" {
			headline, _, _ := strings.Cut(reason, "\n")
			c.warn(now, "rolling back: %s", headline)
			c.wanted.RollBack(reason)
			c.hosts.forgive()
			c.follow()
			return
		}
		done = done && comp.isUp() && comp.isSettled()
	}
	if done {
		c.note(now, "updated to version %s", cmp.Or(c.wanted.Plan.Version, "(none)"))
		c.wanted.Accept()
		c.follow()
	}
}

// dependencyTrouble says why a component will wait for a dependency for ever, or returns nothing.
func (c *Controller) dependencyTrouble(comp *component) string {
	other := c.find(c.waitsFor(comp))
	if comp.cleared == comp.definition || other == nil {
		return ""
	}
	if reason := cmp.Or(other.trouble(), c.dependencyTrouble(other)); reason != "" {
		return comp.spec.Name + " waits for " + other.spec.Name + ", and " + reason
	}
	return ""
}

func (comp *component) isSettled() bool {
	return !slices.ContainsFunc(comp.slots, func(s *slot) bool { return !s.isSettled() })
}

// outcome says how a component has ended, or returns nothing.
func (comp *component) outcome() State {
	switch {
	case comp.spec.Restart == plan.Always || comp.spec.Count == 0 || !comp.every(func(s *slot) bool { return s.Outcome != "" }):
		return ""
	case comp.every(func(s *slot) bool { return s.Outcome == Succeeded }):
		return Succeeded
	}
	return Failed
}

func (c *Controller) judgeEnd(now time.Time) {
	var ending *Ending
	var runsOn bool
	for _, comp := range c.components {
		e := Ending{State: comp.outcome(), Reason: "its components have finished"}
		if e.State == Failed {
			e.Reason = comp.trouble()
		}
		switch {
		case e.State == "":
			runsOn = runsOn || comp.spec.Count > 0 || comp.spec.Restart == plan.Always && c.wanted.Plan.Component(comp.spec.Name) != nil
		case comp.spec.EndsService:
			if e.State == Succeeded {
				e.Reason = comp.spec.Name + " has finished"
			}
			c.end(now, e)
		case ending == nil || ending.State == Succeeded:
			ending = &e
		}
	}
	if ending != nil && !runsOn {
		c.end(now, *ending)
	}
}
