package batch

import (
	"fmt"
	"io"
	"os"
	"time"

	"golang.org/x/term"

	"github.com/yarnkit/yarnkit/appsubmit"
	"github.com/yarnkit/yarnkit/internal/text"
	"github.com/yarnkit/yarnkit/yarn"
)

// A display shows a run's progress on standard error.
type display struct {
	*text.Screen
	embedded bool
	start    time.Time
	last     appsubmit.Status
}

func newDisplay(out io.Writer, embedded bool) *display {
	file, ok := out.(*os.File)
	return &display{Screen: &text.Screen{Out: out, Terminal: ok && term.IsTerminal(int(file.Fd()))}, embedded: embedded, start: time.Now()}
}

func (d *display) onUpload(u appsubmit.Upload) {
	d.Show(fmt.Sprintf("uploading: %d of %d MB", u.Sent>>20, u.Total>>20))
}

func (d *display) onSubmitted(app *appsubmit.App) {
	switch {
	case app.Existing():
		d.Say("waiting for %v, which has the same key", app.ID())
	case !d.embedded:
		d.Say("submitted %v", app.ID())
	}
}

func (d *display) onStatus(s appsubmit.Status) {
	now := s.Report
	if now.Attempt.Seq > 1 && now.Attempt != d.last.Report.Attempt {
		d.Say("the ApplicationMaster was lost; attempt %d carries on", now.Attempt.Seq)
	}
	if s.Waiting != "" && s.Waiting != d.last.Waiting {
		d.Say("waiting: %s", s.Waiting)
	}
	if d.last = s; now.State == yarn.AppRunning {
		workers := max(now.Usage.Containers-1, 0)
		d.Show(fmt.Sprintf("%d%% done after %v, workers: %d", int(100*now.Progress), time.Since(d.start).Round(time.Second), workers))
	} else if !now.State.Ended() {
		d.Show("starting the ApplicationMaster")
	}
}
