package embedded

import (
	"fmt"
	"slices"
	"time"

	"github.com/yarnkit/yarnkit/protocol"
	"github.com/yarnkit/yarnkit/yarn"
	"github.com/yarnkit/yarnkit/yarntest/internal/embedded/scheduler"
)

// An application is a submission and what has become of it.
type application struct {
	id          yarn.ApplicationID
	user        string
	spec        *protocol.ApplicationSubmissionContext
	queue       *Queue // nil if the submission named none that exists
	masterAsks  []scheduler.Ask
	maxAttempts int
	standIn     bool // a test plays the ApplicationMaster, which has no container

	state                         protocol.YarnApplicationState
	final                         protocol.FinalApplicationStatus
	diagnostics                   string
	submitted, launched, finished time.Time
	lifetime                      *timer
	attempts                      []*attempt
	containers                    map[yarn.ContainerID]*allocation // those that are live
	news
}

// news is what the ResourceManager has yet to tell an application, or to hear
// the end of. It does not survive a restart.
type news struct {
	completed []*protocol.ContainerStatus // not yet sent
	sent      []*protocol.ContainerStatus // sent, and acknowledged by the next allocate
	survivors []*allocation               // of earlier attempts, found on nodes that rejoined
	nodes     []*node                     // whose state has changed
	released  map[yarn.ContainerID]bool   // given back while their nodes may be yet to rejoin
}

func (app *application) current() *attempt {
	if len(app.attempts) == 0 {
		return nil
	}
	return app.attempts[len(app.attempts)-1]
}

func (app *application) ended() bool { return !app.finished.IsZero() }

func (app *application) keepsContainers() bool {
	return app.spec.GetKeepContainersAcrossApplicationAttempts()
}

// held lists the live containers, oldest first.
func (app *application) held() []*allocation {
	held := make([]*allocation, 0, len(app.containers))
	for _, a := range app.containers {
		held = append(held, a)
	}
	slices.SortFunc(held, func(a, b *allocation) int { return a.id.Compare(b.id) })
	return held
}

// admit enters an application. One whose queue is unknown is accepted, and fails.
func (c *Cluster) admit(app *application) {
	app.submitted, app.state = time.Now(), protocol.YarnApplicationState_ACCEPTED
	app.containers = map[yarn.ContainerID]*allocation{}
	c.apps[app.id] = app
	if app.queue == nil {
		format := "Application %s submitted by user %s to unknown queue: %s"
		if app.spec.GetQueue() == "root" {
			format = "Application %s submitted by user : %s to non-leaf queue : %s"
		}
		c.fail(app, fmt.Sprintf(format, app.id, app.user, app.spec.GetQueue()))
		return
	}
	c.live = append(c.live, app)
	c.startAttempt(app)
	if limit := app.timeLimit(); limit > 0 {
		app.lifetime = c.after(limit, func() {
			c.kill(app, "Application is killed by ResourceManager as it has exceeded the lifetime period.")
		})
	}
}

func (app *application) timeLimit() time.Duration {
	for _, timeout := range app.spec.GetApplicationTimeouts() {
		const century = 100 * 365 * 24 * 3600
		return time.Duration(min(max(timeout.GetTimeout(), 0), century)) * time.Second
	}
	return 0
}

// conclude records how an application ended. Its containers may still run.
func (c *Cluster) conclude(app *application, state protocol.YarnApplicationState, final protocol.FinalApplicationStatus, diagnostics string) {
	c.cancel(app.lifetime)
	app.state, app.final, app.diagnostics, app.finished = state, final, diagnostics, time.Now()
}

func (c *Cluster) fail(app *application, diagnostics string) {
	c.conclude(app, protocol.YarnApplicationState_FAILED, protocol.FinalApplicationStatus_APP_FAILED, diagnostics)
	c.retire(app)
}

func (c *Cluster) kill(app *application, diagnostics string) {
	c.conclude(app, protocol.YarnApplicationState_KILLED, protocol.FinalApplicationStatus_APP_KILLED, diagnostics)
	c.endAttempt(app.current(), protocol.YarnApplicationAttemptState_APP_ATTEMPT_KILLED, diagnostics)
	c.retire(app)
}

// retire takes back all that an ended application holds.
func (c *Cluster) retire(app *application) {
	c.reclaim(app)
	c.live = slices.DeleteFunc(c.live, func(other *application) bool { return other == app })
}

// reclaim ends an application's containers, and drops the news of them.
func (c *Cluster) reclaim(app *application) {
	for _, a := range app.held() {
		if l := c.launches[a.id]; l != nil && app.ended() {
			l.kill(exitApplicationEnded, "Container killed on application-finish event.")
		}
		c.abort(a, exitAborted, ofEndedApplication)
	}
	c.acknowledge(app.sent)
	c.acknowledge(app.completed)
	app.news = news{}
}
