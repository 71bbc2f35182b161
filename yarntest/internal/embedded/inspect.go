package embedded

import (
	"fmt"
	"io/fs"
	"maps"
	"math"
	"slices"

	"github.com/yarnkit/yarnkit/auth"
	"github.com/yarnkit/yarnkit/protocol"
	"github.com/yarnkit/yarnkit/yarn"
	"github.com/yarnkit/yarnkit/yarntest/internal/embedded/scheduler"
)

// SubmitStandIn enters a managed application whose ApplicationMaster the caller
// plays. It has no container, and no limit on attempts.
func (c *Cluster) SubmitStandIn(user string, spec *protocol.ApplicationSubmissionContext) (yarn.ApplicationID, error) {
	c.lock()
	defer c.unlock()
	app := &application{id: c.newID(), user: user, spec: spec, queue: c.queue(spec.GetQueue()), maxAttempts: math.MaxInt, standIn: true}
	if app.queue == nil {
		return app.id, fmt.Errorf("there is no queue %q", spec.GetQueue())
	}
	if _, err := c.partition(app, &protocol.ResourceRequest{ResourceName: new(scheduler.Anywhere)}); err != nil {
		return app.id, err
	}
	c.admit(app)
	return app.id, nil
}

// CurrentAttempt returns the id and credentials of an application's live attempt.
func (c *Cluster) CurrentAttempt(id yarn.ApplicationID) (yarn.AttemptID, *auth.Credentials, error) {
	c.lock()
	defer c.unlock()
	app := c.apps[id]
	if app == nil || app.ended() {
		return yarn.AttemptID{}, nil, fmt.Errorf("application %s has no live attempt", id)
	}
	file, err := c.masterCredentials(app.current())
	credentials := auth.New(app.user)
	credentials.AddTokenFile(file)
	return app.current().id, credentials, err
}

// KeepsContainers reports whether an application's containers outlive its attempts.
func (c *Cluster) KeepsContainers(id yarn.ApplicationID) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.apps[id] != nil && c.apps[id].keepsContainers()
}

// An Ask is an entry of the scheduler's table.
type Ask struct {
	scheduler.Ask
	Resource yarn.Resource
}

// Demand returns what an application's current attempt asks for, and its blacklist.
func (c *Cluster) Demand(id yarn.ApplicationID) (asks []Ask, blacklist []string) {
	c.lock()
	defer c.unlock()
	app := c.apps[id]
	if app == nil || app.ended() {
		return nil, nil
	}
	for _, ask := range app.current().demand.Asks() {
		asks = append(asks, Ask{ask, c.types.value(ask.Size)})
	}
	return asks, app.current().demand.Blacklist()
}

// Held lists the containers that the ResourceManager counts against an
// application, but for its ApplicationMaster's.
func (c *Cluster) Held(id yarn.ApplicationID) []yarn.Container {
	c.lock()
	defer c.unlock()
	var held []yarn.Container
	if app := c.apps[id]; app != nil {
		for _, a := range app.held() {
			if c.masterOf(a.id) == nil {
				held = append(held, yarn.Container{ID: a.id, Node: a.node.id, WebAddress: a.node.web.address(), Resource: c.types.value(a.size)})
			}
		}
	}
	return held
}

// Running lists those of [Cluster.Held] that a node has launched, and that have not ended.
func (c *Cluster) Running(id yarn.ApplicationID) []yarn.Container {
	held := c.Held(id)
	c.mu.Lock()
	defer c.mu.Unlock()
	return slices.DeleteFunc(held, func(container yarn.Container) bool {
		l := c.launches[container.ID]
		return l == nil || l.ended || l.killed
	})
}

// Outcome returns an application's final status and diagnostics.
func (c *Cluster) Outcome(id yarn.ApplicationID) (yarn.FinalStatus, string) {
	c.lock()
	defer c.unlock()
	if app := c.apps[id]; app != nil {
		return yarn.FinalStatus(app.final), app.diagnostics
	}
	return yarn.FinalUndefined, ""
}

// A Trace is what a container has left on its node.
type Trace struct {
	ID     yarn.ContainerID
	Node   yarn.NodeID
	Master bool
	Ended  bool
	Exit   int32
	Why    string
	Logs   fs.FS
}

// Traces lists the containers that the nodes remember, oldest first.
func (c *Cluster) Traces() []Trace {
	c.mu.Lock()
	defer c.mu.Unlock()
	var traces []Trace
	for _, id := range slices.SortedFunc(maps.Keys(c.launches), yarn.ContainerID.Compare) {
		l := c.launches[id]
		traces = append(traces, Trace{id, l.node.id, c.masterOf(id) != nil, l.ended, l.result.Exit, l.result.Diagnostics, l.logs})
	}
	return traces
}
