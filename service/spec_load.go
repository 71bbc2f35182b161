package service

import (
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"reflect"
	"strconv"
	"strings"

	"github.com/yarnkit/yarnkit/service/internal/yarnfile"
	"github.com/yarnkit/yarnkit/yarn"
)

// Load reads and checks a Yarnfile, in JSON or YAML. The error has a line for each fault, which starts
// with the file's name and the line there. What depends on the cluster, such as whether a source
// exists, is checked when the service is started or updated.
func Load(name string) (Spec, error) {
	dir, err := filepath.Abs(filepath.Dir(name))
	if err != nil {
		return Spec{}, err
	}
	file, err := os.Open(name)
	if err != nil {
		return Spec{}, err
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, yarnfile.MaxSize+1))
	if err != nil {
		return Spec{}, err
	}
	return parseSpec(data, name, dir)
}

// Parse is [Load] for a Yarnfile in memory. Set [Spec.Dir] if it refers to local files.
func Parse(data []byte) (Spec, error) { return parseSpec(data, "", "") }

func parseSpec(data []byte, name, dir string) (Spec, error) {
	s := Spec{Dir: dir}
	report := yarnfile.Decode(data, &s, yarnfileRules)
	faults := report.Faults
	if len(faults) == 0 {
		var found findings
		s.applyPresence(report, found.root())
		s.draft(found.root())
		for _, fault := range found.faults {
			faults = append(faults, yarnfile.Note{Line: report.Line(fault.path), Text: fault.text})
		}
	}
	var errs []error
	for _, fault := range faults {
		errs = append(errs, errors.New(fault.In(name)))
	}
	if len(errs) > 0 {
		return Spec{}, errors.Join(errs...)
	}
	for _, warning := range report.Warnings {
		s.Warnings = append(s.Warnings, warning.In(name))
	}
	return s, nil
}

// applyPresence handles the fields where a zero in a file differs from nothing, which a Spec cannot tell.
func (s *Spec) applyPresence(file yarnfile.Report, root place) {
	if len(s.Components) > maxComponents {
		return // The checks that follow refuse it.
	}
	for i := range s.Components {
		c := &s.Components[i]
		at := root.component(i, c.Name)
		switch count := at.in("number_of_containers"); {
		case c.isService():
		case !file.Has(count.path) && !s.amends(*c):
			count.fail("this field is required")
		case file.Has(count.path) && c.Count == 0 && s.amends(*c):
			count.fail("an included component's count can be changed to 0 only together with its launch_command")
		}
		surge, unavailable := file.Has(at.in("update.max_surge").path), file.Has(at.in("update.max_unavailable").path)
		switch {
		case c.Update.MaxSurge != 0 || c.Update.MaxUnavailable != 0:
		case surge && unavailable:
			at.in("update").fail("max_surge and max_unavailable cannot both be 0, as no instance could be replaced")
		case surge:
			c.Update.MaxUnavailable = 1
		case unavailable:
			c.Update.MaxSurge = 1
		}
		for j := range c.Placement.Constraints {
			constraint, limit := &c.Placement.Constraints[j], at.in("placement_policy.constraints").item(j).in("max_cardinality")
			switch {
			case constraint.Type != Cardinality || constraint.Max != 0 || !file.Has(limit.path):
			case constraint.Min > 0:
				limit.fail("it is below min_cardinality")
			default:
				constraint.Type = AntiAffinity
			}
		}
	}
}

var (
	outputOnly = yarnfile.Rule{}
	anyCase    = respell(strings.ToUpper)
	oldProps   = yarnfile.Rule{Means: "properties"}
	misplaced  = yarnfile.Rule{Warn: "ignored here, as in Hadoop; set it in each component"}
	ignored    = yarnfile.Rule{Warn: "not supported, and ignored"}
)

var yarnfileRules = yarnfile.Rules{
	reflect.TypeFor[Spec](): {
		"id": outputOnly, "state": outputOnly, "launch_time": outputOnly, "number_of_running_containers": outputOnly,
		"uri": outputOnly, "reason": outputOnly, "events": outputOnly, "tracking_url": outputOnly, "waiting": outputOnly, "ready": outputOnly,
		"containers":           outputOnly,
		"number_of_containers": misplaced, "launch_command": misplaced, "placement_policy": misplaced,
		"docker_client_config": {Warn: "not supported, and ignored; the nodes must be able to pull the image by themselves"},
	},
	reflect.TypeFor[Component](): {
		"state": outputOnly, "containers": outputOnly, "ready": outputOnly, "reason": outputOnly,
		"restart_policy": anyCase, "unique_component_support": ignored,
	},
	reflect.TypeFor[Resource](): {
		"uri": outputOnly, "memory": {Rewrite: readMemory}, "cpus": {Rewrite: readCPUs},
		"profile": {Refuse: "resource profiles are not supported; give memory and cpus"},
	},
	reflect.TypeFor[Amount]():     {"tags": ignored, "attributes": ignored},
	reflect.TypeFor[Artifact]():   {"uri": outputOnly, "type": anyCase},
	reflect.TypeFor[File]():       {"type": respell(readFileType), "visibility": anyCase, "props": oldProps},
	reflect.TypeFor[Check]():      {"type": anyCase, "artifact": ignored, "props": oldProps, "failures": {Rewrite: refuseZero}},
	reflect.TypeFor[Constraint](): {"type": anyCase, "scope": respell(strings.ToLower)},
}

func respell(change func(string) string) yarnfile.Rule {
	return yarnfile.Rule{Rewrite: func(value string) (string, string, error) { return change(value), "", nil }}
}

// readFileType knows ENV, which early versions of Hadoop had for a template.
func readFileType(value string) string {
	if strings.EqualFold(value, "ENV") {
		return string(FileTemplate)
	}
	return strings.ToUpper(value)
}

func readMemory(value string) (megabytes, warning string, err error) {
	// Hadoop's own M and G are decimal, which nobody who writes 4G means.
	size, err := yarn.ParseResource("memory="+strings.ToLower(strings.TrimSuffix(value, ".0")), nil)
	if err != nil || size.MemoryMB <= 0 || strings.Contains(value, ",") {
		return "", "", fmt.Errorf("%.40q is not a size, such as 512 (megabytes) or 2g", value)
	}
	return strconv.FormatInt(size.MemoryMB, 10), "", nil
}

func readCPUs(value string) (vcores, warning string, err error) {
	cpus, err := strconv.ParseFloat(value, 64)
	if valid := err == nil && cpus > 0 && cpus <= math.MaxInt32; !valid {
		return "", "", fmt.Errorf("want a number of cores, not %.40q", value)
	}
	whole := max(1, int(cpus))
	if float64(whole) != cpus {
		warning = fmt.Sprintf("YARN counts whole cores, so %v becomes %d", cpus, whole)
	}
	return strconv.Itoa(whole), warning, nil
}

func refuseZero(value string) (same, warning string, err error) {
	if value == "0" {
		return "", "", errors.New("it must be at least 1")
	}
	return value, "", nil
}
