package service

import (
	"cmp"
	"maps"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/yarnkit/yarnkit/service/internal/plan"
	"github.com/yarnkit/yarnkit/yarn"
)

const (
	defaultMemoryMB  = 1024
	defaultStopGrace = 10 * time.Second
	defaultDrain     = 2 * time.Second
	defaultMinReady  = 3 * time.Second
	defaultDeadline  = 5 * time.Minute
	maxPorts         = 100
)

var (
	envNamePattern  = regexp.MustCompile(`^[A-Za-z_][A-Za-z0-9_]*`)
	portNamePattern = regexp.MustCompile(`^[A-Za-z][A-Za-z0-9_-]{0,62}$`)
)

// A componentDraft is a component's plan, and what is needed to finish it for a cluster.
type componentDraft struct {
	plan.Component
	at         place
	resource   Resource
	resourceAt place
	fetches    []fetch
}

func (s Spec) draftComponent(c Component, at, root place) componentDraft {
	if err := checkName(c.Name); err != nil {
		at.in("name").fail("%w", err)
	}
	c.Artifact.check(at.in("artifact"))
	d := componentDraft{at: at, resource: c.Resource, resourceAt: at.in("resource")}
	d.Name, d.DependsOn = c.Name, slices.Compact(slices.Sorted(slices.Values(c.Dependencies)))
	if c.isService() || s.amends(c) {
		return d
	}
	s.checkComponent(c, at)
	if c.Resource.isZero() && !s.Resource.isZero() {
		d.resource, d.resourceAt = s.Resource, root.in("resource")
	}
	d.Count, d.Skip = c.Count, c.skipped(at.in("decommissioned_instances"))
	d.Restart = plan.RestartPolicy(cmp.Or(c.Restart, RestartAlways))
	d.Process = plan.Process{Command: c.Command, Env: overlay(s.Configuration.Env, c.Configuration.Env), Ports: c.Ports}
	d.Container.Partition, d.Container.Constraints = c.Placement.draft(at.in("placement_policy.constraints"))

	properties := overlay(s.Configuration.Properties, c.Configuration.Properties)
	d.EndsService = strings.EqualFold(properties[endsServiceProperty], "true")
	if d.EndsService && d.Restart == plan.Always {
		at.in("restart_policy").warn("with ALWAYS the component never ends, so %q has no effect", endsServiceProperty)
	}
	interval := numberProperty(new(findings).root(), properties, intervalProperty, math.MaxInt32) // A fault is reported where it is set.
	d.draftChecks(c, time.Duration(interval)*time.Second)
	d.draftTimes(c)

	artifact, artifactAt := c.Artifact, at.in("artifact.id")
	if artifact == (Artifact{}) {
		artifact, artifactAt = s.Artifact, root.in("artifact.id")
	}
	d.draftRuntime(c, artifact, properties[networkProperty])
	if artifact.Type == ArtifactTarball {
		d.addFetch(fetch{at: artifactAt, source: artifact.ID, File: plan.File{Name: "lib", Unpack: true}})
	}
	d.draftFiles(mergeFiles(placeFiles(s.Configuration.Files, root), placeFiles(c.Configuration.Files, at)))
	return d
}

// checkComponent checks the fields that need no translation.
func (s Spec) checkComponent(c Component, at place) {
	at.in("number_of_containers").checkRange(int64(c.Count), plan.MaxInstances)
	at.in("launch_command").checkText(c.Command)
	checkEnum(at.in("restart_policy"), c.Restart, RestartAlways, RestartOnFailure, RestartNever)
	c.Resource.check(at.in("resource"))
	c.Configuration.check(at.in("configuration"), componentProperties)
	for i, label := range c.Links {
		if _, known := s.Links[label]; !known {
			at.in("quicklinks").item(i).warn("the service has no quicklink %.80q", label)
		}
	}
	if len(c.Ports) > maxPorts {
		at.in("ports").fail("%d ports are above the limit of %d", len(c.Ports), maxPorts)
	}
	variables := map[string]bool{}
	for i, name := range c.Ports {
		variable := "PORT_" + strings.ToUpper(strings.ReplaceAll(name, "-", "_"))
		_, own := c.Configuration.Env[variable]
		_, inherited := s.Configuration.Env[variable]
		switch port := at.in("ports").item(i); {
		case !portNamePattern.MatchString(name):
			port.fail("%.80q is not a name such as http; the number is picked on the node", name)
		case variables[variable]:
			port.fail("two ports would both be $%s", variable)
		case own || inherited:
			port.fail("the port is given as $%s, which env sets too", variable)
		}
		variables[variable] = true
	}
}

