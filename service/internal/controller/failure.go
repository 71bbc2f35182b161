package controller

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/yarnkit/yarnkit/service/internal/plan"
	"github.com/yarnkit/yarnkit/yarn"
)

const (
	// maxCrashes in a row make a crash loop.
	maxCrashes = 3
	// An instance that lives for recoveredAfter ends a row of failures.
	recoveredAfter = time.Minute
	longestBackoff = time.Minute
	// maxReason and maxStderr bound what is kept of a failure, in bytes.
	maxReason, maxStderr = 500, 2 << 10
)

// An End is how an instance ended.
type End struct {
	Succeeded bool
	// Reason follows the instance's name in a sentence, as "exited with 3" does.
	Reason, Stderr string
	// Blameless says that the instance could not help it, as with preemption.
	Blameless bool
	// ByNode says that the NodeManager is killing the container, and that YARN will say why.
	ByNode bool
}

// Refused takes the refusal of a ticket's request. If there was only no room, the component is not to blame.
func (c *Controller) Refused(now time.Time, ticket Ticket, reason string, noRoom bool) {
	if in := c.byTicket[ticket]; in != nil {
		c.ended(now, in, End{Reason: "was refused a container: " + reason, Blameless: noRoom})
	}
}

// Failed takes the end of a container that could not be launched.
func (c *Controller) Failed(now time.Time, id yarn.ContainerID, end End) {
	if in := c.byContainer[id]; in != nil {
		c.ended(now, in, end)
	}
}

// Completed takes the end of a container, as YARN tells it.
func (c *Controller) Completed(now time.Time, status yarn.ContainerStatus) {
	delete(c.strangers, status.ID)
	end := End{Succeeded: status.Succeeded(), Reason: status.Summary(), Blameless: !status.Succeeded() && status.Cause.Blame() != yarn.BlameTask}
	if !end.Blameless {
		end.Stderr = status.Diagnostics
	}
	c.Failed(now, status.ID, end)
}

func (c *Controller) processEnded(now time.Time, in *instance, end End) {
	if !end.ByNode || in.isLeaving() {
		c.ended(now, in, end)
		return
	}
	in.Trouble, in.unconfirmed = "its node is stopping it", false
	c.setReady(now, in, false)
	in.linked, in.giveUpAt = false, now.Add(replaceAfter)
}

func (c *Controller) lost(now time.Time, in *instance) {
	reason := "was lost: its node does not answer"
	if !in.Assigned && !in.unconfirmed {
		reason = fmt.Sprintf("did not report in within %v", in.slot.comp.spec.Update.Deadline)
	}
	c.ended(now, in, End{Reason: reason, Blameless: true})
}

// ended removes an instance, and decides whether and when its slot gets another.
func (c *Controller) ended(now time.Time, in *instance, end End) {
	s, policy := in.slot, in.slot.comp.spec.Restart
	counts := s.wanted && s.current() == in
	c.drop(in)
	if in.isLeaving() {
		return
	}
	if end.Succeeded && policy != plan.Always {
		c.note(now, "%s has succeeded", s.name())
		if counts {
			s.Outcome = Succeeded
			if !s.comp.onTrial {
				s.SucceededAs = s.Definition
			}
		}
		return
	}
	failure := &Failure{
		At: now, Instance: s.name(), Container: in.Container, Host: in.Host, WebAddress: in.WebAddress,
		Reason: head(end.Reason), Stderr: tail(end.Stderr),
	}
	c.warn(now, "%s", failure.Headline())
	if in.Host != "" {
		c.hosts.failed(in.Host)
	}
	if !counts {
		return
	}
	s.comp.lastFailure, s.LastReason = failure, failure.Reason
	if policy == plan.Never && (in.Assigned || in.Phase != Requested && !end.Blameless) {
		s.Outcome = Failed
		return
	}
	if s.Failures > 0 {
		s.RetryAt = now.Add(min(time.Second<<min(s.Failures-1, 10), longestBackoff))
	}
	s.Failures++
	if !end.Blameless {
		s.Crashes++
		if lived := now.Sub(in.since); in.Phase == Ready && lived < recoveredAfter {
			s.CrashedAfter = min(lived, recoveredAfter/2)
		}
	}
}

// watchProgress keeps the time for which a slot has been without a ready instance, and forgives its failures.
func (c *Controller) watchProgress(now time.Time, s *slot) {
	in, before := s.current(), s.Slot
	switch {
	case s.Outcome != "" || in != nil && in.Phase == Ready && in.proven:
		s.TryingSince, s.Overdue = time.Time{}, false
		if in != nil && s.Failures > 0 && c.due(now, in.since.Add(recoveredAfter)) {
			s.Slot = Slot{Number: s.Number, Definition: s.Definition, RestartAt: s.RestartAt, SucceededAs: s.SucceededAs}
		}
	case in != nil && in.Phase == Ready:
	case in != nil && s.TryingSince.IsZero():
		s.TryingSince = now
		fallthrough
	case !s.TryingSince.IsZero():
		s.Overdue = s.Overdue || c.due(now, s.TryingSince.Add(s.comp.spec.Update.Deadline))
	}
	if s.Slot != before {
		c.serial++
	}
}

// trouble says why a component does not get where it should, or returns nothing while there is hope.
func (comp *component) trouble() string {
	for _, s := range comp.slots {
		in := s.current()
		switch {
		case !s.wanted || s.Outcome == Succeeded || in != nil && in.Phase == Ready && in.proven:
		case s.Outcome == Failed:
			return comp.lastFailure.describe(s, "has failed")
		case s.Crashes >= maxCrashes:
			return comp.lastFailure.describe(s, fmt.Sprintf("has failed %d times in a row", s.Crashes))
		case s.Overdue && (in == nil || in.Phase != Ready):
			return fmt.Sprintf("%s was not ready within %v: %s", s.name(), comp.spec.Update.Deadline, s.holdUp())
		}
	}
	return ""
}

func (s *slot) holdUp() string {
	switch in := s.current(); {
	case in == nil || in.Phase == Requested && s.LastReason != "":
		return "the last one " + cmp.Or(s.LastReason, "was given up")
	case in.Phase == Requested && len(s.instances) > 1:
		return "it got no container beside the old one; where there is no room for both, set update.max_unavailable"
	case in.Phase == Requested:
		return "it got no container"
	default:
		return cmp.Or(in.Trouble, "it is still starting")
	}
}

// Headline says in one sentence what failed and how.
func (f *Failure) Headline() string {
	if f.Host == "" {
		return f.Instance + " " + f.Reason
	}
	return fmt.Sprintf("%s on %s %s", f.Instance, f.Host, f.Reason)
}

func (f *Failure) describe(s *slot, what string) string {
	return strings.TrimSpace(fmt.Sprintf("%s %s. Last, %s\n%s", s.name(), what, f.Headline(), f.Stderr))
}

func head(s string) string { return strings.ToValidUTF8(s[:min(len(s), maxReason)], "\uFFFD") }
func tail(s string) string { return strings.ToValidUTF8(s[max(0, len(s)-maxStderr):], "\uFFFD") }
