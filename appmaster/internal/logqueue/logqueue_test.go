package logqueue

import (
	"bytes"
	"log/slog"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/assert"
)

func TestRecordsArriveInOrderWithTheirAttributes(t *testing.T) {
	var out bytes.Buffer
	logger, stop := Start(slog.New(slog.NewTextHandler(&out, &slog.HandlerOptions{Level: slog.LevelWarn})))
	logger.With("a", 1).WithGroup("g").Warn("first", "b", 2)
	logger.Info("unwanted")
	logger.Error("second")
	stop()
	assert.Regexp(t, `^\S+ level=WARN msg=first a=1 g.b=2\n\S+ level=ERROR msg=second\n$`, out.String())
}

// A gatedWriter takes nothing until its gate is closed.
type gatedWriter struct {
	gate chan struct{}
	text strings.Builder
}

func (w *gatedWriter) Write(p []byte) (int, error) {
	<-w.gate
	return w.text.Write(p)
}

func TestAHandlerThatHangsHoldsNobodyUpAndLearnsWhatItMissed(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		out := &gatedWriter{gate: make(chan struct{})}
		logger, stop := Start(slog.New(slog.NewTextHandler(out, nil)))
		logger.Info("news")
		synctest.Wait()
		for range capacity + 7 {
			logger.Info("news")
		}
		close(out.gate)
		stop()
		assert.Equal(t, 1+capacity, strings.Count(out.text.String(), "msg=news"))
		assert.Contains(t, out.text.String(), `records were dropped" count=7`)
	})
}
