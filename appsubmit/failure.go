package appsubmit

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/yarnkit/yarnkit/internal/text"
	"github.com/yarnkit/yarnkit/yarn"
)

// FailedError is an application that ended without success: it was killed, its
// ApplicationMaster reported a failure, or it ran out of attempts.
type FailedError struct {
	// Report is the last report. Its Diagnostics are YARN's words in full.
	Report yarn.ApplicationReport
}

var (
	masterExit = regexp.MustCompile(`(?s)AM Container for \S+ exited with\s+exitCode: (-?\d+)\s*(.*)`)

	// boilerplate matches what YARN puts around the cause in diagnostics.
	boilerplate = regexp.MustCompile(`(?m)Failing this attempt\.|Diagnostics: |\[\d{4}-\d\d-\d\d [\d:.]+\]|\. Failing the application\.|` +
		`^(\tat |\t\.\.\. \d+ more|Container id: |Exit code: |Last 4096 bytes of ).*|For more detailed output.*|` +
		`Exception from container-launch\.|Container exited with a non-zero exit code.*`)
)

// Error says how the application ended and why. It is safe for a terminal, and
// may span several lines.
func (e *FailedError) Error() string {
	r := e.Report
	headline, details := fmt.Sprintf("%v failed", r.ID), r.Diagnostics
	switch m := masterExit.FindStringSubmatch(details); {
	case r.State == yarn.AppKilled || r.FinalStatus == yarn.FinalKilled:
		headline = fmt.Sprintf("%v was killed", r.ID)
	case m != nil && r.State == yarn.AppFailed:
		code, _ := strconv.Atoi(m[1]) // The pattern admits only a number.
		headline, details = headline+": its ApplicationMaster "+describeExit(code, m[2]), boilerplate.ReplaceAllString(m[2], "")
	}
	switch lines := distinctLines(text.Block(details)); len(lines) {
	case 0:
		return headline
	case 1:
		return headline + ": " + lines[0]
	default:
		return headline + ":\n\t" + strings.Join(lines, "\n\t")
	}
}

func describeExit(code int, diagnostics string) string {
	if code == 0 {
		return "exited without unregistering"
	}
	return yarn.ContainerStatus{State: yarn.ContainerComplete, ExitCode: code, Cause: yarn.ExitCauseOf(code, diagnostics)}.Summary()
}

// distinctLines drops blank lines and repeats: a NodeManager quotes stderr twice.
func distinctLines(text string) []string {
	var lines []string
	seen := map[string]bool{"": true}
	for line := range strings.Lines(text) {
		if line = strings.TrimSpace(line); !seen[line] {
			lines, seen[line] = append(lines, line), true
		}
	}
	return lines
}
