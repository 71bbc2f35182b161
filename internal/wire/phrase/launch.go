package phrase

import "regexp"

// IncompleteFile is how a NodeManager refuses a launch with a file that lacks its URL, type or visibility.
var IncompleteFile = Phrase{"Null resource ", "2.10.2"}

// What a ResourceManager puts around a NodeManager's words when an application has run out of attempts.
var (
	// The first group of MasterExit is the exit code, and the second is all that follows.
	MasterExit = Phrase{" exitCode: ", "2.10.2"}.followedBy(`(?s)(-?\d+)\s*(.*)`)

	MasterContainer    = Phrase{"AM Container for ", "2.10.2"}
	FailingAttempt     = Phrase{"Failing this attempt.", "2.10.2"}
	Diagnostics        = Phrase{"Diagnostics: ", "2.10.2"}
	SeeTrackingPage    = Phrase{"For more detailed output", "2.10.2"}
	FailingApplication = Phrase{". Failing the application.", "2.10.2"}
)

// timestamp starts each entry that a NodeManager adds to a container's diagnostics.
const timestamp = `\[\d{4}-\d\d-\d\d [\d:.]+\]`

var (
	// QuotationStart begins the entry in which a NodeManager quotes a failed container's error files.
	QuotationStart = regexp.MustCompile(`(?:` + timestamp + `)?` +
		Phrase{"Container exited with a non-zero exit code ", "2.10.2"}.followedBy(`-?\d+\. ?`).String())

	// QuotationHeading names the file that is quoted next. All tested releases say it.
	QuotationHeading = regexp.MustCompile(`Error files?: .*\.\n|Last \d+ bytes of \S+ :\n`)

	// LaunchBoilerplate matches what says nothing of the cause in a NodeManager's own entries,
	// including its Java stack frames. All tested releases say it.
	LaunchBoilerplate = regexp.MustCompile(`(?m)` + timestamp + `|Exception from container-launch\.|` +
		`^(\tat |\t\.\.\. \d+ more|Container id: |Exit code: ).*`)
)
