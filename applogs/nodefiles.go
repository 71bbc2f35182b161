package applogs

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/yarnkit/yarnkit/applogs/internal/logfile"
	"github.com/yarnkit/yarnkit/yarn"
)

// readNodeFiles delivers what is lacking from the files that the nodes have uploaded.
func (s *session) readNodeFiles(ctx context.Context, files []nodeFile) error {
	files = s.relevant(files)
	s.pass.rolling = slices.ContainsFunc(files, func(file nodeFile) bool {
		return file.rolling && (s.report.Finished.IsZero() || file.begun.Before(s.report.Finished))
	})
	s.noteDeletedUploads(files)
	files, err := s.chooseCopies(ctx, files)
	if err != nil {
		return err
	}
	if s.tailing && s.query.Tail > 0 && slices.ContainsFunc(files, func(file nodeFile) bool { return file.rolling }) {
		s.measure(files)
	}

	// A file that was broken off must be ended before another starts.
	if f := s.unfinished; f != nil {
		ofNode := slices.DeleteFunc(slices.Clone(files), func(file nodeFile) bool { return file.node != f.owner.node })
		if err := s.walk(ctx, ofNode, f); err != nil || len(files) == 0 {
			return err
		}
		if err := s.finish(f); err != nil {
			return err
		}
	}
	return s.walk(ctx, files, nil)
}

// relevant leaves out the files of nodes that are known to hold nothing that is lacking.
func (s *session) relevant(files []nodeFile) []nodeFile {
	if s.mayHaveMissedContainers() && !s.pass.interim {
		return files
	}
	nodes := map[yarn.NodeID]bool{}
	for _, c := range s.wanted() {
		if !c.certain && (!s.pass.interim || len(c.uploaded) > 0) {
			nodes[c.node] = true
		}
	}
	return slices.DeleteFunc(files, func(file nodeFile) bool { return !nodes[file.node] && !nodes[yarn.NodeID{}] })
}

// noteDeletedUploads adds a gap for each node that has as many files as it may keep.
func (s *session) noteDeletedUploads(files []nodeFile) {
	const key = "yarn.nodemanager.log-aggregation.num-log-files-per-app"
	limit, err := s.conf.Int(key, 30)
	if err != nil {
		return // The nodes would not have started with it.
	}
	counts := map[yarn.NodeID]int64{}
	for _, file := range files {
		if file.rolling && file.format.deletesOldUploads {
			if counts[file.node]++; counts[file.node] == limit {
				s.addGap(ReasonMissing, "%s keeps only its newest %d uploads (%s), so older logs may have been deleted", file.node, limit, key)
			}
		}
	}
}

// measure finds the size of each log over all its pieces, from which its tail is counted.
func (s *session) measure(files []nodeFile) {
	sizes := map[logKey]int64{}
	for _, file := range files {
		// The walk that follows meets any error again, and reports it.
		_ = s.visitLogs(file, func(c *container, name string, log logfile.Log) error {
			if s.wantsUpload(c, log.Name) {
				sizes[logKey{c, name}] += log.Size
			}
			return nil
		})
	}
	for k, size := range sizes {
		s.file(k.container, k.name, size)
	}
}

// walk delivers from the files. If only is not nil, it delivers no other log.
func (s *session) walk(ctx context.Context, files []nodeFile, only *logFile) error {
	for _, c := range s.containers {
		for _, f := range c.files {
			f.archived = 0
		}
	}
	outcomes := map[*container]error{}
	for _, file := range files {
		if s.pass.served {
			break
		}
		err := s.visitLogs(file, func(c *container, name string, log logfile.Log) error {
			if only != nil && (c != only.owner || name != only.name) {
				return nil
			}
			err := s.readArchivedLog(c, name, log)
			outcomes[c] = cmp.Or(outcomes[c], err)
			return err
		})
		if err != nil {
			if err := s.nodeFileFailure(ctx, file, err); err != nil {
				return err
			}
		}
	}
	for c, err := range outcomes {
		if err == nil {
			s.noteAggregatedCopy(c)
		} else if !c.delivered && !c.takenEarly() && !s.pass.interim {
			c.giveUp(reasonFor(err), "its aggregated logs could not be read in full")
		}
	}
	return nil
}

func (s *session) nodeFileFailure(ctx context.Context, file nodeFile, err error) error {
	if errors.Is(err, logfile.ErrUnfinished) {
		if s.report.LogStatus != yarn.LogsSucceeded {
			if !slices.Contains(s.pass.unfinished, file.url) {
				s.pass.unfinished = append(s.pass.unfinished, file.url)
			}
			return nil
		}
		err = fmt.Errorf("%w: it is cut short", logfile.ErrCorrupt)
	}
	if err := s.storeFailure(ctx, "reading "+file.url, err); err != nil || s.unfinished == nil {
		return err
	}
	return s.finish(s.unfinished)
}

// containerOf returns the container that wrote a log, or nil if the pass has no use for it.
func (s *session) containerOf(log logfile.Log, file nodeFile) *container {
	if log.Container.Attempt.App != s.app || s.pass.interim && s.containers[log.Container] == nil {
		return nil
	}
	c := s.container(log.Container)
	c.started, c.node = true, file.node
	// Where nobody names the masters, go by the rule: each is its attempt's first container.
	c.master = c.master || !s.mastersKnown && c.id.Seq == 1
	return c
}

// wantsUpload reports whether a log's aggregated copy is to be delivered. Of a container
// that still runs, those are the logs that its node has said it uploaded.
func (s *session) wantsUpload(c *container, name string) bool {
	if !s.query.wantsContainer(c) || !s.query.wantsFile(name) || c.certain {
		return false
	}
	_, uploaded := c.uploaded[name]
	return uploaded || !s.pass.interim && !c.takenEarly()
}

func (s *session) readArchivedLog(c *container, name string, log logfile.Log) error {
	if !s.wantsUpload(c, log.Name) {
		if c.isList(name) {
			return s.readAggregatedList(c, log.Size, log.Content)
		}
		return nil
	}
	var start int64
	if f := c.files[name]; f != nil {
		start = f.archived
	}
	f := s.file(c, name, start+log.Size)
	f.archived += log.Size
	if f.offset < f.archived {
		// After a broken transfer the run stays open, for the history server to continue.
		if err := s.copy(f, start, log.Content); errors.Is(err, logfile.ErrCorrupt) {
			return cmp.Or(s.finish(f), err)
		} else if err != nil {
			return err
		}
	}
	return s.finish(f)
}

func (s *session) readAggregatedList(master *container, size int64, content io.Reader) error {
	if size < master.list.offset || s.pass.interim {
		return nil
	}
	err := s.readList(master, 0, content)
	master.list.exhausted = err == nil && master.list.usable()
	return err
}

// noteAggregatedCopy clears a container's problem if its aggregated logs have made up for it.
// While the application runs they cannot, as its node may have more.
func (s *session) noteAggregatedCopy(c *container) {
	if !s.pass.interim && !c.takenEarly() && !c.behind() && (c.problem == nil || s.ended()) {
		c.delivered, c.problem = true, nil
	}
}
