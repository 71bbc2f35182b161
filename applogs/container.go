package applogs

import (
	"maps"
	"slices"
	"strings"

	"github.com/yarnkit/yarnkit/internal/format/containerlist"
	"github.com/yarnkit/yarnkit/internal/text"
	"github.com/yarnkit/yarnkit/yarn"
)

// container is what a session knows of one container. The flags are listed in the
// order in which they come true.
type container struct {
	id         yarn.ContainerID
	node       yarn.NodeID
	webAddress string
	master     bool
	exitCode   *int
	files      map[string]*logFile // those that the query wants
	list       masterList
	// workersInHistory is true for a master whose workers the Timeline Server has named.
	workersInHistory bool
	// uploaded has the sizes of the wanted logs that its node says it has aggregated. They are
	// read from the store alone: a file of the same name on the node may be the next piece or
	// a copy that is about to be deleted, and nothing tells which.
	uploaded map[string]int64
	// withheld names a log that is in uploaded and on the node too, while the application runs.
	withheld string
	// copiesSkipped names a log of which a history server gave only the newest of several copies.
	copiesSkipped string

	started   bool // it has been seen to have logs
	released  bool // the ResourceManager no longer counts it as running
	exited    bool // its process is gone, so its logs are final
	drained   bool // its node has nothing more to give
	delivered bool // every log that was found has been delivered to its end
	certain   bool // no log can have been deleted before it was found, so the store has nothing to add

	failures int
	// problem says why its node gave no more. It is cleared if the aggregated files have the rest.
	problem   *Gap
	rewritten string // the name of a log that shrank
}

// masterList is the progress through an ApplicationMaster's list of containers.
type masterList struct {
	parser *containerlist.Parser
	offset int64
	// exhausted is true once the list has been read to its last line.
	exhausted bool
	// cut is true if rolling aggregation took the list away while the master was writing it.
	cut bool
}

// usable reports whether there is a list, and it makes sense.
func (l *masterList) usable() bool { return l.parser != nil && l.parser.Err() == nil && !l.cut }

// logFile is the progress through one log.
type logFile struct {
	owner *container
	name  string
	size  int64
	// offset is the first byte that is still to be delivered.
	offset int64
	// archived counts the bytes seen in aggregated files. Rolling aggregation stores
	// a log in several pieces.
	archived int64
	// open is true between the first chunk and the Last one.
	open bool
}

// logKey names a log within a session.
type logKey struct {
	container *container
	name      string
}

// isList reports whether the named log is the container's list of its workers.
func (c *container) isList(name string) bool { return c.master && name == containerlist.FileName }

func compareContainers(a, b *container) int { return a.id.Compare(b.id) }

func (c *container) sortedFiles() []*logFile {
	return slices.SortedFunc(maps.Values(c.files), func(a, b *logFile) int { return strings.Compare(a.name, b.name) })
}

// ran reports whether the container is known to have had a process. A grant that was
// given back, or whose files could not be fetched, has no logs to lose.
func (c *container) ran() bool {
	return c.started || c.exitCode != nil && *c.exitCode >= 0
}

// killed reports whether the exit code is one with which YARN kills a container, from
// preemption (-102) to too much log (-109). It most likely had a process by then.
func (c *container) killed() bool {
	return c.exitCode != nil && *c.exitCode <= -102 && *c.exitCode >= -109
}

// mayHaveUnknownWorkers reports whether c is a master, and neither its list nor the history has named all its workers.
func (c *container) mayHaveUnknownWorkers() bool {
	return c.master && !c.list.exhausted && !c.workersInHistory
}

// lacksLogs reports whether something that the container has already written is undelivered.
func (c *container) lacksLogs() bool {
	gap, found := c.gap()
	return found && gap.Reason != ReasonRunning || c.behind()
}

// behind reports whether a log is known to be longer than what was delivered of it.
func (c *container) behind() bool {
	return slices.ContainsFunc(c.sortedFiles(), func(f *logFile) bool { return f.offset < f.size })
}

func (c *container) giveUp(reason Reason, detail string) {
	c.drained = true
	c.problem = &Gap{c.id, reason, text.Line(detail)}
}

func (c *container) gap() (gap Gap, found bool) {
	switch {
	case c.problem != nil:
		return *c.problem, true
	case c.rewritten != "":
		return Gap{c.id, ReasonRewritten, text.Line(c.rewritten) + " was cut short or replaced while it was followed, so a part may be lost"}, true
	case !c.delivered && c.behind():
		return Gap{c.id, ReasonMissing, "only a part of its logs could be read"}, true
	case !c.delivered && (c.ran() || c.master):
		return Gap{c.id, ReasonMissing, "its logs are not on its node, and no aggregated copy was found"}, true
	case c.copiesSkipped != "":
		return Gap{c.id, ReasonMissing, "only the newest upload of " + text.Line(c.copiesSkipped) + " was read, so versions that it replaced are missing"}, true
	case c.withheld != "":
		return Gap{c.id, ReasonRunning, "the newest part of " + text.Line(c.withheld) + " can be read once its node has uploaded it"}, true
	}
	return Gap{}, false
}

func (c *container) describe() Container {
	described := Container{ID: c.id, Node: c.node, Master: c.master, ExitCode: c.exitCode}
	for _, f := range c.sortedFiles() {
		described.Files = append(described.Files, File{f.name, f.size})
	}
	return described
}

// takenEarly reports whether its logs were delivered, Last chunks included, while it still ran.
func (c *container) takenEarly() bool { return c.problem != nil && c.problem.Reason == ReasonRunning }
