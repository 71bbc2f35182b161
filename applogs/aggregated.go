package applogs

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"slices"
	"time"

	"github.com/yarnkit/yarnkit/applogs/internal/tfile"
	"github.com/yarnkit/yarnkit/internal/format/containerlist"
	"github.com/yarnkit/yarnkit/internal/pace"
	"github.com/yarnkit/yarnkit/internal/text"
	"github.com/yarnkit/yarnkit/yarn"
)

// readAggregated fills in from the aggregated files what the nodes did not give.
func (s *session) readAggregated(ctx context.Context) error {
	err := pace.Poll(ctx, func() (done, changed bool, err error) {
		if err := s.refresh(ctx); err != nil {
			return false, false, err
		}
		settled := slices.Contains([]yarn.LogStatus{yarn.LogsSucceeded, yarn.LogsFailed, yarn.LogsTimedOut}, s.report.LogStatus)
		return settled || !s.ended() || time.Now().After(s.deadline), false, nil
	})
	// Of a running application, only rolling aggregation can have taken anything.
	vanished := func(c *container) bool { return c.ran() && !c.delivered && c.problem == nil }
	if err != nil || !s.ended() && !slices.ContainsFunc(s.wanted(), vanished) {
		return err
	}

	if _, err := s.readArchive(ctx, s.report.User); err != nil {
		return err
	}
	if s.report.LogStatus == yarn.LogsSucceeded {
		return nil
	}
	s.archiveComplete = false
	undelivered := func(c *container) bool { _, found := c.gap(); return found }
	if s.ended() && (s.mayHaveMissedContainers() || slices.ContainsFunc(s.wanted(), undelivered)) {
		s.addGap(ReasonNotAggregated, "log aggregation has not succeeded: its status is %s", s.report.LogStatus)
	}
	return nil
}

// readForgotten reads the logs of an application that the ResourceManager no longer
// knows. It returns notFound if there are none.
func (s *session) readForgotten(ctx context.Context, notFound error) error {
	if !s.aggregating() {
		return notFound
	}
	owner := cmp.Or(s.report.User, s.query.Owner, s.web.Credentials().User())
	found, err := s.readArchive(ctx, owner)
	if err == nil && !found && len(s.gaps) == 0 {
		return fmt.Errorf("%w; nor does the user %s have aggregated logs of it", notFound, owner)
	}
	return err
}

// readArchive reports whether the application has a folder of aggregated files.
func (s *session) readArchive(ctx context.Context, owner string) (found bool, err error) {
	archive, err := s.openArchive(ctx, owner)
	if err != nil {
		return false, s.archiveFailure(ctx, "finding the aggregated logs", err)
	}
	if archive == nil {
		return false, nil
	}
	defer archive.close()

	if f := s.unfinished; f != nil {
		only := func(log tfile.Log) bool { return log.Container == f.owner.id && log.Name == f.name }
		if err := s.readNodeFiles(ctx, archive, []yarn.NodeID{f.owner.node}, only); err != nil {
			return true, err
		}
		f.archived = 0 // The next pass counts it again.
		if err := s.finish(f); err != nil {
			return true, err
		}
	}

	var nodes []yarn.NodeID // nil is all
	if !s.mayHaveMissedContainers() && s.report.State != 0 {
		for _, c := range s.wanted() {
			if !c.certain {
				nodes = append(nodes, c.node)
			}
		}
	}
	if slices.Contains(nodes, yarn.NodeID{}) {
		nodes = nil
	}
	if err := s.readNodeFiles(ctx, archive, nodes, func(tfile.Log) bool { return true }); err != nil {
		return true, err
	}
	if archive.unfinished > 0 && s.report.State == 0 {
		s.addGap(ReasonNotAggregated, "%d nodes never finished their aggregated files", archive.unfinished)
	}
	s.archiveComplete = len(s.gaps) == 0
	return true, nil
}

func (s *session) readNodeFiles(ctx context.Context, archive *archive, nodes []yarn.NodeID, wanted func(tfile.Log) bool) error {
	for _, file := range archive.files {
		if nodes != nil && !slices.Contains(nodes, file.node) {
			continue
		}
		seen := map[*container]bool{}
		open := func(offset, length int64) (io.ReadCloser, error) {
			return archive.fs.Open(ctx, file.path, offset, length)
		}
		err := tfile.Walk(open, file.size, func(log tfile.Log) error {
			if log.Container.Attempt.App != s.app || !wanted(log) {
				return nil
			}
			c := s.container(log.Container)
			seen[c] = true
			return s.readArchivedLog(c, file, log)
		})
		if err != nil {
			if err := s.archiveFailure(ctx, "reading "+archive.fs.URL(file.path), err); err != nil {
				return err
			}
			if s.unfinished != nil {
				if err := s.finish(s.unfinished); err != nil {
					return err
				}
			}
		}
		for c := range seen {
			if !c.takenEarly() && !c.behind() {
				c.delivered, c.problem = true, nil
			}
		}
	}
	return nil
}

func (s *session) readArchivedLog(c *container, file nodeFile, log tfile.Log) error {
	c.started, c.node = true, file.node
	// Without a report to name the master, go by the rule: it is its attempt's first container.
	c.master = c.master || s.report.State == 0 && c.id.Seq == 1

	wanted := s.query.wantsContainer(c) && s.query.wantsFile(log.Name) && !c.certain && !c.takenEarly()
	if c.master && log.Name == containerlist.FileName && !wanted && log.Size >= c.list.offset {
		err := s.readList(c, 0, log.Content)
		c.list.exhausted = err == nil && c.list.usable()
		return err
	}
	if !wanted {
		return nil
	}
	var start int64
	if f := c.files[log.Name]; f != nil {
		start = f.archived
	}
	f := s.file(c, log.Name, start+log.Size)
	f.archived += log.Size
	if f.offset < f.archived {
		if err := s.copy(f, start, log.Content); err != nil {
			return err
		}
	}
	return s.finish(f)
}

// archiveFailure turns err into a gap, unless it ends the call.
func (s *session) archiveFailure(ctx context.Context, doing string, err error) error {
	if fatal := cmp.Or(s.aborted, pace.ContextError(ctx)); fatal != nil {
		return fatal
	}
	reason := ReasonUnreachable
	switch {
	case errors.Is(err, errors.ErrUnsupported):
		return fmt.Errorf("%s: %w", doing, err)
	case errors.Is(err, fs.ErrPermission):
		reason = ReasonDenied
	case errors.Is(err, tfile.ErrCorrupt):
		reason = ReasonCorrupt
	}
	s.addGap(reason, "%s: %v", doing, err)
	return nil
}

func (s *session) addGap(reason Reason, format string, args ...any) {
	s.gaps = append(s.gaps, Gap{Reason: reason, Detail: text.Line(fmt.Sprintf(format, args...))})
}
