package controller

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/yarnkit/yarnkit/service/internal/plan"
	"github.com/yarnkit/yarnkit/yarn"
)

// A Snapshot is all that clients and the next attempt need to know. Its JSON is part of a stored format.
type Snapshot struct {
	Application yarn.ApplicationID `json:"application,omitzero"`
	Wanted      plan.Wanted        `json:"wanted"`
	Components  []Component        `json:"components,omitempty"`
	// Blocked says why no instance starts yet.
	Blocked string   `json:"blocked,omitempty"`
	Ending  *Ending  `json:"ending,omitempty"`
	Avoided []string `json:"avoided,omitempty"`
	// Events has the latest last.
	Events []Event `json:"events,omitempty"`
}

// A State is one of Hadoop's words for a service or a component.
type State string

// The states.
const (
	Flexing   State = "FLEXING"
	Upgrading State = "UPGRADING"
	Stable    State = "STABLE"
	Stopped   State = "STOPPED"
	Succeeded State = "SUCCEEDED"
	Failed    State = "FAILED"
)

// An Ending says how the service ends, and why.
type Ending struct {
	State  State  `json:"state"`
	Reason string `json:"reason"`
}

// A Component is the state of one component.
type Component struct {
	Name  string `json:"name"`
	State State  `json:"state"`
	// Count is how many instances are wanted.
	Count int `json:"count"`
	// WaitsFor names a dependency that is not up yet.
	WaitsFor string `json:"waits_for,omitempty"`
	// Trouble says why it does not become stable. Lines after the first are standard error.
	Trouble     string   `json:"trouble,omitempty"`
	LastFailure *Failure `json:"last_failure,omitempty"`
	// Instances are sorted by number. Slots has only those with something to remember.
	Instances []Instance `json:"instances,omitempty"`
	Slots     []Slot     `json:"slots,omitempty"`

	// The next attempt needs these, also for a component that the plan no longer has.
	Cleared   string        `json:"cleared,omitempty"`
	Drain     time.Duration `json:"drain,omitempty"`
	StopGrace time.Duration `json:"stop_grace,omitempty"`
}

// A Phase is a stage in the life of an instance.
type Phase string

// The phases, in order. An instance that is no longer ready is Starting again.
const (
	Requested Phase = "requested"
	Starting  Phase = "starting"
	Ready     Phase = "ready"
	Draining  Phase = "draining"
	Stopping  Phase = "stopping"
)

// An Instance is one container, or the request for it.
type Instance struct {
	plan.Identity
	Phase      Phase            `json:"phase"`
	Container  yarn.ContainerID `json:"container,omitzero"`
	Host       string           `json:"host,omitempty"`
	WebAddress string           `json:"web_address,omitempty"`
	Launched   time.Time        `json:"launched,omitzero"`
	IP         string           `json:"ip,omitempty"`
	Ports      map[string]int   `json:"ports,omitempty"`
	// Trouble says why it is not ready.
	Trouble string `json:"trouble,omitempty"`
	// Assigned says that its process may have started, and WasReady that clients may know of it.
	Assigned bool `json:"assigned,omitempty"`
	WasReady bool `json:"was_ready,omitempty"`
}

// A Slot is what is known of one instance number across its containers.
type Slot struct {
	Number int `json:"number"`
	// The rest holds for this definition, since this restart.
	Definition string `json:"definition"`
	RestartAt  int    `json:"restart_at,omitempty"`

	// Outcome is set once the restart policy wants no further container.
	Outcome State `json:"outcome,omitempty"`
	// SucceededAs is the last good definition that has succeeded, so that a rollback does not run it again.
	SucceededAs string `json:"succeeded_as,omitempty"`
	// Failures counts those in a row, and Crashes the ones that were the instance's fault.
	Failures   int    `json:"failures,omitempty"`
	Crashes    int    `json:"crashes,omitempty"`
	LastReason string `json:"last_reason,omitempty"`
	// CrashedAfter is how long the last one to crash had been ready.
	CrashedAfter time.Duration `json:"crashed_after,omitempty"`
	RetryAt      time.Time     `json:"retry_at,omitzero"`
	// TryingSince is set while the slot has no instance to rely on, and Overdue once that has passed the deadline.
	TryingSince time.Time `json:"-"`
	Overdue     bool      `json:"-"`
}

// A Failure is an instance that has ended unasked.
type Failure struct {
	At         time.Time        `json:"at"`
	Instance   string           `json:"instance"`
	Container  yarn.ContainerID `json:"container,omitzero"`
	Host       string           `json:"host,omitempty"`
	WebAddress string           `json:"web_address,omitempty"`
	Reason     string           `json:"reason"`
	// Stderr is the end of its standard error, or else what YARN had to say.
	Stderr string `json:"stderr,omitempty"`
}

// An Event is something that users may want to know.
type Event struct {
	At      time.Time `json:"at"`
	Text    string    `json:"text"`
	Warning bool      `json:"warning,omitempty"`
}

// Snapshot returns the present state, which later calls do not alter.
func (c *Controller) Snapshot() Snapshot {
	snapshot := Snapshot{
		Application: c.app, Wanted: c.wanted, Blocked: c.blocked, Ending: c.ending,
		Avoided: sortedKeys(c.hosts.avoided, strings.Compare), Events: slices.Clone(c.events),
	}
	for _, comp := range c.components {
		saved := Component{
			Name: comp.spec.Name, State: comp.state(), Count: comp.spec.Count, LastFailure: comp.lastFailure,
			Trouble: cmp.Or(comp.trouble(), c.dependencyTrouble(comp)),
			Cleared: comp.cleared, Drain: comp.spec.Drain, StopGrace: comp.spec.StopGrace,
		}
		if comp.cleared != comp.definition {
			saved.WaitsFor = c.waitsFor(comp)
		}
		for _, s := range comp.slots {
			if s.Outcome != "" || s.SucceededAs != "" || s.Failures > 0 {
				saved.Slots = append(saved.Slots, s.Slot)
			}
			for _, in := range s.instances {
				saved.Instances = append(saved.Instances, in.Instance)
			}
		}
		snapshot.Components = append(snapshot.Components, saved)
	}
	return snapshot
}

func (comp *component) state() State {
	outdated := func(s *slot) bool {
		return s.wanted && slices.ContainsFunc(s.instances, func(in *instance) bool { return !in.isCurrent() })
	}
	// One that keeps crashing is not stable in the moments between.
	looping := func(s *slot) bool { return s.Crashes > 1 && !s.isProven() }
	switch {
	case comp.onTrial || slices.ContainsFunc(comp.slots, outdated):
		return Upgrading
	case !comp.isSettled() || slices.ContainsFunc(comp.slots, looping):
		return Flexing
	}
	return cmp.Or(comp.outcome(), Stable)
}

// IsSettled reports whether the component is stable or has finished.
func (c Component) IsSettled() bool { return c.State != Flexing && c.State != Upgrading }

// IsSettled reports whether every component is.
func (s *Snapshot) IsSettled() bool {
	return !slices.ContainsFunc(s.Components, func(c Component) bool { return !c.IsSettled() })
}
