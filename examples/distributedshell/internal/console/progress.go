package console

import (
	"fmt"
	"math"
	"time"

	"github.com/yarnkit/yarnkit/appsubmit"
	"github.com/yarnkit/yarnkit/yarn"
)

// Progress shows how an application is getting on.
type Progress struct {
	console *Console
	count   int
	start   time.Time
	last    appsubmit.Status
}

// NewProgress starts the clock for a job of count containers.
func (c *Console) NewProgress(count int) *Progress {
	return &Progress{console: c, count: count, start: time.Now()}
}

// OnUpload shows how much has been staged.
func (p *Progress) OnUpload(u appsubmit.Upload) {
	const mb = 1 << 20
	if p.console.terminal {
		p.console.setProgress(fmt.Sprintf("uploading: %.1f of %.1f MB", float64(u.Sent)/mb, float64(u.Total)/mb))
	} else {
		p.console.setProgress(fmt.Sprintf("uploading %.1f MB", float64(u.Total)/mb))
	}
}

// OnStatus shows what has changed since the last status.
func (p *Progress) OnStatus(s appsubmit.Status) {
	now, before := s.Report, p.last.Report
	if now.ID != before.ID {
		p.console.Printf("submitted %v", now.ID)
	}
	if before.TrackingURL == "" && now.TrackingURL != "" {
		p.console.Printf("tracking URL: %s", printable(now.TrackingURL))
	}
	if now.Attempt.Seq > 1 && now.Attempt != before.Attempt {
		p.console.Printf("the ApplicationMaster failed; this is attempt %d", now.Attempt.Seq)
	}
	if s.Waiting != "" && s.Waiting != p.last.Waiting {
		p.console.Printf("waiting: %s", s.Waiting)
	}
	switch {
	case now.State == yarn.AppRunning:
		done := int(math.Round(float64(now.Progress) * float64(p.count)))
		running := max(now.Usage.Containers-1, 0) // less the ApplicationMaster's own
		p.console.setProgress(fmt.Sprintf("%d of %d done, %d running", done, p.count, running))
	case !now.State.Ended():
		p.console.setProgress("starting the ApplicationMaster")
	case now.FinalStatus == yarn.FinalSucceeded:
		// A quick job can end before any report has shown its progress.
		p.console.setProgress(fmt.Sprintf("%d of %[1]d done, 0 running", p.count))
	default:
		// YARN reports full progress for every application that has ended, so the count is unknown.
		p.console.setProgress("ended, 0 running")
	}
	p.last = s
}

// Summarize reports success.
func (p *Progress) Summarize(id yarn.ApplicationID) {
	var caveat string
	if p.console.outputMissing {
		caveat = ", but some output is missing"
	}
	p.console.Printf("%v succeeded: %d of %[2]d done in %.1f s%s", id, p.count, time.Since(p.start).Seconds(), caveat)
}
