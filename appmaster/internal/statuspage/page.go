// Package statuspage draws the page of an ApplicationMaster that runs pools and gangs.
package statuspage

import (
	_ "embed"
	"html/template"
	"net/http"
	"slices"
	"time"

	"github.com/yarnkit/yarnkit/internal/am/tracking"
	"github.com/yarnkit/yarnkit/internal/format/waiting"
	"github.com/yarnkit/yarnkit/yarn"
)

// maxRows keeps the page of a very large application quick to load.
const maxRows = 500

// A Page is the state of an attempt at one moment.
type Page struct {
	Attempt      yarn.AttemptID
	Started, Now time.Time
	Waiting      []waiting.Reason
	Groups       []Group
	Throughput   Series
	Workers      []Worker
	// Excluded lists hosts.
	Excluded []string
	// Incidents are the latest of IncidentCount, newest first.
	Incidents     []Incident
	IncidentCount int
}

// A Group is a pool or a gang.
type Group struct {
	Name, State string
	// Unit is what the numbers count. Replayed is a part of Succeeded.
	Unit                               string
	Total, Succeeded, Failed, Replayed int
}

// A Worker is a container.
type Worker struct {
	Container                yarn.ContainerID
	Host, Group, State, Work string
	Since                    time.Time
	Completed                int
	// Logs is a URL.
	Logs string
}

// An Incident is something that went wrong.
type Incident struct {
	At         time.Time
	Text, Logs string
}

//go:embed page.html
var source string

// Handler serves the page, and the report of what the attempt waits for.
func Handler(path string, snapshot func() Page, report func() waiting.Report) http.Handler {
	return tracking.Handler(path, tracking.Template(source, template.FuncMap{"rows": rows}), snapshot, report)
}

// rows returns the workers to show, oldest first.
func rows(workers []Worker) []Worker {
	slices.SortFunc(workers, func(a, b Worker) int { return a.Container.Compare(b.Container) })
	return workers[:min(len(workers), maxRows)]
}
