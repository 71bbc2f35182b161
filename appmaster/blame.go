package appmaster

import (
	"fmt"
	"slices"
)

// A failure alone does not say whether the task or its host is bad. So it is held against the host
// only once the task has succeeded elsewhere, and any success on a host clears its record.

const (
	// maxStrikes failures that are the host's fault exclude it.
	maxStrikes = 3
	// maxUntested failures exclude it if they are of tasks with one try, which cannot be tested elsewhere.
	maxUntested = 20
)

// A streak is a host's failures since its last success. Master.mu guards it.
type streak struct {
	host string
	// over says that the host has succeeded since, or has been readmitted.
	over bool
	// open counts the tasks that have failed only here, and have tries left.
	open              int
	strikes, untested int
}

// A trail is where a task has failed.
type trail struct {
	streaks []*streak
	// openIn is the streak that counts the task as open, if any.
	openIn *streak
}

func (t *trail) close() {
	if t.openIn != nil {
		t.openIn.open--
		t.openIn = nil
	}
}

func (t *trail) visited(host string) bool {
	return slices.ContainsFunc(t.streaks, func(s *streak) bool { return s.host == host })
}

func (h *hosts) streakOf(host string) *streak {
	if h.streaks[host] == nil {
		h.streaks[host] = &streak{host: host}
	}
	return h.streaks[host]
}

// endStreak clears a host's record.
func (h *hosts) endStreak(host string) {
	if s := h.streaks[host]; s != nil {
		s.over = true
		delete(h.streaks, host)
	}
}

// taskFailed adds a failure to a task's trail.
func (h *hosts) taskFailed(host string, t *trail) {
	s := h.streakOf(host)
	if slices.Contains(t.streaks, s) {
		return
	}
	t.close()
	if t.streaks = append(t.streaks, s); len(t.streaks) == 1 {
		t.openIn = s
		s.open++
	}
}

// onlyTryFailed notes the failure of a task that will not be tried again.
func (h *hosts) onlyTryFailed(host string) {
	s := h.streakOf(host)
	if s.untested++; s.untested >= maxUntested {
		h.exclude(host, fmt.Sprintf("%d tasks in a row failed there", s.untested))
	}
}

// succeededElsewhere blames the hosts on which a task failed, and on which nothing has succeeded since.
func (h *hosts) succeededElsewhere(t *trail) {
	for _, s := range t.streaks {
		if !s.over {
			h.strike(s.host)
		}
	}
}

// strike notes a failure that is the host's fault.
func (h *hosts) strike(host string) {
	s := h.streakOf(host)
	if s.strikes++; s.strikes >= maxStrikes {
		h.exclude(host, fmt.Sprintf("%d times in a row, a worker could not start there or a task failed that succeeded elsewhere", s.strikes))
	}
}

// suspect reports whether several tasks have failed on a host, and wait to be tested elsewhere.
func (h *hosts) suspect(host string) bool {
	s := h.streaks[host]
	return s != nil && s.open >= maxStrikes
}

// doubted reports whether another failure of a task on a host would say nothing about the task.
func (h *hosts) doubted(host string, t *trail) bool {
	return h.suspect(host) || slices.Contains(t.streaks, h.streaks[host])
}
