package controller

import (
	"slices"
	"time"
)

// shrink retires the instances that have no slot any more, or all once the service is ending.
func (c *Controller) shrink(now time.Time, comp *component) {
	all := c.ending != nil && !slices.ContainsFunc(c.components, func(other *component) bool {
		return slices.Contains(other.spec.DependsOn, comp.spec.Name) && c.wanted.Plan.Component(other.spec.Name) != nil && other.hasInstances()
	})
	standIns := comp.standIns()
	for _, s := range comp.slots {
		for _, in := range s.instances {
			neverRan := !in.Assigned && !in.unconfirmed
			switch {
			case !all && !s.wanted && in.Phase == Ready && standIns > 0:
				standIns--
			case all || !s.wanted || s.Outcome != "" || neverRan && (c.ending != nil || !in.isCurrent()):
				c.retire(now, in)
			}
		}
	}
}

// standIns returns how many instances without a slot should stay, because those with one are not ready.
func (comp *component) standIns() int {
	room := comp.spec.Count + comp.spec.Update.MaxSurge
	for _, s := range comp.slots {
		for _, in := range s.instances {
			if s.wanted && !in.isLeaving() {
				room--
			}
		}
	}
	return min(room, -comp.budget().spare)
}

// A budget is how far a component is from the limits of its update.
type budget struct {
	// room is how many more instances may exist, and pairs how many more slots may hold two.
	room, pairs int
	// spare is how many ready instances may go.
	spare int
}

func (comp *component) budget() budget {
	update := comp.spec.Update
	b := budget{room: comp.spec.Count + update.MaxSurge, pairs: update.MaxSurge, spare: update.MaxUnavailable - comp.spec.Count}
	for _, s := range comp.slots {
		b.room -= len(s.instances)
		if !s.wanted {
			continue
		}
		b.pairs -= max(0, len(s.instances)-1)
		if s.Outcome != "" {
			b.spare++
		}
		for _, in := range s.instances {
			if in.isAvailable() {
				b.spare++
			}
		}
	}
	return b
}

// isAvailable reports whether an update may count on the instance.
func (in *instance) isAvailable() bool {
	return in.Phase == Ready && in.linked && in.proven
}

// roll fills a component's empty slots, and replaces its outdated instances as fast as its budget allows.
func (c *Controller) roll(now time.Time, comp *component) {
	if c.ending != nil || c.blocked != "" {
		return
	}
	if comp.cleared != comp.definition && c.waitsFor(comp) == "" {
		comp.cleared = comp.definition
		c.serial++
	}
	if comp.cleared == "" {
		return
	}
	b := comp.budget()
	fill := func(s *slot) bool {
		// A stranger may turn out to be this very instance.
		if !s.wanted || s.Outcome != "" || s.current() != nil || b.room <= 0 || len(c.strangers) > 0 || !c.due(now, s.RetryAt) {
			return false
		}
		c.ask(now, s)
		b.room--
		return true
	}
	// Lost capacity comes before the update.
	for _, s := range comp.slots {
		if len(s.instances) == 0 {
			fill(s)
		}
	}
	if comp.cleared != comp.definition {
		return
	}
	// An old instance whose successor is there goes first, so that it gets the budget that this made.
	for _, s := range comp.slots {
		if in := s.current(); in != nil && in.isAvailable() {
			c.retireOthers(now, s, &b)
		}
	}
	for _, s := range comp.slots {
		// A slot that pauses after a failure keeps its turn, so that a bad version is tried on no others.
		pausing := s.wanted && s.Failures > 0 && s.current() == nil
		if b.pairs > 0 && len(s.instances) > 0 && (fill(s) || pausing) {
			b.pairs--
		}
		c.retireOthers(now, s, &b)
	}
}

// retireOthers retires what a slot has besides its current instance, if the component can spare it.
func (c *Controller) retireOthers(now time.Time, s *slot, b *budget) {
	current := s.current()
	for _, in := range s.instances {
		switch {
		case in == current || in.isLeaving() || in.unconfirmed:
		case in.Phase != Ready:
			c.retire(now, in)
		case !in.linked:
		case b.spare > 0 || current != nil && current.isAvailable() && !in.isAvailable():
			if in.isAvailable() {
				b.spare--
			}
			c.retire(now, in)
		}
	}
}

// waitsFor returns a dependency that is not up, or nothing.
func (c *Controller) waitsFor(comp *component) string {
	for _, name := range comp.spec.DependsOn {
		if other := c.find(name); other != nil && !other.isUp() {
			return name
		}
	}
	return ""
}

// isUp reports whether dependents may start. They wait until a new definition has proved itself.
func (comp *component) isUp() bool {
	return comp.every((*slot).isUp) && (!comp.onTrial || comp.every((*slot).isProven))
}

func (s *slot) isProven() bool {
	in := s.current()
	return s.Outcome == Succeeded || in != nil && in.isAvailable()
}
