// Package containerlist writes and reads the file that keeps finished
// containers findable.
//
// Neither the ResourceManager nor a NodeManager lists a container that has
// ended, so an ApplicationMaster notes each grant and completion in its own log
// folder, from where the file is served and aggregated like any other log.
//
// The file is text and only ever grows, so a reader can follow it. The first
// line names the format and its version. Each further line is one record:
//
//	yarnkit-containers 1
//	granted container_1700000000000_0001_01_000002 node7:45454 node7:8042
//	completed container_1700000000000_0001_01_000002 0
//
// Readers skip kinds of record and trailing fields that they do not know. The
// version changes only when that would mislead them.
package containerlist

import "github.com/yarnkit/yarnkit/yarn"

// FileName is the list's name in the ApplicationMaster's log folder.
const FileName = "yarnkit-containers"

const (
	header        = FileName + " 1"
	kindGranted   = "granted"
	kindCompleted = "completed"
	// absent stands for an empty field, which spaces alone could not delimit.
	absent = "-"
)

// Record is a grant or, when Completed is set, a completion.
type Record struct {
	ID yarn.ContainerID

	// Node and WebAddress, the NodeManager's host and web port, belong to grants.
	Node       yarn.NodeID
	WebAddress string

	Completed bool
	ExitCode  int
}
