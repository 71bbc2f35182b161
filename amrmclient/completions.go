package amrmclient

import (
	"context"
	"fmt"
	"time"

	"github.com/yarnkit/yarnkit/internal/wire/convert"
	"github.com/yarnkit/yarnkit/protocol"
	"github.com/yarnkit/yarnkit/yarn"
)

func (c *Client) absorbCompletions(statuses []*protocol.ContainerStatus) {
	var (
		ended  []*held
		missed []yarn.ContainerStatus
		stray  bool
	)
	for _, m := range statuses {
		status := convert.ContainerStatus(m)
		status.State, status.Cause = yarn.ContainerComplete, yarn.ExitCauseOf(status.ExitCode, status.Diagnostics)
		h := c.ledger.held[status.ID]
		mayRun, released := c.ledger.releasing[status.ID]
		delete(c.ledger.releasing, status.ID)
		if takenBack(status) && (mayRun || (h != nil && h.start != notStarted)) {
			c.ledger.dying = append(c.ledger.dying, dying{status.ID, time.Now()})
		}
		switch {
		case h != nil:
			if h.setEnd(status) {
				ended = append(ended, h)
			}
		case released || c.ledger.inherited[status.ID]:
		case status.ID.Attempt != c.id:
			c.ledger.inherited[status.ID] = true
			missed = append(missed, status)
		default:
			// Either a repeat, or a grant that died before it was fetched and has used up a count.
			stray = true
		}
	}
	for len(c.ledger.dying) > 0 && time.Since(c.ledger.dying[0].since) > dyingTime {
		c.ledger.dying = c.ledger.dying[1:]
	}
	if stray {
		c.table.Repeat()
	}
	if len(missed) > 0 {
		notify(c, c.options.OnMissed, missed)
	}
	c.complete(ended...)
}

// setEnd records how h ended, and reports whether that is news.
func (h *held) setEnd(status yarn.ContainerStatus) bool {
	if h.end != nil {
		return false
	}
	h.end = &status
	// A start that waits for a dead node would hold the completion back for minutes.
	if h.start == starting && takenBack(status) {
		h.abortStart(h.goneError())
	}
	return true
}

// takenBack reports whether the ResourceManager ended the container on its own, ahead of the node.
func takenBack(status yarn.ContainerStatus) bool {
	return status.ExitCode == abortedCode || status.Cause == yarn.ExitPreempted
}

func (h *held) goneError() error {
	if h.end == nil {
		return fmt.Errorf("%w: it was released", yarn.ErrContainerNotFound)
	}
	return fmt.Errorf("%w: it %v", yarn.ErrContainerNotFound, h.end.Cause)
}

// complete queues the completions of containers whose end is set.
func (c *Client) complete(ended ...*held) {
	if len(ended) == 0 {
		return
	}
	c.resetBackoff()
	c.queue.Post(func(ctx context.Context) {
		if completions := c.claimCompletions(ended); len(completions) > 0 {
			c.flushList()
			c.handler.OnContainersCompleted(ctx, completions)
		}
	})
}

// claimCompletions passes over a container with an unreported start; reporting it queues this again.
func (c *Client) claimCompletions(ended []*held) []Completion {
	c.mu.Lock()
	defer c.mu.Unlock()
	completions := make([]Completion, 0, len(ended))
	for _, h := range ended {
		if !h.dropped && !h.startUnreported {
			c.ledger.drop(h)
			c.list.Completed(*h.end)
			completions = append(completions, Completion{Allocation: h.allocation(), Status: *h.end})
		}
	}
	return completions
}
