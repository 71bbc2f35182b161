// Package tracking serves the page at an application's tracking URL. A page is one document with no
// script and no link to itself, so it works under whatever path a proxy gives it.
package tracking

import (
	"bytes"
	"crypto/subtle"
	_ "embed"
	"encoding/json"
	"html/template"
	"net/http"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/yarnkit/yarnkit/internal/format/waiting"
	"github.com/yarnkit/yarnkit/internal/text"
)

//go:embed head.html
var head string

// Template parses a page. Beside its own functions it can use the common ones, and the template
// "head", which takes a title and gives the styles.
func Template(source string, own template.FuncMap) *template.Template {
	page := template.New("page").Funcs(own).Funcs(template.FuncMap{
		"number":   func(n int) string { return humanize.Comma(int64(n)) },
		"clock":    func(t time.Time) string { return t.UTC().Format("Jan 2 15:04:05 UTC") },
		"between":  func(from, to time.Time) time.Duration { return to.Sub(from).Round(time.Second) },
		"percent":  func(part, whole int) float64 { return float64(1000*int64(part)/int64(max(whole, 1))) / 10 },
		"plain":    text.Block,
		"headline": func(text string) string { first, _, _ := strings.Cut(text, "\n"); return first },
		"details":  func(text string) string { _, rest, _ := strings.Cut(text, "\n"); return strings.Trim(rest, "\n") },
	})
	template.Must(page.New("head").Parse(head))
	return template.Must(page.Parse(source))
}

// Handler serves the page at path, which may be a secret, and the report of what the attempt waits
// for beneath it.
func Handler[Data any](path string, page *template.Template, snapshot func() Data, report func() waiting.Report) http.Handler {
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
