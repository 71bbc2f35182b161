package applogs

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/yarnkit/yarnkit/internal/pace"
	"github.com/yarnkit/yarnkit/internal/text"
	"github.com/yarnkit/yarnkit/yarn"
)

// wholePause is the least time between two visits to the nodes under [Query.Whole], where output
// comes only when a container ends. Frequent visits would slow the nodes' launches of containers.
const wholePause = 500 * time.Millisecond

// session is one call of List, Read or Follow. It reads from the nodes in rounds until
// they have no more to give, and then fills in what is lacking from the aggregated files.
type session struct {
	*Reader
	app     yarn.ApplicationID
	query   Query
	follow  bool
	deliver func(Chunk) error // nil for List

	report yarn.ApplicationReport
	// deadline is when [Options.Patience] runs out. It is set when the application is seen to have ended.
	deadline time.Time
	// early is true in a Read or List of an application that was running when the call began.
	early bool
	// snapshot is true if the nodes' logs are taken as they are, without waiting for containers
	// to exit. That is so when early is true, and after the deadline.
	snapshot bool
	// tailing is true while Query.Tail applies to newly seen files.
	tailing bool
	// visited is when the nodes were last asked.
	visited time.Time
	// eventful is true if a container came or went in this round.
	eventful bool

	containers map[yarn.ContainerID]*container
	// searched is the latest attempt whose ApplicationMaster has been found.
	searched yarn.AttemptID
	// mastersKnown is true once the ResourceManager or the Timeline Server has named the masters.
	mastersKnown bool
	nodes        map[string]*nodeHealth
	// unfinished is a file whose transfer broke off. No other file may start before its Last chunk.
	unfinished *logFile
	// archiveComplete is true once the aggregated files are known to hold every container.
	archiveComplete bool
	// newUploads is true if a node has reported an upload since the store was last read.
	newUploads bool
	pass       pass
	history

	buffer []byte
	// aborted is the callback's error.
	aborted error
}

func (r *Reader) newSession(app yarn.ApplicationID, q Query, deliver func(Chunk) error) *session {
	return &session{
		Reader: r, app: app, query: q, deliver: deliver, tailing: true,
		containers: map[yarn.ContainerID]*container{},
		nodes:      map[string]*nodeHealth{},
	}
}

func (s *session) run(ctx context.Context) (Result, error) {
	if err := s.query.check(s.app); err != nil {
		return Result{}, err
	}
	err := pace.Poll(ctx, func() (done, changed bool, err error) {
		done, err = s.round(ctx)
		if s.aborted == nil && errors.Is(err, yarn.ErrApplicationNotFound) {
			return false, true, nil // It was forgotten during the round. The next one turns to the history.
		}
		return done, s.eventful, err
	})
	if err == nil && s.aggregating() && s.needsStore() {
		err = s.readAggregated(ctx)
	}
	if err == nil && s.unknown != nil && !s.pass.found && !s.pass.served && len(s.pass.gaps) == 0 {
		if err = s.unknown; s.aggregating() {
			err = fmt.Errorf("%w; nor does the user %s have aggregated logs of it", err, s.owner())
		}
	}
	for _, c := range s.sorted() {
		for _, f := range c.sortedFiles() {
			if err == nil {
				err = s.finish(f)
			}
		}
	}
	if err != nil {
		return Result{}, err
	}
	return s.result(), nil
}

// round asks the ResourceManager and then the nodes for news. It reports whether the
// nodes have given all that they will.
func (s *session) round(ctx context.Context) (done bool, err error) {
	s.eventful = false
	if err := s.refresh(ctx); err != nil {
		return false, err
	}
	if s.follow && s.query.Whole && !s.ended() && time.Since(s.visited) < wholePause {
		return false, nil
	}
	s.early = s.early || !s.follow && !s.ended()
	s.snapshot = s.early || s.ended() && time.Now().After(s.deadline)
	if err := s.discover(ctx); err != nil {
		return false, err
	}
	// The nodes no longer have the logs. Of an old application, many may not even exist any more.
	if s.report.LogStatus == yarn.LogsSucceeded || s.forgotten && s.aggregating() && s.snapshot {
		return true, nil
	}
	// The masters come first because their lists name the workers.
	for _, masters := range []bool{true, false} {
		if err := s.readNodes(ctx, s.pending(masters)); err != nil {
			return false, err
		}
	}
	if s.newUploads && !s.keepsFilesWhole() && !s.ended() {
		s.newUploads = false
		// What this pass cannot read, the last one tries again and reports.
		if err := s.readStore(ctx, pass{interim: true}); err != nil {
			return false, err
		}
		s.pass = pass{}
	}
	s.visited = time.Now()
	s.tailing = s.tailing && (!s.follow || s.ended())

	if f := s.unfinished; f != nil && f.owner.drained {
		if s.aggregating() && s.ended() {
			return true, nil
		}
		if err := s.finish(f); err != nil {
			return false, err
		}
	}
	if s.hasNamedContainers() && !slices.ContainsFunc(s.wanted(), func(c *container) bool { return !c.drained }) {
		return true, nil
	}
	return (s.ended() || s.snapshot) && len(s.pending(true))+len(s.pending(false)) == 0, nil
}

