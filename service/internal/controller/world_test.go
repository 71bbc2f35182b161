package controller_test

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"time"

	"github.com/yarnkit/yarnkit/service/internal/controller"
	"github.com/yarnkit/yarnkit/service/internal/plan"
	"github.com/yarnkit/yarnkit/yarn"
)

const tick = 250 * time.Millisecond

// What a simulated instance does is the first word of its command.
const (
	serves      = "serves"
	crashes     = "crashes"
	crashesLate = "crashes-late" // two seconds after it is ready
	hangs       = "hangs"        // and is never ready
	succeeds    = "succeeds"
)

var app = yarn.ApplicationID{Cluster: 1, Seq: 1}

// A world is a cluster, a file system and supervisors around one controller at a time. It keeps its own
// account of what runs, against which the controller's actions are checked.
type world struct {
	rand *rand.Rand
	now  time.Time
	// fail reports a broken promise.
	fail func(format string, args ...any)

	hosts      []string
	badHost    string
	avoided    map[string]bool
	asks       []*ask
	containers []*container
	lastID     int64

	// c is nil while there is no ApplicationMaster.
	c         *controller.Controller
	restartAt time.Time
	news      bool
	wake      time.Time
	latest    controller.Snapshot

	// requests stay in the folder. applied counts those that c has seen.
	requests      []plan.Request
	applied       int
	record        record
	writing       *record
	storageBackAt time.Time
}

type record struct {
	controller.Snapshot
	applied, serial int
	doneAt          time.Time
}

type ask struct {
	ticket    controller.Ticket
	component string
	grantAt   time.Time
}

type container struct {
	yarn.Container
	component string
	// startAt is zero until it is launched.
	startAt    time.Time
	assignment *plan.Assignment
	readyAt    time.Time
	// end is set once the process has gone, and endAt says when it will, if that is known.
	end, coming *controller.End
	endAt       time.Time

	linked    bool
	connectAt time.Time
	told      controller.Report
	// faulted says that something other than the controller has happened to it.
	faulted, terminated, released bool
	unreadyUntil, cutUntil        time.Time
	// listedAt is when the record last had it among the endpoints.
	listedAt time.Time
}

func newWorld(seed uint64, fail func(string, ...any)) *world {
	w := &world{rand: rand.New(rand.NewPCG(seed, 17)), now: time.Unix(1e9, 0), fail: fail, avoided: map[string]bool{}}
	for i := range 4 {
		w.hosts = append(w.hosts, fmt.Sprint("host", i))
	}
	return w
}

func (w *world) within(d time.Duration) time.Time {
	return w.now.Add(time.Duration(w.rand.Int64N(int64(d))))
}

func (w *world) passed(t time.Time) bool { return !t.IsZero() && !w.now.Before(t) }

func (w *world) storageIsUp() bool { return !w.now.Before(w.storageBackAt) }

func (w *world) advance() {
	w.now = w.now.Add(tick)
	if w.c == nil && !w.now.Before(w.restartAt) && w.storageIsUp() {
		w.startMaster()
	}
	for _, c := range w.containers {
		w.runProcess(c)
	}
	if w.c != nil {
		w.deliver()
		if w.news || w.passed(w.wake) {
			w.step()
		}
		w.write()
	}
	w.containers = slices.DeleteFunc(w.containers, func(c *container) bool { return c.released })
	w.checkEndpoints()
}

func (w *world) killMaster() {
	w.c, w.writing, w.asks, w.restartAt = nil, nil, nil, w.within(8*time.Second)
	clear(w.avoided)
	for _, c := range w.containers {
		// YARN keeps only the containers that run.
		c.linked, c.released = false, c.released || c.startAt.IsZero()
	}
}

func (w *world) startMaster() {
	var stored controller.Snapshot
	data, err := json.Marshal(w.record.Snapshot)
	if err == nil {
		err = json.Unmarshal(data, &stored)
	}
	if err != nil {
		w.fail("the record cannot be stored: %v", err)
	}
	w.c, w.applied, w.news, w.record.serial = controller.New(w.now, app, stored), w.record.applied, true, 0
	w.applyRequests()
	w.latest = w.c.Snapshot()
	for _, c := range w.containers {
		c.connectAt = w.within(3 * time.Second)
		if c.end == nil || w.now.Before(c.cutUntil) {
			w.c.Survived(w.now, c.Container)
		}
	}
}

func (w *world) applyRequests() {
	for ; w.applied < len(w.requests); w.applied++ {
		_, _ = w.c.Apply(w.now, w.requests[w.applied]) // A request may name what a rollback has removed.
		w.news = true
	}
}

func (c *container) behaviour() string {
	behaviour, _, _ := strings.Cut(c.assignment.Process.Command, " ")
	return behaviour
}

func (w *world) assign(c *container, a *plan.Assignment) {
	c.assignment, c.readyAt = a, w.within(2*time.Second)
	crash := &controller.End{Reason: "exited with 1", Stderr: "no such table\n"}
	switch behaviour := c.behaviour(); {
	case behaviour == crashes || c.Node.Host == w.badHost:
		c.faulted, c.coming, c.endAt, c.readyAt = true, crash, w.within(time.Second), time.Time{}
	case behaviour == crashesLate:
		c.faulted, c.coming, c.endAt = true, crash, c.readyAt.Add(2*time.Second)
	case behaviour == hangs:
		c.faulted, c.readyAt = true, time.Time{}
	case behaviour == succeeds:
		c.faulted, c.coming, c.endAt = true, &controller.End{Succeeded: true, Reason: "exited with 0"}, w.within(5*time.Second)
	}
}

