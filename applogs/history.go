package applogs

import (
	"context"
	"errors"

	"github.com/yarnkit/yarnkit/internal/pace"
	"github.com/yarnkit/yarnkit/internal/web/timeline"
	"github.com/yarnkit/yarnkit/yarn"
)

// history is what a session has learned in place of, or beyond, the ResourceManager's answers.
type history struct {
	// forgotten is true once the ResourceManager has said that it does not know the application.
	forgotten bool
	// unknown says why there is no report of the application at all. Its logs may still be in the store.
	unknown error
	// askedTimeline is true once the Timeline Server was asked for the containers, and
	// timelineErr says why it did not name them.
	askedTimeline bool
	timelineErr   error
}

// recall takes the report from the Timeline Server, once the ResourceManager has answered notFound.
func (s *session) recall(ctx context.Context, notFound error) error {
	s.forgotten, s.eventful = true, true
	report, err := s.timeline.Recall(ctx, s.app, notFound)
	switch {
	case report.State != 0:
		s.report = report
	case s.report.State == 0:
		s.unknown, s.askedTimeline = err, true
		if !errors.Is(err, yarn.ErrApplicationNotFound) {
			s.timelineErr = err
		}
	}
	return pace.ContextError(ctx)
}

// discoverInHistory learns the application's containers from the Timeline Server.
func (s *session) discoverInHistory(ctx context.Context) {
	if s.askedTimeline {
		return
	}
	s.askedTimeline = true
	containers, err := s.timeline.Containers(ctx, s.app)
	if err != nil {
		if !errors.Is(err, timeline.ErrDisabled) {
			s.timelineErr = err
		}
		return
	}
	s.mastersKnown = true
	hasWorkers := map[yarn.AttemptID]bool{}
	for _, recorded := range containers {
		c := s.container(recorded.ID)
		c.master = c.master || recorded.Master
		if c.webAddress == "" && recorded.WebAddress != "" {
			c.node, c.webAddress = recorded.Node, recorded.WebAddress
		}
		if c.exitCode == nil {
			c.exitCode = recorded.ExitCode
		}
		hasWorkers[c.id.Attempt] = hasWorkers[c.id.Attempt] || !c.master
	}
	for _, c := range s.containers {
		// A cluster records either all workers or none, so only a record with a worker is known to be whole.
		c.workersInHistory = c.master && hasWorkers[c.id.Attempt] && s.ended()
	}
}
