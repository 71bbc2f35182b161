package controller

import (
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/yarnkit/yarnkit/service/internal/plan"
	"github.com/yarnkit/yarnkit/yarn"
)

const (
	// An instance whose supervisor has lost its link leaves the endpoints, and is then replaced.
	withdrawAfter, replaceAfter = 3 * time.Second, 15 * time.Second
	// stopMargin is how long beyond its grace a supervisor may take to report the end.
	stopMargin = 5 * time.Second
	// maxPeers is how many of a dependency's instances have placeholders.
	maxPeers = 100
)

type instance struct {
	Instance
	slot   *slot
	ticket Ticket
	// since is when it was asked for, or became ready.
	since time.Time
	// proven says that it has been ready for long enough to be relied on.
	proven bool

	// linked says that its supervisor is connected. An instance of an earlier attempt is unconfirmed until then.
	linked, unconfirmed bool
	// If it has no link by these times, it leaves the endpoints and is released.
	withdrawAt, giveUpAt time.Time

	// withdrawnIn is the serial of the first snapshot without its endpoints, and nextAt ends its drain or its stop.
	withdrawnIn int
	nextAt      time.Time
}

func (in *instance) isCurrent() bool {
	return in.Definition == in.slot.Definition && in.Change >= in.slot.RestartAt
}

func (in *instance) isLeaving() bool { return in.Phase == Draining || in.Phase == Stopping }

// A Report is what a supervisor says of itself.
type Report struct {
	// Identity is nil until it has had its assignment.
	Identity *plan.Identity
	IP       string
	Ports    map[string]int
	Ready    bool
	Trouble  string
	End      *End
}

// An Answer is what to tell a supervisor.
type Answer struct {
	// Dismiss makes it leave, and Later makes it try again.
	Dismiss, Later bool
	Assignment     *plan.Assignment
}

func (c *Controller) ask(now time.Time, s *slot) {
	c.lastTicket++
	in := &instance{slot: s, ticket: c.lastTicket, since: now, Instance: Instance{Phase: Requested, Identity: plan.Identity{
		Component: s.comp.spec.Name, Number: s.Number, Definition: s.Definition, Change: c.wanted.Change, Version: c.wanted.Plan.Version,
	}}}
	s.instances, c.byTicket[in.ticket] = append(s.instances, in), in
	if s.TryingSince.IsZero() {
		s.TryingSince = now
	}
	c.due(now, s.TryingSince.Add(s.comp.spec.Update.Deadline))
	c.actions.Ask = append(c.actions.Ask, Ask{in.ticket, &s.comp.spec.Container})
	c.serial++
}

// Granted takes the container for a ticket.
func (c *Controller) Granted(now time.Time, ticket Ticket, granted yarn.Container) {
	c.hosts.saw(granted.Node)
	in := c.byTicket[ticket]
	if in == nil {
		c.actions.Release = append(c.actions.Release, granted.ID)
		return
	}
	delete(c.byTicket, ticket)
	c.byContainer[granted.ID] = in
	in.Phase, in.Container, in.Host, in.WebAddress, in.Launched = Starting, granted.ID, granted.Node.Host, granted.WebAddress, now
	in.Trouble, in.giveUpAt = "its node is fetching its files", now.Add(in.slot.comp.spec.Update.Deadline)
	c.serial++
	if !in.isCurrent() || !in.slot.wanted {
		c.drop(in)
		return
	}
	c.actions.Launch = append(c.actions.Launch, Launch{granted, &in.slot.comp.spec.Container})
}

// Reported takes a supervisor's state.
func (c *Controller) Reported(now time.Time, id yarn.ContainerID, r Report) Answer {
	in := c.byContainer[id]
	if in == nil {
		var answer Answer
		if in, answer = c.adopt(now, id, r.Identity); in == nil {
			return answer
		}
	}
	c.serial++
	if r.End != nil {
		c.processEnded(now, in, *r.End)
		return Answer{Dismiss: true}
	}
	if !in.linked && in.Phase == Stopping {
		c.actions.Stop = append(c.actions.Stop, Stop{id, max(0, in.nextAt.Sub(now)-stopMargin)})
	}
	in.linked, in.unconfirmed, in.Assigned = true, false, true
	in.IP, in.Ports, in.Trouble = r.IP, maps.Clone(r.Ports), r.Trouble
	if r.Identity != nil {
		c.setReady(now, in, r.Ready)
		return Answer{}
	}
	if !in.isCurrent() || in.isLeaving() {
		c.drop(in)
		return Answer{Dismiss: true}
	}
	spec := in.slot.comp.spec
	return Answer{Assignment: &plan.Assignment{
		Identity: in.Identity, Process: spec.Process, Peers: c.peers(spec), StopGrace: spec.StopGrace, Deadline: spec.Update.Deadline,
	}}
}

