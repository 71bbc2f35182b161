package service

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/yarnkit/yarnkit/appsubmit"
	"github.com/yarnkit/yarnkit/internal/text"
	"github.com/yarnkit/yarnkit/service/internal/controller"
	"github.com/yarnkit/yarnkit/service/internal/plan"
	"github.com/yarnkit/yarnkit/service/internal/store"
	"github.com/yarnkit/yarnkit/yarn"
)

// A State is one of the words that Hadoop's YARN Services has for a service, a component or an instance.
type State string

// The states. Each comment says which of the three can be in it.
const (
	StateAccepted  State = "ACCEPTED"            // a service whose ApplicationMaster is still to start
	StateStarted   State = "STARTED"             // a service that lacks instances, or has too many
	StateFlexing   State = "FLEXING"             // a component that does
	StateUpgrading State = "UPGRADING"           // a service or component whose instances are being replaced
	StateStable    State = "STABLE"              // a service or component with just the wanted instances, all ready
	StateInit      State = "INIT"                // an instance that waits for a container, or for its next try
	StateUnready   State = "RUNNING_BUT_UNREADY" // an instance that is starting, fails its check, or is being stopped
	StateReady     State = "READY"               // an instance that is among the endpoints
	StateStopped   State = "STOPPED"             // a service or component that was stopped or killed
	StateSucceeded State = "SUCCEEDED"           // any that has finished well
	StateFailed    State = "FAILED"              // any that has failed, and is not restarted
)

// A Status is a service's definition with its state added. Its JSON has the shape that YARN Services
// gives, and can be read as a Yarnfile. Its texts are safe for a terminal.
type Status struct {
	// Spec has the present counts.
	Spec
	// ID is the service's application, or its last.
	ID    yarn.ApplicationID `json:"id,omitzero"`
	State State              `json:"state"`
	// Waiting says what holds its instances back: another service or, in [Options.OnProgress], the scheduler.
	Waiting string `json:"waiting,omitempty"`
	// Reason says why it has ended, or why the last update was rolled back.
	Reason string `json:"reason,omitempty"`
	// Launched is when the application was submitted.
	Launched time.Time `json:"launch_time,omitzero"`
	// Running counts the instances that have a container, ready or not.
	Running int `json:"number_of_running_containers"`
	// TrackingURL leads to the status page.
	TrackingURL string `json:"tracking_url,omitempty"`

	Components []ComponentStatus `json:"components"`
	// Events are the latest 100, oldest first.
	Events []Event `json:"events,omitempty"`
}

// A ComponentStatus is a component's definition with its state added.
type ComponentStatus struct {
	Component
	State State `json:"state"`
	// Reason says why it is not stable, where that is known. After a crash, the lines beyond the first are
	// the end of the instance's standard error.
	Reason string `json:"reason,omitempty"`
	// Ready counts the instances that are.
	Ready int `json:"ready"`
	// Instances are sorted by number. During an update, an old one and a new one can have the same name.
	Instances []Instance `json:"containers"`
}

// An Instance is one copy of a component.
type Instance struct {
	// Name is such as "web-0", and stays the same when the instance is replaced.
	Name      string           `json:"component_instance_name"`
	Container yarn.ContainerID `json:"id,omitzero"`
	State     State            `json:"state"`
	// Reason says why it is not ready.
	Reason string `json:"reason,omitempty"`
	// Version is the service's at the instance's start.
	Version  string         `json:"version,omitempty"`
	Host     string         `json:"bare_host,omitempty"`
	IP       string         `json:"ip,omitempty"`
	Ports    map[string]int `json:"ports,omitempty"`
	Launched time.Time      `json:"launch_time,omitzero"`
	// Failures counts those in a row under this name. A minute of being ready clears it.
	Failures int `json:"failures,omitempty"`
}

// An Event is something that has happened to a service.
type Event struct {
	Time time.Time `json:"time"`
	Text string    `json:"text"`
}

// specOf returns the Spec that p was made from, with the present counts.
func specOf(p *plan.Service) (spec Spec, err error) {
	if err := json.Unmarshal(p.Spec, &spec); err != nil {
		return spec, fmt.Errorf("%w: %w", store.ErrFormat, err)
	}
	for i := range spec.Components {
		if c := p.Component(spec.Components[i].Name); c != nil {
			spec.Components[i].Count = c.Count
		}
	}
	return spec, nil
}

