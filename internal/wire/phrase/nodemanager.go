package phrase

import "regexp"

// How a NodeManager says that it does not have a container.
var (
	NotHandledHere   = Phrase{"is not handled by this NodeManager", "2.10.2"}
	RecentlyStopped  = Phrase{"was recently stopped", "2.10.2"}
	UnknownContainer = Phrase{"Unknown container", "2.10.2"}
	NoSuchContainer  = Phrase{" does not exist!", "2.10.2"}
)

// How a NodeManager refuses a call that it has carried out before.
var (
	Relaunch       = Phrase{"Attempt to relaunch", "2.10.2"}
	AlreadyRunning = Phrase{"already is running", "2.10.2"}
	OldVersion     = Phrase{"has update version", "2.10.2"}
)

// What a NodeManager's web server says of a container's logs.
var (
	NotAuthorized  = Phrase{"not authorized", "2.10.2"}
	LogsAggregated = Phrase{"was aggregated", "2.10.2"}
)

// LastStderrQuotation matches a failed container's diagnostics, in which a NodeManager quotes the end
// of standard error, sometimes twice. Its first group is the last quotation. All tested releases say it.
var LastStderrQuotation = regexp.MustCompile(`(?s)^.*Last \d+ bytes of stderr :\n(.*)$`)
