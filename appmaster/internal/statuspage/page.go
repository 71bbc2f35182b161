// Package statuspage draws the page at an application's tracking URL. The page is one document
// with no script and no link to itself, so it works under whatever path a proxy gives it.
package statuspage

import (
	"bytes"
	"crypto/subtle"
	_ "embed"
	"encoding/json"
	"html/template"
	"net/http"
	"slices"
	"strings"
	"time"

	"golang.org/x/text/language"
	"golang.org/x/text/message"

	"github.com/yarnkit/yarnkit/internal/format/waiting"
	"github.com/yarnkit/yarnkit/internal/text"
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

// Handler serves the page at path, which may be a secret, and the report of what the attempt waits
// for beneath it.
func Handler(path string, snapshot func() Page, report func() waiting.Report) http.Handler {
	page := template.Must(template.New("page").Funcs(template.FuncMap{
		"number":   func(n int) string { return message.NewPrinter(language.English).Sprint(n) },
		"clock":    func(t time.Time) string { return t.UTC().Format("Jan 2 15:04:05 UTC") },
		"between":  func(from, to time.Time) time.Duration { return to.Sub(from).Round(time.Second) },
		"percent":  func(part, whole int) float64 { return float64(1000*int64(part)/int64(max(whole, 1))) / 10 },
		"plain":    text.Block,
		"headline": func(text string) string { first, _, _ := strings.Cut(text, "\n"); return first },
		"details":  func(text string) string { _, rest, _ := strings.Cut(text, "\n"); return strings.Trim(rest, "\n") },
		"rows":     rows,
	}).Parse(source))
	want := []byte(strings.TrimRight(path, "/"))

	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		asked, wantsReport := strings.CutSuffix(r.URL.Path, "/"+waiting.Path)
		if subtle.ConstantTimeCompare([]byte(strings.TrimRight(asked, "/")), want) != 1 {
			http.Error(w, "Open this page through the application's tracking URL.", http.StatusNotFound)
			return
		}
		if r.Method != http.MethodGet && r.Method != http.MethodHead {
			w.Header().Set("Allow", "GET, HEAD")
			http.Error(w, "This page is read-only.", http.StatusMethodNotAllowed)
			return
		}
		w.Header().Set("Cache-Control", "no-store")
		if wantsReport {
			w.Header().Set("Content-Type", "application/json")
			_ = json.NewEncoder(w).Encode(report())
			return
		}
		var body bytes.Buffer
		if err := page.Execute(&body, snapshot()); err != nil {
			http.Error(w, err.Error(), http.StatusInternalServerError)
			return
		}
		w.Header().Set("Content-Type", "text/html; charset=utf-8")
		w.Header().Set("Content-Security-Policy", "default-src 'none'; style-src 'unsafe-inline'; img-src data:")
		w.Header().Set("Referrer-Policy", "no-referrer")
		_, _ = body.WriteTo(w) // This fails only if the reader has left.
	})
}

// rows returns the workers to show, oldest first.
func rows(workers []Worker) []Worker {
	slices.SortFunc(workers, func(a, b Worker) int { return a.Container.Compare(b.Container) })
	return workers[:min(len(workers), maxRows)]
}