func (w *world) runProcess(c *container) {
	if c.end == nil && w.passed(c.endAt) {
		c.end = c.coming
	}
}

func (w *world) isReady(c *container) bool {
	return c.end == nil && !c.terminated && w.passed(c.readyAt) && !w.now.Before(c.unreadyUntil)
}

// deliver tells the controller what has happened.
func (w *world) deliver() {
	if w.storageIsUp() {
		w.applyRequests()
	} else {
		w.c.StorageAway(w.now)
	}
	w.asks = slices.DeleteFunc(w.asks, func(a *ask) bool {
		if !w.passed(a.grantAt) {
			return false
		}
		hosts := slices.DeleteFunc(slices.Clone(w.hosts), func(host string) bool { return w.avoided[host] })
		w.lastID++
		// The scheduler likes the first host, as real ones like an empty one.
		host := hosts[w.rand.IntN(len(hosts))*w.rand.IntN(2)]
		c := &container{component: a.component, Container: yarn.Container{
			ID: yarn.ContainerID{Attempt: yarn.AttemptID{App: app, Seq: 1}, Seq: w.lastID}, Node: yarn.NodeID{Host: host, Port: 1},
		}}
		w.containers, w.news = append(w.containers, c), true
		w.c.Granted(w.now, a.ticket, c.Container)
		return true
	})
	for _, c := range w.containers {
		w.supervise(c)
	}
}

func (w *world) supervise(c *container) {
	switch {
	case c.released || !w.passed(c.startAt):
		return
	case w.now.Before(c.cutUntil):
		if c.linked {
			c.linked, w.news = false, true
			w.c.Detached(w.now, c.ID)
		}
		return
	case c.end != nil && !c.linked:
		status := yarn.ContainerStatus{ID: c.ID, State: yarn.ContainerComplete, Cause: yarn.ExitFailed, ExitCode: 1}
		if c.end.Succeeded {
			status.Cause, status.ExitCode = yarn.ExitSucceeded, 0
		} else if c.end.Blameless {
			status.Cause = yarn.ExitPreempted
		}
		c.released, w.news = true, true
		w.c.Completed(w.now, status)
		return
	case !c.linked && (w.now.Before(c.connectAt) || c.assignment != nil && !c.connectAt.IsZero() && !w.storageIsUp()):
		return
	}
	report := controller.Report{Ready: w.isReady(c), End: c.end, Ports: map[string]int{"http": int(c.ID.Seq)}}
	if c.assignment != nil {
		report.Identity = &c.assignment.Identity
	}
	if c.linked && report.Ready == c.told.Ready && report.End == c.told.End && report.Identity == c.told.Identity {
		return
	}
	answer := w.c.Reported(w.now, c.ID, report)
	c.told, c.linked, c.connectAt, w.news = report, !answer.Later, time.Time{}, true
	if answer.Assignment != nil {
		w.assign(c, answer.Assignment)
	}
	if answer.Dismiss {
		w.terminate(c, 0)
		c.released = true
	}
}

func (w *world) find(id yarn.ContainerID) *container {
	if i := slices.IndexFunc(w.containers, func(c *container) bool { return c.ID == id }); i >= 0 {
		return w.containers[i]
	}
	return &container{released: true, faulted: true}
}

func (w *world) step() {
	before := w.latest
	actions := w.c.Step(w.now, len(w.hosts))
	w.latest, w.news, w.wake = w.c.Snapshot(), false, actions.Wake
	for _, host := range actions.Readmit {
		delete(w.avoided, host)
	}
	for _, host := range actions.Avoid {
		w.avoided[host] = true
	}
	if len(w.avoided) > len(w.hosts)/2 {
		w.fail("most hosts are avoided: %v", w.avoided)
	}
	for _, launch := range actions.Launch {
		w.find(launch.Granted.ID).startAt = w.within(2 * time.Second)
	}
	for _, stop := range actions.Stop {
		if c := w.find(stop.Container); c.linked {
			w.terminate(c, stop.Grace)
		}
	}
	for _, id := range actions.Release {
		c := w.find(id)
		w.terminate(c, 0)
		c.released = true
	}
	w.asks = slices.DeleteFunc(w.asks, func(a *ask) bool { return slices.Contains(actions.Cancel, a.ticket) })
	for _, a := range actions.Ask {
		component := a.Container.Tags[0]
		w.asks = append(w.asks, &ask{a.Ticket, component, w.within(2 * time.Second)})
		w.checkSurge(component)
	}
	w.checkWithdrawals(before, w.latest)
}

func (w *world) terminate(c *container, grace time.Duration) {
	if c.terminated || c.end != nil || c.assignment == nil {
		return
	}
	w.checkTermination(c)
	c.terminated = true
	if endAt := w.within(grace + 1); c.endAt.IsZero() || endAt.Before(c.endAt) {
		c.coming, c.endAt = &controller.End{Reason: "was told to stop"}, endAt
	}
}

// write stores the controller's state, some time later.
func (w *world) write() {
	if w.writing != nil && w.passed(w.writing.doneAt) && w.storageIsUp() {
		w.record, w.writing, w.news = *w.writing, nil, true
		w.c.Published(w.now, w.record.serial)
	}
	if w.writing == nil && (w.c.Serial() != w.record.serial || w.applied != w.record.applied) {
		w.writing = &record{w.c.Snapshot(), w.applied, w.c.Serial(), w.within(time.Second)}
	}
}
