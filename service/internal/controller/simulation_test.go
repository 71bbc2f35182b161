package controller_test

import (
	"encoding/json"
	"flag"
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/yarnkit/yarnkit/service/internal/controller"
	"github.com/yarnkit/yarnkit/service/internal/plan"
)

var (
	seeds     = flag.Uint64("seeds", 100, "how many seeds the simulation runs")
	firstSeed = flag.Uint64("first-seed", 0, "the seed to start with")
)

const drain = 2 * time.Second

func component(name string, count int, command string, dependsOn ...string) plan.Component {
	return plan.Component{
		Name: name, Count: count, DependsOn: dependsOn, Restart: plan.Always, Drain: drain, StopGrace: 4 * time.Second,
		Update:    plan.Update{MaxSurge: 1, MinReady: 3 * time.Second, Deadline: 90 * time.Second},
		Container: plan.Container{Tags: []string{name}}, Process: plan.Process{Command: command, Ports: []string{"http"}},
	}
}

func service(version string, components ...plan.Component) *plan.Service {
	return &plan.Service{Name: "shop", Version: version, Spec: json.RawMessage("{}"), Components: components}
}

// A scenario is a user who changes a service at random while things go wrong.
type scenario struct {
	*world
	// calm leaves out all faults but those of the ApplicationMaster and the file system.
	calm    bool
	plan    *plan.Service
	version int
	// floor is the least that each component must serve in a calm world.
	floor map[string]int
}

func TestSeeds(t *testing.T) {
	for seed := *firstSeed; seed < *firstSeed+*seeds; seed++ {
		s := &scenario{calm: seed%3 == 0, floor: map[string]int{}}
		s.world = newWorld(seed, func(format string, args ...any) {
			for _, event := range s.latest.Events {
				t.Log(event.At.Unix()-1e9, event.Text)
			}
			for _, c := range s.latest.Components {
				t.Logf("%s: %s, wants %d; %s", c.Name, c.State, c.Count, c.Trouble)
				for _, row := range c.Rows() {
					t.Logf("  %d: %s, version %s, container %d; %s", row.Number, row.Phase, row.Version, row.Container.Seq, row.Note())
				}
			}
			for _, c := range s.containers {
				t.Logf("container %d of %s: linked %v, end %v", c.ID.Seq, c.component, c.linked, c.end)
			}
			t.Fatalf("seed %d, at %d s: %s", seed, s.now.Unix()-1e9, fmt.Sprintf(format, args...))
		})
		s.run()
	}
}

func (s *scenario) run() {
	s.plan = s.nextPlan(serves)
	s.requests = append(s.requests, plan.Request{Define: s.plan})
	s.settle()
	if !s.calm && s.rand.IntN(3) == 0 {
		s.badHost = s.hosts[0]
	}
	for range 2 * time.Minute / tick {
		s.disturb()
		s.advance()
		s.checkFloor()
	}
	s.settle()
	// Whatever has happened, a good update goes through on good hosts, and a stop leaves nothing.
	s.badHost = ""
	s.update(serves)
	s.settle()
	if got := s.record.Wanted.Plan.Version; got != s.plan.Version {
		s.fail("the service is at version %s, not %s", got, s.plan.Version)
	}
	s.requests, s.floor = append(s.requests, plan.Request{Stop: app}), nil
	s.until("ends", func() bool {
		_, ended := s.c.Ended()
		return ended && len(s.containers)+len(s.asks) == 0
	})
}

func (s *scenario) settle() {
	s.until("settles", s.isSettled)
	for _, spec := range s.record.Wanted.Plan.Components {
		if spec.Restart == plan.Always {
			s.floor[spec.Name] = spec.Count - spec.Update.MaxUnavailable
		}
	}
}

func (s *scenario) until(what string, done func() bool) {
	for deadline := s.now.Add(time.Hour); !done(); s.checkFloor() {
		if s.advance(); s.now.After(deadline) {
			s.fail("the service never %s", what)
		}
	}
}

func (s *scenario) checkFloor() {
	for name, floor := range s.floor {
		if s.calm && s.serving(name) < floor {
			s.fail("%s serves with %d instances, below %d", name, s.serving(name), floor)
		}
	}
}

