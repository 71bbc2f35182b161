package controller

import (
	"time"

	"github.com/yarnkit/yarnkit/service/internal/plan"
	"github.com/yarnkit/yarnkit/yarn"
)

// survivorPatience is how long a container of an earlier attempt has to find this one.
const survivorPatience = 45 * time.Second

// A stranger is a survivor that the last snapshot does not have, as its attempt died before writing another.
type stranger struct {
	container yarn.Container
	giveUpAt  time.Time
}

// resume takes the instances of an earlier attempt to be as it left them, until they say otherwise.
func (c *Controller) resume(now time.Time, from Snapshot) {
	c.ending = from.Ending
	for _, saved := range from.Components {
		comp := &component{
			spec:    &plan.Component{Name: saved.Name, Drain: saved.Drain, StopGrace: saved.StopGrace},
			cleared: saved.Cleared, lastFailure: saved.LastFailure,
		}
		c.components = append(c.components, comp)
		for _, s := range saved.Slots {
			// The time without an ApplicationMaster is not the instance's fault.
			s.TryingSince, s.Overdue = time.Time{}, false
			comp.slot(s.Number).Slot = s
		}
		for _, in := range saved.Instances {
			if in.Phase != Requested {
				c.inherit(now, comp, in)
			}
		}
	}
	c.warn(now, "a new ApplicationMaster has taken over")
}

func (c *Controller) inherit(now time.Time, comp *component, saved Instance) *instance {
	s := comp.slot(saved.Number)
	// Unless the ResourceManager lists it as a survivor, it has most likely ended.
	in := &instance{Instance: saved, slot: s, since: now, unconfirmed: true, withdrawAt: now.Add(replaceAfter), giveUpAt: now.Add(replaceAfter)}
	if in.Phase == Ready {
		s.host, s.ip = in.Host, in.IP
	}
	if in.Phase == Stopping {
		in.nextAt = now.Add(comp.spec.StopGrace + stopMargin)
	}
	s.instances, c.byContainer[in.Container] = append(s.instances, in), in
	return in
}

// Survived takes a running container of an earlier attempt.
func (c *Controller) Survived(now time.Time, container yarn.Container) {
	c.hosts.saw(container.Node)
	switch in := c.byContainer[container.ID]; {
	case in == nil:
		c.strangers[container.ID] = &stranger{container, now.Add(survivorPatience)}
	case in.unconfirmed:
		in.giveUpAt = now.Add(survivorPatience)
	}
}

// StorageAway notes that the file system does not answer. Survivors then cannot find this attempt, and
// it may be this host that is cut off. So for a while no supervisor's silence counts against it.
func (c *Controller) StorageAway(now time.Time) { c.cutOffUntil = now.Add(survivorPatience) }

// silentUntil is [Controller.due] for a deadline that a supervisor's silence runs into.
func (c *Controller) silentUntil(now, t time.Time) bool { return c.due(now, later(t, c.cutOffUntil)) }

// adopt makes an instance of a stranger that has said who it is, or else returns what to tell it.
func (c *Controller) adopt(now time.Time, id yarn.ContainerID, identity *plan.Identity) (*instance, Answer) {
	s := c.strangers[id]
	if s == nil {
		// It may be a survivor that the ResourceManager has yet to mention.
		later := identity != nil && now.Before(c.recoveryEnds)
		return nil, Answer{Later: later, Dismiss: !later}
	}
	delete(c.strangers, id)
	if identity == nil || c.find(identity.Component) == nil {
		c.actions.Release = append(c.actions.Release, id)
		return nil, Answer{Dismiss: true}
	}
	in := c.inherit(now, c.find(identity.Component), Instance{
		Identity: *identity, Phase: Starting, Container: id, Host: s.container.Node.Host, WebAddress: s.container.WebAddress, Launched: now,
	})
	return in, Answer{}
}

func (c *Controller) expireStrangers(now time.Time) {
	for _, id := range sortedKeys(c.strangers, yarn.ContainerID.Compare) {
		if c.silentUntil(now, c.strangers[id].giveUpAt) {
			delete(c.strangers, id)
			c.actions.Release = append(c.actions.Release, id)
		}
	}
}
