package applogs

import (
	"fmt"
	"path"
	"slices"

	"github.com/yarnkit/yarnkit/internal/format/containerlist"
	"github.com/yarnkit/yarnkit/internal/format/instancename"
	"github.com/yarnkit/yarnkit/yarn"
)

// Role is the part that a container plays in its application.
type Role int

// The roles that a [Query] can ask for.
const (
	// RoleAny is every container.
	RoleAny Role = iota
	// RoleMaster is each attempt's ApplicationMaster.
	RoleMaster
	// RoleWorker is every other container.
	RoleWorker
)

// Query chooses logs. The zero value is all that the application wrote.
type Query struct {
	// Containers, if not empty, are the only ones wanted.
	Containers []yarn.ContainerID
	// Role keeps only the containers that play it.
	Role Role
	// Files are names, or patterns as for [path.Match]. Empty means every file but
	// YARN's and yarnkit's own records, such as launch_container.sh; "*" includes those.
	// Just after the application has ended, plain names are quicker than patterns: a call
	// that has found each named file on the nodes need not wait for aggregation.
	Files []string
	// Tail, if positive, starts each file that many bytes before its end. Files that
	// appear during a Follow start at their beginning.
	Tail int64
	// Whole makes Follow hold each container's logs back until it has ended, and then
	// deliver each file in one unbroken run, as Read always does.
	Whole bool
	// Owner is the user who submitted the application. It is needed only for another user's
	// application that neither the ResourceManager nor a Timeline Server remembers.
	Owner string
}

// bookkeeping names the files in a log folder that the container's program did not write.
var bookkeeping = []string{"launch_container.sh", "directory.info", "prelaunch.out", containerlist.FileName, instancename.FileName}

func (q Query) check(app yarn.ApplicationID) error {
	if q.Tail < 0 {
		return fmt.Errorf("the tail of %d bytes is negative", q.Tail)
	}
	for _, id := range q.Containers {
		if id.Attempt.App != app {
			return fmt.Errorf("%s does not belong to %s", id, app)
		}
	}
	for _, pattern := range q.Files {
		if _, err := path.Match(pattern, ""); err != nil {
			return fmt.Errorf("log file %q: %w", pattern, err)
		}
	}
	return nil
}

func (q Query) wantsContainer(c *container) bool {
	if q.Role == RoleMaster && !c.master || q.Role == RoleWorker && c.master {
		return false
	}
	return len(q.Containers) == 0 || slices.Contains(q.Containers, c.id)
}

func (q Query) wantsFile(name string) bool {
	if len(q.Files) == 0 {
		return !slices.Contains(bookkeeping, name)
	}
	return slices.ContainsFunc(q.Files, func(pattern string) bool {
		matched, _ := path.Match(pattern, name) // Query.check has refused bad patterns.
		return matched
	})
}

// Chunk is a piece of a log. The chunks of one file come in order, and no byte
// comes twice.
type Chunk struct {
	Container yarn.ContainerID
	Node      yarn.NodeID
	// Master is true if the container is an ApplicationMaster's.
	Master bool
	// File is the log's name. If rolling aggregation to IFile has kept versions that the
	// program later replaced, those are named File~1, File~2 and so on, oldest first.
	File string
	// Offset is the place of Data in the file.
	Offset int64
	// Data is valid only until the callback returns. It is exactly what the container
	// wrote, so it may hold a terminal's escape sequences.
	Data []byte
	// Last marks the end of a file's chunks, and comes without Data. A file from which
	// there was nothing to deliver has no chunks at all. Rolling aggregation may store
	// a file in pieces, and each is then a run of its own, with its own Last.
	Last bool
}
