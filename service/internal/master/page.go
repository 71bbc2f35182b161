package master

import (
	"net/http"
	"time"

	"github.com/yarnkit/yarnkit/internal/am/tracking"
	"github.com/yarnkit/yarnkit/internal/format/waiting"
	"github.com/yarnkit/yarnkit/internal/text"
	"github.com/yarnkit/yarnkit/internal/workerlink"
	"github.com/yarnkit/yarnkit/service/internal/page"
	"github.com/yarnkit/yarnkit/yarn"
)

// servePage returns the URL of the status page, which it serves until the attempt ends.
func (m *master) servePage() (string, error) {
	listener, address, err := workerlink.Listen(m.life, m.Listen, m.Container.Host)
	if err != nil {
		return "", err
	}
	started := time.Now()
	state := func() page.State {
		return page.State{
			Snapshot: m.snapshot(), Attempt: m.Container.ID.Attempt, Started: started, Now: time.Now(),
			Waiting: m.waitingReport().Waiting, LogsURL: m.logsURL,
		}
	}
	url, stop := tracking.Serve(listener, address, m.log, func(path string) http.Handler {
		return page.Handler(path, state, m.waitingReport)
	})
	m.background.Go(func() {
		<-m.life.Done()
		stop()
	})
	return url, nil
}

func (m *master) waitingReport() waiting.Report {
	m.mu.Lock()
	defer m.mu.Unlock()
	report := waiting.Report{Waiting: []waiting.Reason{}}
	if m.storageTrouble != "" {
		report.Waiting = append(report.Waiting, waiting.Reason{Cause: waiting.Storage, Sentence: text.Line(m.storageTrouble)})
	}
	return report
}

func (m *master) logsURL(webAddress string, id yarn.ContainerID) string {
	return tracking.LogsURL(m.Config, m.Caller.Credentials.User(), webAddress, id)
}