// refresh fetches the application's report.
func (s *session) refresh(ctx context.Context) error {
	if s.forgotten {
		return nil
	}
	report, err := s.rm.Application(ctx, s.app)
	if err == nil {
		s.eventful = s.eventful || report.State != s.report.State
		s.report = report
	} else if errors.Is(err, yarn.ErrApplicationNotFound) {
		err = s.recall(ctx, err)
	}
	if err != nil {
		return err
	}
	if s.ended() && s.deadline.IsZero() {
		s.deadline = time.Now().Add(s.patience)
		if early := s.report.Finished.Add(s.patience); !s.report.Finished.IsZero() && early.Before(s.deadline) {
			s.deadline = early
		}
	}
	for _, c := range s.containers {
		// Apart from rolling uploads, nodes delete logs only after the end. What was read before it was all there.
		c.certain = c.certain || c.delivered && !s.ended()
		if s.ended() {
			c.withheld = "" // The node's last upload includes it.
		}
	}
	return nil
}

func (s *session) ended() bool { return s.forgotten || s.report.State.Ended() }

func (s *session) aggregating() bool {
	if s.report.LogStatus == 0 {
		return s.conf.Bool(keyAggregation, false)
	}
	return s.report.LogStatus != yarn.LogsDisabled
}

func (s *session) sorted() []*container {
	return slices.SortedFunc(maps.Values(s.containers), compareContainers)
}

func (s *session) wanted() []*container {
	return slices.DeleteFunc(s.sorted(), func(c *container) bool { return !s.query.wantsContainer(c) })
}

// pending returns the masters or the workers whose nodes may have more for us.
func (s *session) pending(masters bool) []*container {
	var pending []*container
	for _, c := range s.containers {
		if !c.drained && c.master == masters && (s.query.wantsContainer(c) || c.master && s.seeksContainers()) {
			pending = append(pending, c)
		}
	}
	slices.SortFunc(pending, compareContainers)
	return pending
}

// hasNamedContainers reports whether the query names its containers and all are found.
func (s *session) hasNamedContainers() bool {
	return len(s.query.Containers) > 0 &&
		!slices.ContainsFunc(s.query.Containers, func(id yarn.ContainerID) bool { return s.containers[id] == nil })
}

// seeksContainers reports whether the ApplicationMasters' lists matter to the query.
func (s *session) seeksContainers() bool { return s.query.Role != RoleMaster }

// mayHaveMissedContainers reports whether a container that the query wants could have
// run without our hearing of it.
func (s *session) mayHaveMissedContainers() bool {
	if s.hasNamedContainers() || s.archiveComplete {
		return false
	}
	return !s.mastersKnown || s.seeksContainers() && (s.report.Unmanaged || slices.ContainsFunc(s.sorted(), (*container).mayHaveUnknownWorkers))
}

// needsStore reports whether the log store may hold something that the nodes did not give.
func (s *session) needsStore() bool {
	return s.mayHaveMissedContainers() || slices.ContainsFunc(s.wanted(), func(c *container) bool { return !c.certain })
}

func (s *session) result() Result {
	result := Result{Gaps: s.pass.gaps}
	running := s.early && !s.hasNamedContainers()
	if running {
		result.Gaps = append(result.Gaps, Gap{Reason: ReasonRunning, Detail: "the application is still running"})
	}
	for _, c := range s.wanted() {
		result.Containers = append(result.Containers, c.describe())
		if gap, found := c.gap(); found && (gap.Reason != ReasonRunning || !running) {
			result.Gaps = append(result.Gaps, gap)
		}
	}
	for _, id := range s.query.Containers {
		if s.containers[id] == nil {
			result.Gaps = append(result.Gaps, Gap{id, ReasonMissing, "no such container was found"})
		}
	}
	if s.mayHaveMissedContainers() {
		result.Gaps = append(result.Gaps, s.unlistedGap())
	}
	return result
}

// unlistedGap says why containers may have been missed.
func (s *session) unlistedGap() Gap {
	if !s.mastersKnown {
		detail := "containers may be missing, because the ResourceManager has forgotten the application"
		if s.timelineErr != nil {
			detail = "containers may be missing: " + text.Line(s.timelineErr.Error())
		}
		return Gap{Reason: ReasonUnlisted, Detail: detail}
	}
	for _, c := range s.sorted() {
		if gap, found := c.gap(); c.mayHaveUnknownWorkers() && found && gap.Reason != ReasonRunning {
			gap.Detail = fmt.Sprintf("workers may be missing, because this ApplicationMaster's list of them could not be read: %s", gap.Detail)
			return gap
		}
	}
	return Gap{Reason: ReasonUnlisted, Detail: "the application keeps no list of its containers, so any that ended unseen are missing"}
}
