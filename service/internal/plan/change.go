package plan

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/yarnkit/yarnkit/internal/text"
	"github.com/yarnkit/yarnkit/yarn"
)

// A Request asks for one change. Exactly one field is set.
type Request struct {
	// Define replaces the plan and forgets the earlier ones. Update keeps the last good one to return to.
	Define *Service `json:"define,omitempty"`
	Update *Service `json:"update,omitempty"`
	Scale  *Scale   `json:"scale,omitempty"`
	// Restart names components, or instances such as "web-1".
	Restart []string `json:"restart,omitempty"`
	// Stop names the application to end, so that a later one is not stopped by mistake.
	Stop yarn.ApplicationID `json:"stop,omitzero"`
}

// Scale sets a component's count, or adds to it.
type Scale struct {
	Component string `json:"component"`
	Count     int    `json:"count"`
	Relative  bool   `json:"relative,omitempty"`
}

// Wanted is the outcome of all requests so far. Its plans are replaced and never edited, so copies
// may share them.
type Wanted struct {
	// Change counts the requests.
	Change int      `json:"change"`
	Plan   *Service `json:"plan"`
	// Proven says that Plan has run well. If not, Good is the last plan that has, or nil.
	Proven bool     `json:"proven,omitempty"`
	Good   *Service `json:"good,omitempty"`
	// Updated is the change that brought Plan.
	Updated  int       `json:"updated"`
	Rollback *Rollback `json:"rollback,omitempty"`
}

// A Rollback is the latest return to a good plan.
type Rollback struct {
	// Change is the update that failed, and Version its version.
	Change  int    `json:"change"`
	Version string `json:"version,omitempty"`
	Reason  string `json:"reason"`
}

// Apply makes the change, or leaves w as it is and says why not.
func (w *Wanted) Apply(r Request) (err error) {
	next := *w
	next.Change++
	switch {
	case r.Define != nil:
		next = Wanted{Change: next.Change, Plan: r.Define, Updated: next.Change}
	case w.Plan == nil:
		err = errors.New("the service has no definition")
	case r.Update != nil:
		if w.Proven {
			next.Good, next.Proven = w.Plan, false
		}
		next.Plan, next.Updated = r.Update.withRestartsOf(w.Plan), next.Change
	case r.Scale != nil:
		err = next.scale(*r.Scale)
	default:
		for _, name := range r.Restart {
			if err := next.restart(name); err != nil {
				return err
			}
		}
	}
	if err == nil {
		*w = next
	}
	return err
}

// Accept makes the plan the one to return to.
func (w *Wanted) Accept() { w.Proven, w.Good = true, nil }

// RollBack returns to the good plan.
func (w *Wanted) RollBack(reason string) {
	w.Rollback = &Rollback{Change: w.Updated, Version: w.Plan.Version, Reason: reason}
	w.Plan = w.Good
	w.Accept()
}

func (w *Wanted) scale(s Scale) error {
	c, err := w.Plan.Find(s.Component)
	if err != nil {
		return err
	}
	if s.Relative {
		s.Count += c.Count
	}
	others := -c.Count
	for _, c := range w.Plan.Components {
		others += c.Count
	}
	if s.Count < 0 || s.Count > MaxInstances-others {
		return fmt.Errorf("%s cannot have %d instances: a service has from 0 to %d in all", c.Name, s.Count, MaxInstances)
	}
	w.edit(c.Name, func(c *Component) { c.Count = s.Count })
	return nil
}

func (w *Wanted) restart(name string) error {
	c, number := w.Plan.Owner(name)
	switch {
	case c == nil:
		_, err := w.Plan.Find(name)
		return err
	case c.Name == name:
		w.edit(name, func(c *Component) { c.RestartAt, c.RestartOneAt = w.Change, nil })
		return nil
	case !slices.Contains(c.Numbers(), number):
		return fmt.Errorf("the service %s has no instance %s", w.Plan.Name, InstanceName(c.Name, number))
	}
	w.edit(c.Name, func(c *Component) {
		restarts := map[int]int{}
		maps.Copy(restarts, c.RestartOneAt)
		restarts[number] = w.Change
		c.RestartOneAt = restarts
	})
	return nil
}

// edit changes a component in the good plan too, so that a rollback does not undo it.
func (w *Wanted) edit(name string, change func(*Component)) {
	for _, s := range []**Service{&w.Plan, &w.Good} {
		if (*s).Component(name) != nil {
			*s = (*s).clone()
			change((*s).Component(name))
		}
	}
}

func (s *Service) clone() *Service {
	clone := *s
	clone.Components = slices.Clone(s.Components)
	return &clone
}

func (s *Service) withRestartsOf(earlier *Service) *Service {
	s = s.clone()
	for _, old := range earlier.Components {
		if c := s.Component(old.Name); c != nil {
			c.RestartAt, c.RestartOneAt = old.RestartAt, old.RestartOneAt
		}
	}
	return s
}

// Find is [Service.Component] for a name that a user typed.
func (s *Service) Find(name string) (*Component, error) {
	if c := s.Component(name); c != nil {
		return c, nil
	}
	var names []string
	for _, c := range s.Components {
		names = append(names, c.Name)
	}
	return nil, fmt.Errorf("the service %s has no component %q%s", s.Name, name, text.DidYouMean(name, names))
}

// InstanceName returns a name such as "web-0".
func InstanceName(component string, number int) string {
	return component + "-" + strconv.Itoa(number)
}

// Owner returns the component of that name, or else the component and the number in an instance's name.
func (s *Service) Owner(name string) (_ *Component, number int) {
	if c := s.Component(name); c != nil {
		return c, 0
	}
	dash := strings.LastIndexByte(name, '-')
	number, err := strconv.Atoi(name[dash+1:])
	if err != nil {
		return nil, 0
	}
	return s.Component(name[:max(dash, 0)]), number
}
