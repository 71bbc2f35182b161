// Package waiting is the format in which an ApplicationMaster of yarnkit says what it
// waits for. The ResourceManager cannot know these things, so client.Client.Explain asks.
//
// The ApplicationMaster serves a [Report] as JSON, at its tracking URL followed by [Path].
// Readers ignore fields that they do not know, and show the sentence of an unknown cause.
package waiting

// Path is the report's address, relative to the tracking URL.
const Path = "waiting"

// A Report lists what an attempt waits for, with the gravest reason first.
type Report struct {
	Waiting []Reason `json:"waiting"`
}

// A Reason is one thing that an attempt waits for.
type Reason struct {
	Cause Cause `json:"cause"`
	// Sentence gives the cause with its numbers, in one line.
	Sentence string `json:"sentence"`
}

// A Cause is a kind of reason.
type Cause string

// The causes, from the gravest down.
const (
	// Storage is a file system that does not answer.
	Storage Cause = "storage"
	// GangTooLarge is a gang that is not granted all of its containers at once.
	GangTooLarge Cause = "gang-too-large"
	// ContainersStarting is containers that were launched and have not reported in.
	ContainersStarting Cause = "containers-starting"
)
