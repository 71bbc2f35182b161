package appmaster

import (
	"fmt"
	"slices"
	"time"

	"github.com/yarnkit/yarnkit/internal/format/waiting"
	"github.com/yarnkit/yarnkit/internal/text"
	"github.com/yarnkit/yarnkit/yarn"
)

// noticeableWait is how long something must take before users are told that it is waited for.
const noticeableWait = 5 * time.Second

func (m *Master) waitingReport() waiting.Report {
	m.mu.Lock()
	defer m.mu.Unlock()
	return waiting.Report{Waiting: m.waitingFor(time.Now())}
}

// waitingFor lists what the attempt waits for, gravest first, as far as the ResourceManager cannot
// know it. m.mu is held.
func (m *Master) waitingFor(now time.Time) []waiting.Reason {
	reasons := []waiting.Reason{}
	add := func(cause waiting.Cause, sentence string) {
		if sentence != "" {
			reasons = append(reasons, waiting.Reason{Cause: cause, Sentence: text.Line(sentence)})
		}
	}
	add(waiting.Storage, m.storageSentence(now))
	for _, group := range m.groups {
		if g, ok := group.(*gang); ok {
			add(waiting.GangTooLarge, g.shortfallSentence(now))
		}
	}
	add(waiting.ContainersStarting, m.startingSentence(now))
	return reasons
}

// The sentences leave out how long the wait has been, since watchers print each one that differs.

func (m *Master) storageSentence(now time.Time) string {
	for _, call := range m.storageCalls {
		if call.failure != "" {
			return fmt.Sprintf("The application waits for its file system, while %s: %.300s", call.what, call.failure)
		}
		if now.Sub(call.started) >= noticeableWait {
			return fmt.Sprintf("The application waits for its file system, while %s: it has not answered yet.", call.what)
		}
	}
	return ""
}

func (m *Master) startingSentence(now time.Time) string {
	var late []yarn.Container
	for _, t := range m.tenants {
		if since := t.startingSince(); !since.IsZero() && now.Sub(since) >= noticeableWait {
			c, _ := t.describe()
			late = append(late, c)
		}
	}
	if len(late) == 0 {
		return ""
	}
	oldest := slices.MinFunc(late, func(a, b yarn.Container) int { return a.ID.Compare(b.ID) })
	if len(late) == 1 {
		return fmt.Sprintf("The container %v on %s has not reported in yet: its node is fetching its files, or it is still starting.", oldest.ID, oldest.Node.Host)
	}
	return fmt.Sprintf("The container %v on %s and %d more have not reported in yet: their nodes are fetching their files, or they are still starting.",
		oldest.ID, oldest.Node.Host, len(late)-1)
}
