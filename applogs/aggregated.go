package applogs

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"time"

	"github.com/yarnkit/yarnkit/applogs/internal/logfile"
	"github.com/yarnkit/yarnkit/internal/pace"
	"github.com/yarnkit/yarnkit/internal/text"
	"github.com/yarnkit/yarnkit/yarn"
)

// pass is one reading of the log store. A session makes one at its end, and a Follow
// makes a further one each time that rolling aggregation has taken logs off a node.
type pass struct {
	// interim is true for a pass after which the session goes on.
	interim bool
	gaps    []Gap
	// listed holds the folders that were looked for, since two formats may share one.
	listed []string
	// unreachable is the root folder, if any, whose file system did not answer.
	unreachable string
	// found is true if the application has a folder.
	found bool
	// rolling is true if nodes uploaded while the application ran.
	rolling bool
	// copyNames holds the copies of logs that are to be delivered, with their names.
	copyNames map[copyID]string
	// unfinished names the files that nodes are still writing, or have abandoned.
	unfinished []string
	// triedLogServer is true once the history server was asked, and served if it gave all that was lacking.
	triedLogServer, served bool
}

// readAggregated fills in from the aggregated files what the nodes did not give.
func (s *session) readAggregated(ctx context.Context) error {
	err := pace.Poll(ctx, func() (done, changed bool, err error) {
		if err := s.refresh(ctx); err != nil {
			return false, false, err
		}
		settled := slices.Contains([]yarn.LogStatus{yarn.LogsSucceeded, yarn.LogsFailed, yarn.LogsTimedOut}, s.report.LogStatus)
		return settled || s.forgotten || !s.ended() || time.Now().After(s.deadline), false, nil
	})
	// While the application runs, only rolling aggregation can have taken logs off a node.
	rolled := func(c *container) bool { return len(c.uploaded) > 0 || c.lacksLogs() }
	if err != nil || !s.ended() && !slices.ContainsFunc(s.wanted(), rolled) {
		return err
	}
	if err := s.readStore(ctx, pass{}); err != nil {
		return err
	}

	// Once the ResourceManager has forgotten, only the files and their age say how aggregation went.
	old := s.unknown != nil || s.forgotten && time.Now().After(s.deadline)
	if s.report.LogStatus == yarn.LogsSucceeded || old && len(s.pass.unfinished) == 0 {
		s.archiveComplete = s.pass.found && len(s.pass.gaps) == 0 && !s.pass.served
		return nil
	}
	// With rolling, a container's logs look whole even if their last pieces are not there.
	if s.ended() && (s.pass.rolling || s.lacksLogs()) {
		detail := fmt.Sprintf("log aggregation has not succeeded: its status is %s", s.report.LogStatus)
		if s.forgotten {
			detail = "log aggregation may not have finished"
		}
		if n := len(s.pass.unfinished); n > 0 {
			detail += fmt.Sprintf("; files that are unfinished or cut short: %d, such as %s", n, s.pass.unfinished[0])
		}
		s.addGap(ReasonNotAggregated, "%s", detail)
	}
	return nil
}

// owner returns the user under whose name the logs are stored.
func (s *session) owner() string {
	return cmp.Or(s.report.User, s.query.Owner, s.web.Credentials().User())
}

// readStore makes one pass over the application's files in every configured format.
func (s *session) readStore(ctx context.Context, p pass) error {
	s.pass = p
	var files []nodeFile
	var failures []error
	for _, format := range s.formats {
		archive, err := s.openArchive(ctx, format)
		if archive != nil {
			defer archive.close()
			files = append(files, archive.files...)
		}
		if err != nil {
			failures = append(failures, err)
		}
	}
	if err := s.readNodeFiles(ctx, files); err != nil {
		return err
	}
	// A format that cannot be listed matters only if the others leave something lacking.
	if s.pass.served || s.pass.found && !s.pass.rolling && !s.lacksLogs() {
		return pace.ContextError(ctx)
	}
	for _, failure := range failures {
		if err := s.storeFailure(ctx, "finding the aggregated logs", failure); err != nil || s.pass.served {
			return err
		}
	}
	if len(failures) > 0 || s.pass.found || !s.ended() || !s.lacksLogs() {
		return nil
	}
	// This machine's settings may name another folder or format than the nodes' do.
	var err error
	s.pass.served, err = s.readLogServer(ctx)
	return err
}

// lacksLogs reports whether something that the query wants has been written, or may have been, and is undelivered.
func (s *session) lacksLogs() bool {
	return s.mayHaveMissedContainers() || slices.ContainsFunc(s.wanted(), (*container).lacksLogs)
}

// storeFailure turns err into a gap, unless it ends the call or the history server makes up for it.
func (s *session) storeFailure(ctx context.Context, doing string, err error) error {
	if fatal := cmp.Or(s.aborted, pace.ContextError(ctx)); fatal != nil {
		return fatal
	}
	reason, earlier := reasonFor(err), len(s.pass.gaps)
	s.addGap(reason, "%s: %v", doing, err)
	// The history server would find the same damage, and pass over it in silence.
	if reason == ReasonCorrupt || s.pass.triedLogServer {
		return nil
	}
	s.pass.triedLogServer = true
	if s.pass.served, err = s.readLogServer(ctx); s.pass.served {
		s.pass.gaps = s.pass.gaps[:earlier]
	}
	return err
}

func reasonFor(err error) Reason {
	switch {
	case errors.Is(err, errors.ErrUnsupported):
		return ReasonUnsupported
	case errors.Is(err, fs.ErrPermission), errors.Is(err, yarn.ErrAccessDenied):
		return ReasonDenied
	case errors.Is(err, logfile.ErrCorrupt):
		return ReasonCorrupt
	}
	return ReasonUnreachable
}

func (s *session) addGap(reason Reason, format string, args ...any) {
	gap := Gap{Reason: reason, Detail: text.Line(fmt.Sprintf(format, args...))}
	if !slices.Contains(s.pass.gaps, gap) {
		s.pass.gaps = append(s.pass.gaps, gap)
	}
}
