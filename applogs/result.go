package applogs

import (
	"fmt"

	"github.com/yarnkit/yarnkit/yarn"
)

// Result says what a call found, and what it could not deliver.
type Result struct {
	// Containers are those that the query chose, oldest first.
	Containers []Container
	Gaps       []Gap
}

// Complete reports whether the call delivered every byte that the chosen containers
// wrote to the chosen files, or ever will.
func (r Result) Complete() bool { return len(r.Gaps) == 0 }

// Container is a container and its logs.
type Container struct {
	ID   yarn.ContainerID
	Node yarn.NodeID `json:",omitzero"`
	// Master is true for an ApplicationMaster's container.
	Master bool
	// ExitCode is nil unless the container has ended and its ApplicationMaster or the
	// Timeline Server noted how.
	ExitCode *int `json:",omitempty"`
	// Files are those that the query chose, sorted by name.
	Files []File
}

// File is a log, with the size that it had when last seen.
type File struct {
	Name string
	Size int64
}

// Gap is something that a [Result] lacks, or may lack.
type Gap struct {
	// Container is zero if the gap concerns the application as a whole.
	Container yarn.ContainerID `json:",omitzero"`
	Reason    Reason
	// Detail explains it in words that are safe for a terminal.
	Detail string
}

// String returns the gap as one line.
func (g Gap) String() string {
	if g.Container == (yarn.ContainerID{}) {
		return g.Detail
	}
	return fmt.Sprintf("%s: %s", g.Container, g.Detail)
}

// Reason says why there is a [Gap].
type Reason string

// The reasons for a gap.
const (
	// ReasonRunning is an application or container that may yet write more.
	ReasonRunning Reason = "running"
	// ReasonUnlisted is an application that keeps no list of its containers, so that
	// some may have come and gone unseen.
	ReasonUnlisted Reason = "unlisted"
	// ReasonUnreachable is a node, file system or history server that failed to answer.
	ReasonUnreachable Reason = "unreachable"
	// ReasonDenied is a log that the caller may not read.
	ReasonDenied Reason = "denied"
	// ReasonMissing is a log that is neither on its node nor aggregated.
	ReasonMissing Reason = "missing"
	// ReasonRewritten is a log that shrank or was replaced while it was followed. If it
	// shrank, its chunks start again at offset 0.
	ReasonRewritten Reason = "rewritten"
	// ReasonNotAggregated is log aggregation that failed or has not finished.
	ReasonNotAggregated Reason = "not-aggregated"
	// ReasonCorrupt is an aggregated file that breaks its format.
	ReasonCorrupt Reason = "corrupt"
	// ReasonUnsupported is aggregated logs in a format, codec or file system that cannot be
	// read here, such as lzo, and that no history server delivered.
	ReasonUnsupported Reason = "unsupported"
)
