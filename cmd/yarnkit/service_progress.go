package main

import (
	"context"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/yarnkit/yarnkit/internal/text"
	"github.com/yarnkit/yarnkit/service"
)

// quietTime is how long nothing may happen before a watcher says which instance holds the change up.
const quietTime = 5 * time.Second

// A watcher shows the progress of changes: one line on a terminal, and elsewhere a line for each event.
type watcher struct {
	screen *text.Screen
	start  time.Time

	mu   sync.Mutex
	last service.Status
	// told holds the events that are not to be shown again.
	told map[string]bool
	// quiet is nil unless it waits to name an instance that is not ready.
	quiet *time.Timer
}

func newWatcher(screen *text.Screen) *watcher {
	return &watcher{screen: screen, start: time.Now(), told: map[string]bool{}}
}

func (w *watcher) show(status service.Status) {
	w.mu.Lock()
	defer w.mu.Unlock()
	first := w.last.State == ""
	var news []string
	if status.State == service.StateAccepted && w.last.State != status.State {
		news = append(news, fmt.Sprintf("submitted %v", status.ID))
	}
	for _, event := range status.Events {
		// Only the first status is cut off by time, since the cluster's clock may differ from this one.
		key := fmt.Sprint(event.Time.UnixNano(), event.Text)
		if !w.told[key] && (!first || event.Time.After(w.start)) {
			news = append(news, event.Text)
		}
		w.told[key] = true
	}
	if status.Waiting != w.last.Waiting && status.Waiting != "" {
		news = append(news, "waiting: "+status.Waiting)
	}
	w.last = status
	w.tell(news...)

	w.stopTimer()
	if holdUp := firstUnready(status); holdUp != "" {
		w.quiet = time.AfterFunc(quietTime, func() {
			w.mu.Lock()
			defer w.mu.Unlock()
			if w.quiet != nil && !w.told[holdUp] {
				w.told[holdUp] = true
				w.tell(holdUp)
			}
		})
	}
}

func (w *watcher) stopTimer() {
	if w.quiet != nil {
		w.quiet.Stop()
		w.quiet = nil
	}
}

// close erases the line of progress, and keeps it from coming back.
func (w *watcher) close() {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.stopTimer()
	w.screen.Clear()
}

func firstUnready(status service.Status) string {
	for _, c := range status.Components {
		for _, in := range c.Instances {
			if in.State == service.StateUnready && in.Reason != "" {
				return in.Name + " is not ready: " + in.Reason
			}
		}
	}
	return ""
}

func (w *watcher) tell(news ...string) {
	switch {
	case !w.screen.Terminal:
		for _, line := range news {
			w.screen.Say("%s", line)
		}
	case len(news) > 0:
		w.screen.Show(text.Line(summary(w.last) + "; " + news[len(news)-1]))
	default:
		w.screen.Show(summary(w.last))
	}
}

// explain says what becomes of a change whose wait was cut short, and gives a failed service its exit code.
func (w *watcher) explain(ctx context.Context, err error) error {
	switch {
	case ctx.Err() != nil && w.last.State == "":
		w.screen.Say("The change may not have been stored. To find out: yarnkit service list")
	case ctx.Err() != nil:
		w.screen.Say("The change goes on. To see how it goes: yarnkit service status %s", w.last.Name)
	case w.last.State == service.StateFailed && exitCode(err) == exitError:
		return &codedError{exitAppFailed, err}
	}
	return err
}

// sentences is a log handler for people, which leaves out the time and the quoting.
type sentences struct {
	screen *text.Screen
	attrs  []slog.Attr
}

func (sentences) Enabled(_ context.Context, level slog.Level) bool { return level >= slog.LevelWarn }

func (s sentences) WithGroup(string) slog.Handler { return s }

func (s sentences) WithAttrs(attrs []slog.Attr) slog.Handler {
	return sentences{s.screen, slices.Concat(s.attrs, attrs)}
}

func (s sentences) Handle(_ context.Context, record slog.Record) error {
	var details []string
	for _, attr := range slices.AppendSeq(slices.Clip(s.attrs), record.Attrs) {
		details = append(details, fmt.Sprintf("%s: %v", attr.Key, attr.Value.Resolve()))
	}
	if len(details) > 0 {
		record.Message += " (" + strings.Join(details, ", ") + ")"
	}
	s.screen.Say("yarnkit: warning: %s", record.Message)
	return nil
}