func (s Spec) component(name string) Component {
	if i := slices.IndexFunc(s.Components, func(c Component) bool { return c.Name == name }); i >= 0 {
		return s.Components[i]
	}
	return Component{Name: name}
}

// statusOf combines the folder with the report of the service's live or last application.
func statusOf(view store.View, report yarn.ApplicationReport) (s Status, err error) {
	live, recorded := isLive(report), report.ID == view.Application
	p := view.Next.Plan
	if live && recorded {
		p = view.Wanted.Plan
	}
	if s.Spec, err = specOf(p); err != nil {
		return s, err
	}
	s.ID, s.Launched, s.Links = report.ID, report.Submitted, p.Links
	for _, event := range view.Events {
		s.Events = append(s.Events, Event{event.At, text.Line(event.Text)})
	}
	s.State, s.Reason = stateOf(view, report, live)
	s.Reason = text.Block(s.Reason)
	if live {
		s.TrackingURL = report.TrackingURL
	}
	if !live || !recorded {
		state := StateStopped
		if live {
			state = StateFlexing
		}
		for _, c := range p.Components {
			s.Components = append(s.Components, componentStatusOf(s.component(c.Name), controller.Component{Count: c.Count, State: controller.State(state)}))
		}
		return s, nil
	}
	s.Waiting = view.Blocked
	for _, c := range view.Components {
		status := componentStatusOf(s.component(c.Name), c)
		for _, in := range c.Instances {
			if in.Phase != controller.Requested {
				s.Running++
			}
		}
		s.Components = append(s.Components, status)
	}
	return s, nil
}

func stateOf(view store.View, report yarn.ApplicationReport, live bool) (_ State, reason string) {
	recorded := report.ID == view.Application
	if rollback := view.Wanted.Rollback; rollback != nil && rollback.Change == view.Wanted.Updated {
		reason = "the update" + toVersion(rollback.Version) + " was rolled back: " + rollback.Reason
	}
	upgrading := func(c controller.Component) bool { return c.State == controller.Upgrading }
	switch {
	case live && !recorded:
		return StateAccepted, ""
	case live && view.Ending != nil:
		return StateStarted, "it is ending, as " + view.Ending.Reason
	case live && slices.ContainsFunc(view.Components, upgrading):
		return StateUpgrading, reason
	case live && !view.IsSettled():
		return StateStarted, reason
	case live:
		return StateStable, reason
	case view.Ending != nil && (recorded || report.State == 0):
		return State(view.Ending.State), view.Ending.Reason
	case report.State == 0:
		return StateStopped, ""
	case report.State == yarn.AppKilled:
		return StateStopped, (&appsubmit.FailedError{Report: report}).Error()
	}
	return StateFailed, (&appsubmit.FailedError{Report: report}).Error()
}

func toVersion(version string) string {
	if version == "" {
		return ""
	}
	return fmt.Sprintf(" to version %q", version)
}

func componentStatusOf(spec Component, c controller.Component) ComponentStatus {
	spec.Count = c.Count
	s := ComponentStatus{Component: spec, State: State(c.State), Reason: c.Trouble, Instances: []Instance{}}
	failing := slices.ContainsFunc(c.Slots, func(slot controller.Slot) bool { return slot.Failures > 0 })
	switch {
	case s.Reason != "" || c.IsSettled():
	case c.WaitsFor != "":
		s.Reason = "it waits for " + c.WaitsFor
	case failing && c.LastFailure != nil:
		s.Reason = strings.TrimSpace(c.LastFailure.Headline() + "\n" + c.LastFailure.Stderr)
	}
	s.Reason = text.Block(s.Reason)
	for _, row := range c.Rows() {
		in := Instance{
			Name: plan.InstanceName(c.Name, row.Number), Container: row.Container, State: instanceState(row), Reason: text.Line(row.Note()),
			Version: row.Version, Host: row.Host, IP: row.IP, Ports: row.Ports, Launched: row.Launched, Failures: row.Slot.Failures,
		}
		if in.State == StateReady {
			s.Ready++
		}
		s.Instances = append(s.Instances, in)
	}
	return s
}

func instanceState(row controller.Row) State {
	switch row.Phase {
	case "":
		return cmp.Or(State(row.Slot.Outcome), StateInit)
	case controller.Requested:
		return StateInit
	case controller.Ready:
		return StateReady
	}
	return StateUnready
}