// Detached notes that a supervisor's link has broken.
func (c *Controller) Detached(now time.Time, id yarn.ContainerID) {
	if in := c.byContainer[id]; in != nil && in.linked {
		in.linked, in.withdrawAt, in.giveUpAt = false, now.Add(withdrawAfter), now.Add(replaceAfter)
	}
}

// Published notes that clients can read the snapshot with this serial.
func (c *Controller) Published(now time.Time, serial int) {
	for _, in := range c.byContainer {
		if in.Phase == Draining && in.nextAt.IsZero() && in.withdrawnIn <= serial {
			in.nextAt = now.Add(in.slot.comp.spec.Drain)
		}
	}
}

func (c *Controller) setReady(now time.Time, in *instance, ready bool) {
	switch {
	case ready && in.Phase == Starting:
		in.Phase, in.WasReady, in.since = Ready, true, now
		in.slot.host, in.slot.ip = in.Host, in.IP
		c.note(now, "%s is ready on %s", in.slot.name(), in.Host)
	case !ready && in.Phase == Ready:
		in.Phase, in.proven = Starting, false
		c.warn(now, "%s is no longer ready: %s", in.slot.name(), in.Trouble)
	}
}

// peers returns the placeholders for where a component's dependencies were last ready.
func (c *Controller) peers(spec *plan.Component) map[string]string {
	peers := map[string]string{}
	for _, name := range spec.DependsOn {
		slots := c.find(name).slots
		for _, s := range slots[:min(len(slots), maxPeers)] {
			if s.host != "" {
				prefix := strings.ToUpper(s.name())
				peers[prefix+"_HOST"], peers[prefix+"_IP"] = s.host, s.ip
			}
		}
	}
	return peers
}

// retire starts to remove an instance. One that clients may know of is drained first.
func (c *Controller) retire(now time.Time, in *instance) {
	switch {
	case in.isLeaving():
	case !in.Assigned && !in.unconfirmed:
		c.drop(in)
	case in.WasReady:
		c.note(now, "stopping %s on %s", in.slot.name(), in.Host)
		in.Phase, in.withdrawnIn = Draining, c.serial
	default:
		c.stop(now, in)
	}
}

func (c *Controller) stop(now time.Time, in *instance) {
	grace := in.slot.comp.spec.StopGrace
	in.Phase, in.nextAt = Stopping, now.Add(grace+stopMargin)
	c.due(now, in.nextAt)
	c.actions.Stop = append(c.actions.Stop, Stop{in.Container, grace})
	c.serial++
}

// drop forgets an instance, and gives up its request or its container.
func (c *Controller) drop(in *instance) {
	if in.Phase == Requested {
		delete(c.byTicket, in.ticket)
		c.actions.Cancel = append(c.actions.Cancel, in.ticket)
	} else {
		delete(c.byContainer, in.Container)
		c.actions.Release = append(c.actions.Release, in.Container)
	}
	// A new slice, as the caller may be ranging over the old one.
	in.slot.instances = slices.DeleteFunc(slices.Clone(in.slot.instances), func(other *instance) bool { return other == in })
	c.serial++
}

// watch acts on the deadlines of a slot and its instances.
func (c *Controller) watch(now time.Time, s *slot) {
	for _, in := range s.instances {
		switch {
		case in.Phase == Requested:
		case !in.linked && c.silentUntil(now, in.giveUpAt):
			c.lost(now, in)
		case in.Phase == Draining && !in.nextAt.IsZero() && c.due(now, in.nextAt):
			c.stop(now, in)
		case in.Phase == Stopping && c.due(now, in.nextAt):
			c.drop(in)
		case in.Phase != Ready:
		case !in.linked && c.silentUntil(now, in.withdrawAt):
			in.Trouble = "its node does not answer"
			c.setReady(now, in, false)
		case in.linked && !in.proven && c.due(now, in.since.Add(s.proofTime())):
			in.proven = true
			c.hosts.served(in.Host)
		}
	}
	c.watchProgress(now, s)
}
