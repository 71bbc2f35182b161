package appmaster

import (
	"slices"
	"time"

	"github.com/yarnkit/yarnkit/internal/workerlink"
)

// A worker announces each report that is not small. The ApplicationMaster reads no further from
// that worker until it has room, and gRPC's flow control keeps the report on the worker meanwhile.
// Small reports are read at once, so they are bounded by handing out no more tasks.

const (
	// maxLargeBytes is the size of announced results at which no more are read. The last one that
	// was admitted may reach beyond it.
	maxLargeBytes = 24 << 20
	// maxSmallBytes is the size of other results at which no more tasks are handed out.
	maxSmallBytes = 16 << 20
)

// An intake counts the results that are being read, or wait for the handler. Master.mu guards it.
type intake struct {
	largeBytes, smallBytes int
	// line has the workers whose announced reports wait, in the order of their announcements.
	line []*poolWorker
}

// A claim is the room that one result or report takes in the intake.
type claim struct {
	bytes int32
	large bool
}

func (in *intake) count(c claim, sign int) {
	if c.large {
		in.largeBytes += sign * int(c.bytes)
	} else {
		in.smallBytes += sign * int(c.bytes)
	}
}

func (in *intake) take(c claim)    { in.count(c, +1) }
func (in *intake) release(c claim) { in.count(c, -1) }

// resultsPileUp reports whether the handler or the journal is too far behind for more tasks to start.
func (p *pool) resultsPileUp() bool {
	return p.intake.smallBytes >= maxSmallBytes || len(p.finished) >= p.options.Backlog || p.journal.Behind()
}

// admitReports lets announced reports in, as far as there is room.
func (p *pool) admitReports(now time.Time) {
	for in := &p.intake; len(in.line) > 0 && in.largeBytes < maxLargeBytes && !p.journal.Behind(); {
		w := in.line[0]
		in.line = slices.Delete(in.line, 0, 1)
		w.announced.large, w.timedFrom = true, now
		in.take(w.announced)
		w.link.resume()
	}
}

// announce puts a worker's next report in line. Its tasks are not timed while it waits.
func (w *poolWorker) announce(size uint64) {
	w.announced, w.timedFrom = claim{bytes: int32(min(size, workerlink.MaxMessage))}, time.Time{}
	w.link.pause()
	w.pool.intake.line = append(w.pool.intake.line, w)
}

// dropAnnouncement is for a report that has come or never will. It reports whether one was admitted.
func (w *poolWorker) dropAnnouncement() (admitted bool) {
	in, c := &w.pool.intake, w.announced
	w.announced = claim{}
	if c.large {
		in.release(c)
	} else if c.bytes > 0 {
		in.line = slices.DeleteFunc(in.line, func(other *poolWorker) bool { return other == w })
	}
	return c.large
}
