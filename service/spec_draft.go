package service

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/yarnkit/yarnkit/internal/text"
	"github.com/yarnkit/yarnkit/service/internal/plan"
)

const (
	maxComponents = 1000
	// maxDefinition keeps a plan within one message to a supervisor, and cheap to store at each change.
	maxDefinition = 3 << 20
)

// The properties that are read.
const (
	queueProperty         = "yarn.service.queue"
	masterMemoryProperty  = "yarn.service.am-resource.memory"
	maxAttemptsProperty   = "yarn.service.am-restart.max-attempts"
	attemptWindowProperty = "yarn.service.am-failure.validity-interval-ms"
	intervalProperty      = "yarn.service.readiness-check-interval.seconds"
	endsServiceProperty   = "yarn.service.container-state-report-as-service-state"
	networkProperty       = "docker.network"
)

var (
	componentProperties = []string{intervalProperty, endsServiceProperty, networkProperty}
	serviceProperties   = append([]string{queueProperty, masterMemoryProperty, maxAttemptsProperty, attemptWindowProperty}, componentProperties...)

	namePattern = regexp.MustCompile(`^[a-z][a-z0-9-]{0,62}$`)
)

// checkName checks the name of a service or a component. A valid one is safe as a folder's name.
func checkName(name string) error {
	if name == "" {
		return errors.New("a name is required")
	}
	if !namePattern.MatchString(name) {
		return fmt.Errorf("%.80q is not a valid name: want up to 63 lower-case letters, digits and hyphens, starting with a letter", name)
	}
	return nil
}

// check finds the faults that can be found without I/O.
func (s Spec) check() error {
	var found findings
	s.draft(found.root())
	return found.err()
}

// draft checks s, and returns as much of its plan as does not depend on the cluster. The components
// come with dependencies first.
func (s Spec) draft(root place) (plan.Application, []componentDraft) {
	if err := checkName(s.Name); err != nil {
		root.in("name").fail("%w", err)
	}
	for i, name := range s.Dependencies {
		if err := checkName(name); err != nil {
			root.in("dependencies").item(i).fail("%w", err)
		} else if name == s.Name {
			root.in("dependencies").item(i).fail("a service cannot depend on itself")
		}
	}
	if s.Artifact.Type == ArtifactService {
		root.in("artifact.type").fail("only a component's artifact can be a SERVICE")
	}
	s.Artifact.check(root.in("artifact"))
	s.Resource.check(root.in("resource"))
	s.Configuration.check(root.in("configuration"), serviceProperties)
	application := s.application(root)
	if !s.checkSize(root.in("components")) {
		return application, nil
	}
	var drafts []componentDraft
	for i, c := range s.Components {
		drafts = append(drafts, s.draftComponent(c, root.component(i, c.Name), root))
	}
	s.link(drafts)
	return application, sortByDependencies(drafts)
}

func (s Spec) checkSize(at place) (ok bool) {
	if len(s.Components) > maxComponents {
		at.fail("%d components are above the limit of %d", len(s.Components), maxComponents)
		return false
	}
	whole, _ := json.Marshal(s) // Plain data always encodes.
	shared, _ := json.Marshal(s.Configuration)
	instances := 0
	for _, c := range s.Components {
		if c.Count > 0 && c.Count <= plan.MaxInstances { // Other counts are faults of their own.
			instances += c.Count
		}
	}
	switch n := len(s.Components); {
	case n == 0:
		at.fail("a service needs at least one component")
	case instances > plan.MaxInstances:
		at.fail("%d instances are above the limit of %d", instances, plan.MaxInstances)
	case len(whole)+n*len(shared) > maxDefinition:
		at.fail("with the configuration that each inherits, they are above the limit of %d MiB", maxDefinition>>20)
	default:
		return true
	}
	return false
}

func (s Spec) application(root place) plan.Application {
	root.in("lifetime").checkDuration(s.Lifetime)
	properties, at := s.Configuration.Properties, root.in("configuration.properties")
	a := plan.Application{
		Queue:          s.Queue,
		Lifetime:       s.Lifetime.or(0),
		MasterMemoryMB: int64(numberProperty(at, properties, masterMemoryProperty, math.MaxInt32)),
		MaxAttempts:    numberProperty(at, properties, maxAttemptsProperty, math.MaxInt32),
	}
	if a.Queue == "" {
		a.Queue = properties[queueProperty]
	}
	if properties[attemptWindowProperty] == "-1" {
		at.warn("%q of -1 has no effect, as failures spread over months would end the service", attemptWindowProperty)
	} else {
		a.AttemptWindow = time.Duration(numberProperty(at, properties, attemptWindowProperty, math.MaxInt32)) * time.Millisecond
	}
	switch k := s.Kerberos; {
	case k.Keytab != "" && k.Principal == "":
		root.in("kerberos_principal.principal_name").fail("this field is required with a keytab")
	case k.Keytab == "" && k.Principal != "":
		root.in("kerberos_principal.principal_name").warn("it has no effect without a keytab")
	default:
		a.Principal = k.Principal
	}
	return a
}

// numberProperty returns a property from 1 to most, or 0 if it is not set.
func numberProperty(at place, properties map[string]string, key string, most int) int {
	value, set := properties[key]
	n, err := strconv.Atoi(strings.TrimSuffix(strings.TrimSpace(value), ".0"))
	if set && (err != nil || n < 1 || n > most) {
		at.in(key).fail("want a whole number from 1 to %d, not %.40q", most, value)
		return 0
	}
	return n
}

// link checks the names by which components refer to each other, and tags those that constraints name.
func (s Spec) link(drafts []componentDraft) {
	var names []string
	byName := map[string]*componentDraft{}
	for i := range drafts {
		d := &drafts[i]
		if byName[d.Name] != nil {
			d.at.in("name").fail("two components have this name")
		}
		names, byName[d.Name] = append(names, d.Name), d
	}
	// Names in other services are not known until those have been included.
	complete := !slices.ContainsFunc(s.Components, Component.isService)
	find := func(at place, name string) *componentDraft {
		if byName[name] == nil && complete && !at.found.full() {
			at.fail("there is no component %.80q%s", name, text.DidYouMean(fmt.Sprintf("%.80s", name), names))
		}
		return byName[name]
	}
	for i, c := range s.Components {
		for j, name := range c.Dependencies {
			find(drafts[i].at.in("dependencies").item(j), name)
		}
		for j, constraint := range c.Placement.Constraints {
			for k, name := range constraint.Tags {
				if target := find(drafts[i].at.in("placement_policy.constraints").item(j).in("target_tags").item(k), name); target != nil {
					target.Container.Tags = []string{name}
				}
			}
		}
	}
}

// sortByDependencies keeps the file's order where dependencies allow it.
func sortByDependencies(drafts []componentDraft) (sorted []componentDraft) {
	byName, done := map[string]*componentDraft{}, map[string]bool{}
	for i := range drafts {
		byName[drafts[i].Name] = &drafts[i]
	}
	var visit func(name string, trail []string)
	visit = func(name string, trail []string) {
		d := byName[name]
		if d == nil || done[name] {
			return
		}
		if start := slices.Index(trail, name); start >= 0 {
			d.at.in("dependencies").fail("they form a cycle: %s -> %s", strings.Join(trail[start:], " -> "), name)
			done[name] = true
			return
		}
		trail = append(trail, name)
		for _, dependency := range d.DependsOn {
			visit(dependency, trail)
		}
		done[name], sorted = true, append(sorted, *d)
	}
	for _, d := range drafts {
		visit(d.Name, nil)
	}
	return sorted
}
