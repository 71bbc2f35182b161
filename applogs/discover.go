package applogs

import (
	"context"
	"errors"
	"io"

	"github.com/yarnkit/yarnkit/internal/format/containerlist"
	"github.com/yarnkit/yarnkit/internal/pace"
	"github.com/yarnkit/yarnkit/yarn"
)

// container returns the session's record of a container, which it makes if need be.
func (s *session) container(id yarn.ContainerID) *container {
	c := s.containers[id]
	if c == nil {
		c = &container{id: id, files: map[string]*logFile{}}
		s.containers[id] = c
		s.eventful = true
	}
	return c
}

// discover learns which containers there are, and which of them have ended.
func (s *session) discover(ctx context.Context) error {
	if s.forgotten {
		s.discoverInHistory(ctx)
		for _, c := range s.containers {
			// Without its node's address, only the store can have its logs.
			c.released, c.drained = true, c.drained || c.webAddress == ""
		}
		return pace.ContextError(ctx)
	}
	if err := s.findMasters(ctx); err != nil {
		return err
	}
	s.mastersKnown = true
	listed, unplaced := false, false
	for _, c := range s.containers {
		superseded := c.id.Attempt.Compare(s.report.Attempt) < 0
		c.released = c.released || s.ended() || c.master && superseded
		listed = listed || c.master && !superseded && c.list.usable()
	}
	if !listed && !s.ended() && s.report.Attempt != (yarn.AttemptID{}) {
		if err := s.findRunning(ctx); err != nil {
			return err
		}
	}
	for _, c := range s.pending(true) {
		unplaced = unplaced || c.webAddress == ""
	}
	if unplaced && s.report.LogStatus != yarn.LogsSucceeded {
		s.placeMasters(ctx)
	}
	return pace.ContextError(ctx)
}

func (s *session) findMasters(ctx context.Context) error {
	if s.report.Unmanaged || s.searched == s.report.Attempt {
		return nil
	}
	attempts, err := s.rm.Attempts(ctx, s.app)
	if err != nil {
		return err
	}
	for _, attempt := range attempts {
		if attempt.Master != (yarn.ContainerID{}) {
			s.container(attempt.Master).master = true
			s.searched = attempt.ID
		}
	}
	return nil
}

// findRunning polls for the containers that no list names.
func (s *session) findRunning(ctx context.Context) error {
	running, err := s.rm.Containers(ctx, s.report.Attempt)
	if errors.Is(err, yarn.ErrAttemptNotFound) {
		return nil
	}
	if err != nil {
		return err
	}
	held := map[yarn.ContainerID]bool{}
	for _, report := range running {
		// Until the master is known, it could be mistaken for a worker.
		if s.report.Unmanaged || s.searched == s.report.Attempt {
			c := s.container(report.ID)
			c.node, c.webAddress = report.Node, report.WebAddress
		}
		held[report.ID] = true
	}
	for _, c := range s.containers {
		// A master counts as ended only when its attempt has.
		c.released = c.released || !c.master && !held[c.id]
	}
	return nil
}

// placeMasters finds the nodes of ApplicationMasters that ended before we saw them.
func (s *session) placeMasters(ctx context.Context) {
	attempts, err := s.rmWeb.Attempts(ctx, s.app)
	for _, attempt := range attempts {
		if c := s.containers[attempt.Master]; c != nil {
			c.node, c.webAddress = attempt.Node, attempt.WebAddress
		}
	}
	if err == nil {
		err = errors.New("the ResourceManager does not say on which node it ran")
	}
	for _, c := range s.pending(true) {
		if c.webAddress == "" {
			s.fail(c, err)
		}
	}
}

// readList takes in the part of a master's list that starts at the given offset.
func (s *session) readList(master *container, start int64, content io.Reader) error {
	list := &master.list
	if list.parser == nil {
		list.parser = containerlist.NewParser(s.note)
	}
	if _, err := io.CopyN(io.Discard, content, list.offset-start); err != nil {
		return err
	}
	n, err := io.Copy(list.parser, content)
	list.offset += n
	if errors.Is(err, containerlist.ErrMalformed) {
		return nil // The master then counts as having no list, and the result will say so.
	}
	return err
}

func (s *session) note(record containerlist.Record) {
	if record.ID.Attempt.App != s.app {
		return
	}
	c := s.container(record.ID)
	c.released = c.released || s.ended()
	if !record.Completed {
		c.node, c.webAddress = record.Node, record.WebAddress
		return
	}
	s.eventful = true
	// Only the exit of a process gives a code that is not negative.
	c.exitCode, c.released, c.exited = &record.ExitCode, true, c.exited || record.ExitCode >= 0
}
