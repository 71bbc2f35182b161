package embedded

import (
	"fmt"
	"strconv"
	"time"

	"github.com/yarnkit/yarnkit/protocol"
	"github.com/yarnkit/yarnkit/yarn"
	"github.com/yarnkit/yarnkit/yarntest/internal/embedded/scheduler"
)

// masterExpiry is how long an ApplicationMaster may stay silent.
const masterExpiry = 15 * time.Minute

// An attempt is one run of an ApplicationMaster.
type attempt struct {
	id                yarn.AttemptID
	app               *application
	state             protocol.YarnApplicationAttemptState
	diagnostics       string
	started, finished time.Time
	blamed            bool // it failed in a way that uses up an attempt
	expiry            *timer

	master     yarn.ContainerID // zero until it has a container
	masterNode *node

	host, trackingURL string
	port              int32
	progress          float32
	session
}

// A session is the part of an attempt that a restart wipes.
type session struct {
	last      *protocol.AllocateResponse // nil until the ApplicationMaster registers
	demand    scheduler.Demand
	lastSeq   int64
	unfetched []*allocation
	tokenSent map[*node]bool
	doomed    []*allocation // to be named in the next preemption notice
}

func (at *attempt) over() bool { return !at.finished.IsZero() }

func (at *attempt) awaitsMaster() bool {
	return at.state == protocol.YarnApplicationAttemptState_APP_ATTEMPT_SCHEDULED
}

func (c *Cluster) attempt(id yarn.AttemptID) *attempt {
	if app := c.apps[id.App]; app != nil && id.Seq >= 1 && int(id.Seq) <= len(app.attempts) {
		return app.attempts[id.Seq-1]
	}
	return nil
}

func (c *Cluster) startAttempt(app *application) {
	at := &attempt{id: yarn.AttemptID{App: app.id, Seq: int32(len(app.attempts) + 1)}, app: app, started: time.Now(), host: "N/A", port: -1}
	app.attempts = append(app.attempts, at)
	app.state, app.diagnostics = protocol.YarnApplicationState_ACCEPTED, ""
	if app.standIn {
		at.lastSeq = 1 // the first number is an ApplicationMaster's own
	}
	if app.standIn || app.spec.GetUnmanagedAm() {
		c.launched(at)
		return
	}
	at.state = protocol.YarnApplicationAttemptState_APP_ATTEMPT_SCHEDULED
	for _, ask := range app.masterAsks {
		at.demand.Set(ask)
	}
	c.stale = true
}

func (c *Cluster) launched(at *attempt) {
	at.state = protocol.YarnApplicationAttemptState_APP_ATTEMPT_LAUNCHED
	if at.app.launched.IsZero() {
		at.app.launched = time.Now()
	}
	c.heardFrom(at)
}

// launchMaster starts an attempt's container, with its token among the credentials.
func (c *Cluster) launchMaster(at *attempt, a *allocation) {
	app := at.app
	at.master, at.masterNode, at.demand = a.id, a.node, scheduler.Demand{}
	c.launched(at)

	file, err := c.masterCredentials(at)
	if err == nil {
		err = checkLaunch(app.spec.GetAmContainerSpec())
	}
	if err == nil && a.node.down {
		err = fmt.Errorf("java.net.ConnectException: Call to %s failed: Connection refused", a.node.id)
	}
	if err != nil {
		c.failAttempt(at, true, fmt.Sprintf("Error launching %s. Got exception: %v", at.id, err))
		return
	}
	c.run(a.node, c.identity(a), app.spec.GetAmContainerSpec(), file.Marshal(), map[string]string{
		"APP_SUBMIT_TIME_ENV":        strconv.FormatInt(app.submitted.UnixMilli(), 10),
		"APPLICATION_WEB_PROXY_BASE": "/proxy/" + app.id.String(),
	})
}

// heardFrom puts off an attempt's expiry.
func (c *Cluster) heardFrom(at *attempt) {
	c.cancel(at.expiry)
	if c.up {
		at.expiry = c.after(masterExpiry, func() {
			c.failAttempt(at, true, fmt.Sprintf("ApplicationMaster for attempt %s timed out", at.id))
		})
	}
}

// masterEnded handles the end of an attempt's own container. Whatever the exit
// status, that is a failure unless the attempt has finished.
func (c *Cluster) masterEnded(at *attempt, exit int32, diagnostics string) {
	blamed := exit != exitAborted && exit != exitPreempted && exit != exitKilledByManager
	c.failAttempt(at, blamed, fmt.Sprintf("AM Container for %s exited with  exitCode: %d\nFailing this attempt.Diagnostics: %s", at.id, exit, diagnostics))
}

// failAttempt ends an attempt, and starts the next or fails the application.
func (c *Cluster) failAttempt(at *attempt, blamed bool, diagnostics string) {
	app := at.app
	if at.over() {
		return
	}
	if app.ended() {
		c.endAttempt(at, protocol.YarnApplicationAttemptState_APP_ATTEMPT_FINISHED, app.diagnostics)
		c.retire(app)
		return
	}
	at.blamed = blamed
	c.endAttempt(at, protocol.YarnApplicationAttemptState_APP_ATTEMPT_FAILED, diagnostics)
	switch failures := app.failures(); {
	case app.spec.GetUnmanagedAm():
		c.fail(app, fmt.Sprintf("Unmanaged application %s failed due to %s. Failing the application.", app.id, diagnostics))
	case failures >= app.maxAttempts:
		limits := ""
		if app.maxAttempts != c.config.MaxAttempts {
			limits = fmt.Sprintf(" (global limit =%d; local limit is =%d)", c.config.MaxAttempts, app.maxAttempts)
		}
		c.fail(app, fmt.Sprintf("Application %s failed %d times%s due to %s. Failing the application.", app.id, failures, limits, diagnostics))
	case app.keepsContainers():
		for _, a := range app.held() {
			if !a.running || a.id == at.master {
				c.abort(a, exitAborted, ofEndedApplication)
			}
		}
		app.completed, app.sent = append(app.sent, app.completed...), nil
		c.startAttempt(app)
	default:
		c.reclaim(app)
		c.startAttempt(app)
	}
}

func (c *Cluster) endAttempt(at *attempt, state protocol.YarnApplicationAttemptState, diagnostics string) {
	c.cancel(at.expiry)
	at.state, at.diagnostics, at.finished, at.session = state, diagnostics, time.Now(), session{}
}

// failures counts the attempts that are held against an application.
func (app *application) failures() int {
	window, count := app.spec.GetAttemptFailuresValidityInterval(), 0
	for _, at := range app.attempts {
		if at.blamed && (window <= 0 || time.Since(at.finished).Milliseconds() < window) {
			count++
		}
	}
	return count
}
