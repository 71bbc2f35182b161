package service

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/yarnkit/yarnkit/internal/text"
	"github.com/yarnkit/yarnkit/service/internal/yarnfile"
)

const maxSpecWarnings = 100

// findings collects what is wrong with a Spec, so that one run reports it all.
type findings struct {
	faults   []specFault
	warnings []string
}

// A specFault is an error in the field at path.
type specFault struct {
	path, text string
	cause      error
}

func (f specFault) Error() string { return f.text }
func (f specFault) Unwrap() error { return f.cause }

func (f *findings) root() place { return place{found: f} }

func (f *findings) full() bool { return len(f.faults) >= yarnfile.MaxFaults }

func (f *findings) err() error {
	var errs []error
	for _, fault := range f.faults {
		errs = append(errs, fault)
	}
	return errors.Join(errs...)
}

// A place is a field of a Spec, about which there may be something to say.
type place struct {
	found *findings
	// path is for [yarnfile.Report]. label is for people: it names a component, where path numbers it.
	path, label string
}

func (p place) in(field string) place {
	if p.path != "" {
		field = "." + field
	}
	return place{p.found, p.path + field, p.label + field}
}

func (p place) item(i int) place {
	index := fmt.Sprintf("[%d]", i)
	return place{p.found, p.path + index, p.label + index}
}

func (p place) component(i int, name string) place {
	at := p.in("components").item(i)
	if namePattern.MatchString(name) {
		at.label = "components[" + name + "]"
	}
	return at
}

// fail records a fault once, though each component that inherits a field finds it again.
func (p place) fail(format string, args ...any) {
	cause := fmt.Errorf(format, args...)
	fault := specFault{p.path, text.Line(p.label + ": " + cause.Error()), cause}
	same := func(other specFault) bool { return other.text == fault.text }
	if f := p.found; !f.full() && !slices.ContainsFunc(f.faults, same) {
		f.faults = append(f.faults, fault)
	}
}

func (p place) warn(format string, args ...any) {
	warning := text.Line(p.label + ": " + fmt.Sprintf(format, args...))
	switch f := p.found; {
	case len(f.warnings) > maxSpecWarnings || slices.Contains(f.warnings, warning):
	case len(f.warnings) == maxSpecWarnings:
		f.warnings = append(f.warnings, "further warnings are left out")
	default:
		f.warnings = append(f.warnings, warning)
	}
}

// warnOfOthers names the properties that are not among those read.
func (p place) warnOfOthers(properties map[string]string, read ...string) {
	for _, key := range slices.Sorted(maps.Keys(properties)) {
		if !slices.Contains(read, key) && len(p.found.warnings) <= maxSpecWarnings {
			p.warn("%.100q has no effect here%s", key, text.DidYouMean(key, read))
		}
	}
}

func (p place) checkDuration(d Duration) {
	if d < NoTime {
		p.fail("it cannot be negative")
	}
}

func (p place) checkPositive(d Duration) {
	if d < 0 {
		p.fail("it must be longer than 0")
	}
}

func (p place) checkRange(n, most int64) {
	if n < 0 || n > most {
		p.fail("%d is not between 0 and %d", n, most)
	}
}

// checkText refuses what no command line or environment can hold.
func (p place) checkText(s string) {
	if strings.ContainsRune(s, 0) {
		p.fail("it holds a NUL character")
	}
}

// checkEnum accepts the allowed values, and the empty one.
func checkEnum[T ~string](at place, value T, allowed ...T) {
	if value == "" || slices.Contains(allowed, value) {
		return
	}
	var names []string
	for _, name := range allowed {
		names = append(names, string(name))
	}
	at.fail("%.40q is not one of %s%s", value, strings.Join(names, ", "), text.DidYouMean(string(value), names))
}
