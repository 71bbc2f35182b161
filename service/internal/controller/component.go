package controller

import (
	"cmp"
	"slices"
	"time"

	"github.com/yarnkit/yarnkit/service/internal/plan"
)

type component struct {
	// spec has a Count of zero if the service no longer has the component.
	spec       *plan.Component
	definition string
	// onTrial says that the good plan does not have this definition.
	onTrial bool
	// cleared is the last definition that found its dependencies up.
	cleared string
	// slots are sorted by number.
	slots       []*slot
	lastFailure *Failure
}

type slot struct {
	Slot
	comp      *component
	wanted    bool
	instances []*instance
	// host and ip are where an instance was last ready.
	host, ip string
}

// follow brings the components and their slots in line with what is wanted.
func (c *Controller) follow() {
	c.serial++
	if c.wanted.Plan == nil {
		return
	}
	earlier, good := c.components, c.wanted.Good
	c.components = nil
	add := func(spec *plan.Component) {
		if c.find(spec.Name) != nil {
			return
		}
		comp := new(component)
		if i := slices.IndexFunc(earlier, named(spec.Name)); i >= 0 {
			comp = earlier[i]
		}
		comp.aimAt(spec, good)
		c.components = append(c.components, comp)
	}
	for i := range c.wanted.Plan.Components {
		add(&c.wanted.Plan.Components[i])
	}
	for _, comp := range earlier {
		// A running component that an update removes stays until the update has proved good.
		if spec := good.Component(comp.spec.Name); spec != nil && comp.hasRun() {
			add(spec)
		}
		removed := *comp.spec
		removed.Count = 0
		add(&removed)
	}
}

func named(name string) func(*component) bool {
	return func(comp *component) bool { return comp.spec.Name == name }
}

func (c *Controller) find(name string) *component {
	if i := slices.IndexFunc(c.components, named(name)); i >= 0 {
		return c.components[i]
	}
	return nil
}

// aimAt gives a component its spec. Good is the plan that a rollback would bring, or nil.
func (comp *component) aimAt(spec *plan.Component, good *plan.Service) {
	comp.spec, comp.definition = spec, spec.Definition()
	fallback := good.Component(spec.Name)
	comp.onTrial = good != nil && (fallback == nil || fallback.Definition() != comp.definition)
	for _, s := range comp.slots {
		s.wanted = false
	}
	for _, number := range spec.Numbers() {
		comp.slot(number).wanted = true
	}
	for _, s := range comp.slots {
		// What went wrong with another definition, or before a restart, says nothing of what comes now.
		restartAt := max(spec.RestartAt, spec.RestartOneAt[s.Number])
		if !s.wanted || s.Definition != comp.definition || s.RestartAt != restartAt {
			fresh := Slot{Number: s.Number, Definition: comp.definition, RestartAt: restartAt}
			if s.wanted && s.RestartAt == restartAt {
				fresh.SucceededAs = s.SucceededAs
			}
			if fresh.SucceededAs == fresh.Definition {
				fresh.Outcome = Succeeded
			}
			s.Slot = fresh
		}
		if s.Outcome == Succeeded && !comp.onTrial {
			s.SucceededAs = s.Definition
		}
	}
}

// slot returns the slot of that number, after adding it if need be.
func (comp *component) slot(number int) *slot {
	i, found := slices.BinarySearchFunc(comp.slots, number, func(s *slot, n int) int { return cmp.Compare(s.Number, n) })
	if !found {
		comp.slots = slices.Insert(comp.slots, i, &slot{Slot: Slot{Number: number}, comp: comp})
	}
	return comp.slots[i]
}

func (comp *component) hasInstances() bool {
	return slices.ContainsFunc(comp.slots, func(s *slot) bool { return len(s.instances) > 0 })
}

func (comp *component) hasRun() bool {
	return slices.ContainsFunc(comp.slots, func(s *slot) bool { return len(s.instances) > 0 || s.Failures > 0 || s.Outcome != "" })
}

// every reports whether all wanted slots pass the test.
func (comp *component) every(test func(*slot) bool) bool {
	return !slices.ContainsFunc(comp.slots, func(s *slot) bool { return s.wanted && !test(s) })
}

func (c *Controller) forgetEmpty() {
	c.components = slices.DeleteFunc(c.components, func(comp *component) bool {
		comp.slots = slices.DeleteFunc(comp.slots, func(s *slot) bool { return !s.wanted && len(s.instances) == 0 })
		name := comp.spec.Name
		return len(comp.slots) == 0 && c.wanted.Plan.Component(name) == nil && c.wanted.Good.Component(name) == nil
	})
}

func (s *slot) name() string { return plan.InstanceName(s.comp.spec.Name, s.Number) }

// current returns the slot's instance of the wanted kind, or nil. A slot has two only if an attempt
// died at a bad moment; then a ready one is preferred.
func (s *slot) current() (best *instance) {
	for _, in := range s.instances {
		if in.isCurrent() && !in.isLeaving() && (best == nil || in.Phase == Ready && best.Phase != Ready) {
			best = in
		}
	}
	return best
}

// isUp reports whether the slot has what it should.
func (s *slot) isUp() bool {
	in := s.current()
	return s.Outcome != "" || in != nil && in.Phase == Ready
}

// isSettled reports whether it has nothing else.
func (s *slot) isSettled() bool {
	if !s.wanted || s.Outcome != "" {
		return len(s.instances) == 0
	}
	return s.isUp() && len(s.instances) == 1
}

// proofTime is how long an instance must stay ready to be relied on. After a crash it must clearly
// outlive the one that crashed.
func (s *slot) proofTime() time.Duration { return max(s.comp.spec.Update.MinReady, 2*s.CrashedAfter) }