// nextPlan changes some components, and may add or remove one.
func (s *scenario) nextPlan(behaviour string) *plan.Service {
	s.version++
	next := service(fmt.Sprint(s.version))
	for _, name := range []string{"setup", "db", "web"} {
		if name != "web" && s.rand.IntN(3) == 0 {
			continue
		}
		c := component(name, s.rand.IntN(6), fmt.Sprint(behaviour, " ", s.version))
		if old := s.plan.Component(name); old != nil && s.rand.IntN(2) == 0 {
			c.Count = old.Count
			if name == "db" && behaviour != serves {
				c.Process = old.Process
			}
		}
		c.Update.MaxSurge, c.Update.MaxUnavailable = s.rand.IntN(3), s.rand.IntN(3)*s.rand.IntN(2)
		if c.Update.MaxSurge+c.Update.MaxUnavailable == 0 {
			c.Update.MaxUnavailable = 1
		}
		if name == "setup" {
			c.Count, c.Restart, c.Process.Command = min(c.Count, 2), plan.OnFailure, succeeds
		}
		// A version that no instance has tried could not be told from a good one.
		if behaviour != serves {
			c.Count = max(c.Count, 1)
		}
		for _, earlier := range next.Components {
			c.DependsOn = append(c.DependsOn, earlier.Name)
		}
		next.Components = append(next.Components, c)
	}
	return next
}

func (s *scenario) update(behaviour string) {
	s.plan = s.nextPlan(behaviour)
	for name := range s.floor {
		// A rollback may lower the count too, to that of a plan from before the changes under way.
		if spec := s.plan.Component(name); spec != nil && (behaviour == serves || s.isSettled()) {
			s.lowerFloor(name, spec.Count, spec.Update.MaxUnavailable)
		} else {
			s.floor[name] = 0
		}
	}
	s.requests = append(s.requests, plan.Request{Update: s.plan})
}

func (s *scenario) lowerFloor(name string, count, unavailable int) {
	s.floor[name] = min(s.floor[name], count-unavailable)
	// If the count drops while the low numbers are being replaced, the limit on instances wins.
	drops := slices.ContainsFunc(s.containers, func(c *container) bool {
		return c.component == name && c.assignment != nil && c.assignment.Identity.Number >= count
	})
	if drops && !s.isSettled() {
		s.floor[name] = 0
	}
}

func (s *scenario) disturb() {
	target := s.plan.Components[s.rand.IntN(len(s.plan.Components))]
	switch roll := s.rand.IntN(400); {
	case roll < 3:
		s.update(serves)
	case roll < 5:
		s.update([]string{crashes, crashesLate, hangs}[s.rand.IntN(3)])
	case roll < 8:
		count := 1 + s.rand.IntN(5)
		s.lowerFloor(target.Name, count, 2)
		s.requests = append(s.requests, plan.Request{Scale: &plan.Scale{Component: target.Name, Count: count}})
	case roll < 10:
		name := []string{target.Name, plan.InstanceName(target.Name, 0)}[s.rand.IntN(2)]
		s.requests = append(s.requests, plan.Request{Restart: []string{name}})
	case roll < 15 && s.c != nil:
		s.killMaster()
	case roll < 16:
		s.storageBackAt = s.within(90 * time.Second)
	case roll < 30 && !s.calm && len(s.containers) > 0:
		s.harm(s.containers[s.rand.IntN(len(s.containers))])
	}
}

func (s *scenario) harm(c *container) {
	if c.assignment == nil || c.end != nil {
		return
	}
	c.faulted = true
	switch s.rand.IntN(5) {
	case 0:
		c.end = &controller.End{Reason: "died of signal 9"}
	case 1:
		c.end = &controller.End{Reason: "was stopped by its node", Blameless: true}
	case 2:
		c.unreadyUntil = s.within(20 * time.Second)
	case 3:
		c.cutUntil = s.within(20 * time.Second)
	default: // The node is lost, with all that runs on it.
		for _, other := range slices.Clone(s.containers) {
			if other.Node == c.Node {
				other.faulted, other.cutUntil = true, s.now.Add(24*time.Hour)
			}
		}
	}
}
