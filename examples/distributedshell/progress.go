package main

import (
	"fmt"
	"math"
	"time"

	"github.com/yarnkit/yarnkit/appsubmit"
	"github.com/yarnkit/yarnkit/yarn"
)

// progress turns news of the application into lines for people.
type progress struct {
	console *console
	count   int
	start   time.Time
	last    appsubmit.Status
}

func newProgress(console *console, count int) *progress {
	return &progress{console: console, count: count, start: time.Now()}
}

func (p *progress) onUpload(u appsubmit.Upload) {
	const mb = 1 << 20
	if p.console.terminal {
		p.console.setProgress(fmt.Sprintf("uploading: %.1f of %.1f MB", float64(u.Sent)/mb, float64(u.Total)/mb))
	} else {
		p.console.setProgress(fmt.Sprintf("uploading %.1f MB", float64(u.Total)/mb))
	}
}

func (p *progress) onStatus(s appsubmit.Status) {
	now, before := s.Report, p.last.Report
	if now.ID != before.ID {
		p.console.printf("submitted %v", now.ID)
	}
	if before.TrackingURL == "" && now.TrackingURL != "" {
		p.console.printf("tracking URL: %s", printable(now.TrackingURL))
	}
	if now.Attempt.Seq > 1 && now.Attempt != before.Attempt {
		p.console.printf("the ApplicationMaster failed; this is attempt %d", now.Attempt.Seq)
	}
	if s.Waiting != "" && s.Waiting != p.last.Waiting {
		p.console.printf("waiting: %s", s.Waiting)
	}
	switch {
	case now.State == yarn.AppRunning:
		done := int(math.Round(float64(now.Progress) * float64(p.count)))
		running := max(now.Usage.Containers-1, 0) // less the ApplicationMaster's own
		p.console.setProgress(fmt.Sprintf("%d of %d done, %d running", done, p.count, running))
	case !now.State.Ended():
		p.console.setProgress("starting the ApplicationMaster")
	}
	p.last = s
}

func (p *progress) summarize(id yarn.ApplicationID) {
	p.console.printf("%v succeeded: %d of %[2]d done in %.1f s", id, p.count, time.Since(p.start).Seconds())
}
