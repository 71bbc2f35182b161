package appsubmit

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/yarnkit/yarnkit/internal/text"
	"github.com/yarnkit/yarnkit/internal/wire/phrase"
	"github.com/yarnkit/yarnkit/yarn"
)

// FailedError is an application that ended without success: it was killed, its
// ApplicationMaster reported a failure, or it ran out of attempts.
type FailedError struct {
	// Report is the last report. Its Diagnostics are YARN's words in full.
	Report yarn.ApplicationReport
}

// Error says how the application ended and why. What the ApplicationMaster reported or wrote to
// standard error keeps its lines and indents. The text is safe for a terminal.
func (e *FailedError) Error() string {
	r := e.Report
	headline, details := fmt.Sprintf("%v failed", r.ID), text.Block(r.Diagnostics)
	switch m := phrase.MasterExit.FindStringSubmatch(details); {
	case r.State == yarn.AppKilled || r.FinalStatus == yarn.FinalKilled:
		headline = fmt.Sprintf("%v was killed", r.ID)
	case m != nil && r.State == yarn.AppFailed && phrase.MasterContainer.In(details):
		code, _ := strconv.Atoi(m[1]) // The pattern admits only a number.
		headline, details = headline+": its ApplicationMaster "+describeExit(code, m[2]), withoutBoilerplate(nodesWords(m[2]))
	}
	switch details = trimBlankLines(details); {
	case details == "":
		return headline
	case !strings.Contains(details, "\n"):
		return headline + ": " + strings.TrimSpace(details)
	default:
		return headline + ":\n" + nonEmptyLine.ReplaceAllString(details, "\t$0")
	}
}

var nonEmptyLine = regexp.MustCompile(`.+`)

func describeExit(code int, diagnostics string) string {
	if code == 0 {
		return "exited without unregistering"
	}
	return yarn.ContainerStatus{State: yarn.ContainerComplete, ExitCode: code, Cause: yarn.ExitCauseOf(code, diagnostics)}.Summary()
}

// nodesWords strips what the ResourceManager puts around a NodeManager's diagnostics.
func nodesWords(diagnostics string) string {
	diagnostics = strings.TrimPrefix(diagnostics, phrase.FailingAttempt.String())
	diagnostics = strings.TrimPrefix(diagnostics, phrase.Diagnostics.String())
	if end := strings.LastIndex(diagnostics, phrase.SeeTrackingPage.String()); end >= 0 {
		return diagnostics[:end]
	}
	return strings.TrimSuffix(diagnostics, phrase.FailingApplication.String())
}

// withoutBoilerplate shortens a NodeManager's own words, and leaves whole what it quotes from the
// container's error files. It quotes them twice, and one copy is dropped.
func withoutBoilerplate(diagnostics string) string {
	entries := phrase.QuotationStart.Split(diagnostics, -1)
	var parts []string
	for i, entry := range entries {
		switch {
		case i+1 < len(entries) && strings.Contains(entries[i+1], strings.TrimSpace(entry)):
		case i == 0:
			parts = strings.Split(phrase.LaunchBoilerplate.ReplaceAllString(entry, ""), "\n")
		default:
			parts = append(parts, phrase.QuotationHeading.Split(entry, -1)...)
		}
	}
	var kept []string
	for _, part := range parts {
		if part = trimBlankLines(part); part != "" {
			kept = append(kept, part)
		}
	}
	return strings.Join(kept, "\n")
}

// trimBlankLines keeps the indent of the first line.
func trimBlankLines(s string) string { return strings.TrimLeft(strings.TrimRight(s, " \t\n"), "\n") }
