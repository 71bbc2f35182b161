package batch

import (
	"fmt"
	"io"
	"os"
	"sync"
	"time"

	"golang.org/x/term"

	"github.com/yarnkit/yarnkit/appsubmit"
	"github.com/yarnkit/yarnkit/internal/text"
	"github.com/yarnkit/yarnkit/yarn"
)

// A display writes messages to standard error. On a terminal it keeps a line of progress below them.
type display struct {
	out                io.Writer
	terminal, embedded bool
	start              time.Time
	last               appsubmit.Status

	mu       sync.Mutex
	progress string
}

func newDisplay(out io.Writer, embedded bool) *display {
	file, ok := out.(*os.File)
	return &display{out: out, terminal: ok && term.IsTerminal(int(file.Fd())), embedded: embedded, start: time.Now()}
}

// Write takes whole lines, as from a logger.
func (d *display) Write(lines []byte) (int, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	progress := d.progress
	d.draw("")
	defer d.draw(progress)
	return d.out.Write(lines)
}

func (d *display) say(format string, args ...any) {
	fmt.Fprintln(d, text.Line(fmt.Sprintf(format, args...)))
}

func (d *display) show(progress string) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.draw(progress)
}

func (d *display) clear() { d.show("") }

func (d *display) draw(progress string) {
	if d.terminal && progress != d.progress {
		// With wrapping off, a narrow terminal still has just one line to erase.
		fmt.Fprint(d.out, "\r\x1b[K\x1b[?7l", progress, "\x1b[?7h")
		d.progress = progress
	}
}

func (d *display) onUpload(u appsubmit.Upload) {
	d.show(fmt.Sprintf("uploading: %d of %d MB", u.Sent>>20, u.Total>>20))
}

func (d *display) onSubmitted(app *appsubmit.App) {
	switch {
	case app.Existing():
		d.say("waiting for %v, which has the same key", app.ID())
	case !d.embedded:
		d.say("submitted %v", app.ID())
	}
}

func (d *display) onStatus(s appsubmit.Status) {
	now := s.Report
	if now.Attempt.Seq > 1 && now.Attempt != d.last.Report.Attempt {
		d.say("the ApplicationMaster was lost; attempt %d carries on", now.Attempt.Seq)
	}
	if s.Waiting != "" && s.Waiting != d.last.Waiting {
		d.say("waiting: %s", s.Waiting)
	}
	if d.last = s; now.State == yarn.AppRunning {
		workers := max(now.Usage.Containers-1, 0)
		d.show(fmt.Sprintf("%d%% done after %v, workers: %d", int(100*now.Progress), time.Since(d.start).Round(time.Second), workers))
	} else if !now.State.Ended() {
		d.show("starting the ApplicationMaster")
	}
}
