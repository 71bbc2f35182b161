package appsubmit

import (
	"context"
	"sync"
	"time"

	"github.com/yarnkit/yarnkit/client"
	"github.com/yarnkit/yarnkit/internal/pace"
	"github.com/yarnkit/yarnkit/yarn"
)

// An application is explained once it has stood still for firstExplanation, and
// then at pauses that double up to slowestExplanation.
const (
	firstExplanation   = 2 * time.Second
	slowestExplanation = 16 * time.Second
)

// explainer finds out why an application stands still. It asks in the
// background, as the answer takes several calls and must not delay other news.
type explainer struct {
	rm *client.Client

	stage    stage
	sentence string
	answers  chan string
	cancel   context.CancelFunc
	asking   sync.WaitGroup
}

// waiting returns the latest explanation that still applies to report.
func (e *explainer) waiting(ctx context.Context, report yarn.ApplicationReport) string {
	if now := stageOf(report); now != e.stage {
		e.stop()
		e.stage, e.sentence, e.answers = now, "", make(chan string)
		ctx, e.cancel = context.WithCancel(ctx)
		e.asking.Go(func() { e.ask(ctx, report.ID) })
	}
	select {
	case e.sentence = <-e.answers:
	default:
	}
	return e.sentence
}

func (e *explainer) ask(ctx context.Context, id yarn.ApplicationID) {
	var before client.WaitCause
	for pause := firstExplanation; pace.Sleep(ctx, pause) == nil; pause = min(2*pause, slowestExplanation) {
		explanation, err := e.rm.Explain(ctx, id)
		if err != nil {
			e.rm.Options().Logger.DebugContext(ctx, "could not explain the wait", "application", id, "error", err)
			continue
		}
		// Every application passes through these two, so they count only if they last.
		passing := explanation.Cause == client.WaitUnknown || explanation.Cause == client.WaitStarting
		if explanation.Cause == client.WaitNone || passing && explanation.Cause != before {
			explanation.Sentence = ""
		}
		before = explanation.Cause
		select {
		case e.answers <- explanation.Sentence:
		case <-ctx.Done():
		}
	}
}

func (e *explainer) stop() {
	if e.cancel != nil {
		e.cancel()
	}
	e.asking.Wait()
}