func (c Component) skipped(at place) (numbers []int) {
	if len(c.Decommissioned) > plan.MaxInstances {
		at.fail("%d names are above the limit of %d", len(c.Decommissioned), plan.MaxInstances)
	}
	for i, name := range c.Decommissioned {
		digits, ours := strings.CutPrefix(name, c.Name+"-")
		number, err := strconv.ParseUint(digits, 10, 31)
		if !ours || err != nil {
			at.item(i).fail("%.80q is not an instance of this component, such as %.80s-0", name, c.Name)
		}
		numbers = append(numbers, int(number))
	}
	return numbers
}

// draftTimes fills in how instances stop and are replaced, which depends on the checks.
func (d *componentDraft) draftTimes(c Component) {
	u, at := c.Update, d.at.in("update")
	d.at.in("drain").checkDuration(c.Drain)
	d.at.in("stop_grace").checkDuration(c.StopGrace)
	at.in("min_ready").checkDuration(u.MinReady)
	at.in("deadline").checkPositive(u.Deadline)
	at.in("max_surge").checkRange(int64(u.MaxSurge), plan.MaxInstances)
	at.in("max_unavailable").checkRange(int64(u.MaxUnavailable), plan.MaxInstances)

	fixed := hasFixedPort(d.Process.Readiness) || hasFixedPort(d.Process.Liveness)
	d.StopGrace, d.Drain = c.StopGrace.or(defaultStopGrace), c.Drain.or(0)
	if fixed || len(c.Ports) > 0 {
		d.Drain = c.Drain.or(defaultDrain)
	}
	d.Update = plan.Update{
		MaxSurge: u.MaxSurge, MaxUnavailable: u.MaxUnavailable,
		MinReady: u.MinReady.or(defaultMinReady), Deadline: u.Deadline.or(defaultDeadline),
	}
	switch {
	case u.MaxSurge != 0 || u.MaxUnavailable != 0:
	case fixed:
		d.Update.MaxUnavailable = 1
	default:
		d.Update.MaxSurge = 1
	}
}

func (a Artifact) check(at place) {
	checkEnum(at.in("type"), a.Type, ArtifactTarball, ArtifactDocker, ArtifactService)
	if a.ID == "" && a.Type != "" {
		at.in("id").fail("this field is required")
	} else if err := checkName(a.ID); err != nil && a.Type == ArtifactService {
		at.in("id").fail("%w", err)
	}
}

func (r Resource) isZero() bool { return r.MemoryMB == 0 && r.VCores == 0 && len(r.Additional) == 0 }

func (r Resource) check(at place) {
	at.in("memory").checkRange(r.MemoryMB, math.MaxInt32)
	at.in("cpus").checkRange(r.VCores, math.MaxInt32)
	for _, name := range slices.Sorted(maps.Keys(r.Additional)) {
		amount, at := r.Additional[name], at.in("additional").in(name)
		at.in("value").checkRange(amount.Value, math.MaxInt64)
		if _, err := yarn.ConvertUnit(0, yarn.Unit(amount.Unit), "", yarn.RoundUp); err != nil {
			at.in("unit").fail("%w", err)
		}
		if isBasicResource(name) {
			at.warn("ignored here, as in Hadoop; set memory and cpus")
		}
	}
}

func isBasicResource(name string) bool {
	return name == yarn.ResourceMemory || name == yarn.ResourceVCores || name == "memory"
}

func (c Configuration) check(at place, read []string) {
	at.in("properties").warnOfOthers(c.Properties, read...)
	numberProperty(at.in("properties"), c.Properties, intervalProperty, math.MaxInt32)
	checkEnum(at.in("properties").in(endsServiceProperty), strings.ToLower(c.Properties[endsServiceProperty]), "true", "false")
	for _, name := range slices.Sorted(maps.Keys(c.Env)) {
		if name != "" && envNamePattern.FindString(name) == name {
			at.in("env").in(name).checkText(c.Env[name])
			continue
		}
		entry := at.in("env")
		entry.path = entry.in(name).path
		shown, _, _ := strings.Cut(name, "=") // The rest was meant as the value, and may be a secret.
		entry.fail("the key %.80q must be only a variable's name: letters, digits and underscores, with no digit first", shown)
	}
	names := map[string]bool{}
	for i, file := range c.Files {
		if names[file.Name] {
			at.in("files").item(i).in("dest_file").fail("two files have this name")
		}
		names[file.Name] = true
	}
}

// overlay returns a new map with the entries of both, or nil. Those of top win.
func overlay(base, top map[string]string) map[string]string {
	if len(base)+len(top) == 0 {
		return nil
	}
	both := map[string]string{}
	maps.Copy(both, base)
	maps.Copy(both, top)
	return both
}
