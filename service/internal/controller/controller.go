// Package controller decides what a service's ApplicationMaster does. It has no I/O and no clock:
// its methods take what has happened and when, and [Controller.Step] returns what to do.
//
// A component has a slot for each wanted number. A slot normally holds one instance. During an
// update it may hold the old one and the new one, and after a failure none.
package controller

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/yarnkit/yarnkit/service/internal/plan"
	"github.com/yarnkit/yarnkit/yarn"
)

// maxEvents is how many of the latest are remembered.
const maxEvents = 100

// A Ticket ties a request for a container to its instance.
type Ticket int

// Actions are what one step wants done.
type Actions struct {
	Ask    []Ask
	Cancel []Ticket
	Launch []Launch
	Stop   []Stop
	// Release gives containers back, and dismisses their supervisors.
	Release []yarn.ContainerID
	// Avoid and Readmit change the blacklist of hosts.
	Avoid, Readmit []string
	// Log has the new events.
	Log []Event
	// Wake is when to step again if nothing happens, or zero.
	Wake time.Time
}

// Ask requests one container.
type Ask struct {
	Ticket    Ticket
	Container *plan.Container
}

// Launch starts a supervisor.
type Launch struct {
	Granted   yarn.Container
	Container *plan.Container
}

// Stop has a supervisor end its process.
type Stop struct {
	Container yarn.ContainerID
	Grace     time.Duration
}

// A Controller is the state of one attempt. It is not safe for concurrent use.
type Controller struct {
	app    yarn.ApplicationID
	wanted plan.Wanted
	// components are in the plan's order, followed by those that it no longer has.
	components []*component

	lastTicket  Ticket
	byTicket    map[Ticket]*instance
	byContainer map[yarn.ContainerID]*instance
	// strangers are survivors that have not said which instance they are, with the time to give up on each.
	strangers map[yarn.ContainerID]*stranger
	// recoveryEnds is until when the ResourceManager may still find survivors.
	recoveryEnds time.Time
	// cutOffUntil is until when a supervisor's silence may be this side's fault.
	cutOffUntil time.Time
	hosts       hosts

	// blocked says why no instance may start yet.
	blocked string
	ending  *Ending
	events  []Event
	// serial rises whenever the snapshot would differ.
	serial  int
	actions Actions
}

// New returns the controller of an application that goes on from a snapshot, which may be zero. Of
// another application's snapshot it keeps only what is wanted, and the events.
func New(now time.Time, app yarn.ApplicationID, from Snapshot) *Controller {
	c := &Controller{
		app: app, wanted: from.Wanted, events: slices.Clone(from.Events), serial: 1,
		byTicket: map[Ticket]*instance{}, byContainer: map[yarn.ContainerID]*instance{},
		strangers: map[yarn.ContainerID]*stranger{}, recoveryEnds: now.Add(survivorPatience), hosts: newHosts(),
	}
	if from.Application == app {
		c.resume(now, from)
	} else {
		c.note(now, "started as %v", app)
	}
	c.follow()
	return c
}

// Apply makes a change, and returns its number.
func (c *Controller) Apply(now time.Time, r plan.Request) (change int, err error) {
	before := c.wanted.Plan
	if err := c.wanted.Apply(r); err != nil {
		return 0, err
	}
	switch {
	case r.Update != nil:
		c.note(now, "updating to version %s", cmp.Or(r.Update.Version, "(none)"))
		for _, spec := range r.Update.Components {
			if old := before.Component(spec.Name); old != nil && old.Count != spec.Count {
				c.note(now, "the update scales %s from %d to %d", spec.Name, old.Count, spec.Count)
			}
		}
	case r.Scale != nil:
		c.note(now, "scaling %s to %d", r.Scale.Component, c.wanted.Plan.Component(r.Scale.Component).Count)
	case r.Restart != nil:
		c.note(now, "restarting %s", strings.Join(r.Restart, ", "))
	case r.Stop == c.app:
		c.end(now, Ending{State: Stopped, Reason: "it was stopped"})
	}
	c.follow()
	return c.wanted.Change, nil
}

// Block keeps instances from starting, for the given reason. An empty one lets them.
func (c *Controller) Block(reason string) {
	if c.blocked != reason {
		c.blocked = reason
		c.serial++
	}
}

// Step returns what to do now. Nodes is the size of the cluster.
func (c *Controller) Step(now time.Time, nodes int) Actions {
	c.expireStrangers(now)
	for _, comp := range c.components {
		for _, s := range comp.slots {
			c.watch(now, s)
		}
	}
	c.judge(now)
	// Dependents come last in the plan, and are stopped first.
	for _, comp := range slices.Backward(c.components) {
		c.shrink(now, comp)
	}
	for _, comp := range c.components {
		c.roll(now, comp)
	}
	c.reviewHosts(now, nodes)
	c.forgetEmpty()
	actions := c.actions
	c.actions = Actions{}
	return actions
}

// Serial rises whenever the snapshot changes.
func (c *Controller) Serial() int { return c.serial }

// Ended returns how the service has ended, once its last instance has gone.
func (c *Controller) Ended() (Ending, bool) {
	if c.ending == nil || len(c.byContainer)+len(c.byTicket) > 0 {
		return Ending{}, false
	}
	return *c.ending, true
}

func (c *Controller) end(now time.Time, e Ending) {
	if c.ending == nil {
		c.ending = &e
		c.note(now, "ending, as %s", e.Reason)
	}
}

// due reports whether t has come, and otherwise asks to be woken then.
func (c *Controller) due(now, t time.Time) bool {
	if !now.Before(t) {
		return true
	}
	if c.actions.Wake.IsZero() || t.Before(c.actions.Wake) {
		c.actions.Wake = t
	}
	return false
}

func (c *Controller) note(now time.Time, format string, args ...any) {
	c.record(Event{At: now, Text: fmt.Sprintf(format, args...)})
}

func (c *Controller) warn(now time.Time, format string, args ...any) {
	c.record(Event{At: now, Text: fmt.Sprintf(format, args...), Warning: true})
}

func (c *Controller) record(e Event) {
	c.events = append(c.events[max(0, len(c.events)+1-maxEvents):], e)
	c.actions.Log = append(c.actions.Log, e)
	c.serial++
}
