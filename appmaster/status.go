package appmaster

import (
	"net/http"
	"slices"
	"time"

	"github.com/yarnkit/yarnkit/appmaster/internal/statuspage"
	"github.com/yarnkit/yarnkit/internal/am/tracking"
	"github.com/yarnkit/yarnkit/internal/workerlink"
	"github.com/yarnkit/yarnkit/yarn"
)

// maxIncidents is how many of the latest the status page shows.
const maxIncidents = 50

// history is what the status page remembers.
type history struct {
	started time.Time
	// completed counts the tasks that this attempt's workers have finished.
	completed  int
	throughput statuspage.Series
	incidents  []incident
	// incidentCount includes those that are forgotten.
	incidentCount int
}

type incident struct {
	at   time.Time
	text string
	// container is where it happened, if anywhere.
	container yarn.Container
}

func newHistory(now time.Time) history {
	h := history{started: now}
	h.sample(now)
	return h
}

func (h *history) sample(now time.Time) { h.throughput.Add(now, h.completed) }

func (h *history) add(i incident) {
	h.incidentCount++
	h.incidents = append(h.incidents, i)
	h.incidents = h.incidents[max(0, len(h.incidents)-maxIncidents):]
}

// serveStatus returns the page's URL.
func (m *Master) serveStatus() (string, error) {
	if m.options.NoStatusPage {
		return "", nil
	}
	listener, address, err := workerlink.Listen(m.life, m.options.Listen, m.options.Container.Host)
	if err != nil {
		return "", err
	}
	url, stop := tracking.Serve(listener, address, m.log, func(path string) http.Handler {
		return statuspage.Handler(path, m.snapshot, m.waitingReport)
	})
	m.onClose(stop)
	return url, nil
}

func (m *Master) snapshot() statuspage.Page {
	m.mu.Lock()
	defer m.mu.Unlock()
	page := statuspage.Page{
		Attempt: m.Attempt(), Started: m.history.started, Now: time.Now(),
		Throughput: m.history.throughput.Clone(), Excluded: m.hosts.list(), IncidentCount: m.history.incidentCount,
	}
	page.Waiting = m.waitingFor(page.Now)
	for _, g := range m.groups {
		page.Groups = append(page.Groups, g.summary())
	}
	for _, t := range m.tenants {
		c, row := t.describe()
		row.Container, row.Host, row.Logs = c.ID, c.Node.Host, m.logsURL(c)
		page.Workers = append(page.Workers, row)
	}
	for _, i := range slices.Backward(m.history.incidents) {
		page.Incidents = append(page.Incidents, statuspage.Incident{At: i.at, Text: i.text, Logs: m.logsURL(i.container)})
	}
	return page
}

func (m *Master) logsURL(c yarn.Container) string {
	return tracking.LogsURL(m.options.Config, m.options.Credentials.User(), c.WebAddress, c.ID)
}
