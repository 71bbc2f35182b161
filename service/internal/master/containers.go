package master

import (
	"context"
	"errors"
	"log/slog"
	"maps"
	"path"
	"slices"
	"time"

	"github.com/yarnkit/yarnkit/amrmclient"
	"github.com/yarnkit/yarnkit/internal/am"
	"github.com/yarnkit/yarnkit/internal/workerlink/pb"
	"github.com/yarnkit/yarnkit/service/internal/controller"
	"github.com/yarnkit/yarnkit/yarn"
)

// step carries out what the controller wants, and returns when it wants to step again.
func (m *master) step() (wake time.Time) {
	m.mu.Lock()
	defer m.mu.Unlock()
	now := time.Now()
	actions := m.controller.Step(now, m.rm.Cluster().Nodes)
	for _, event := range actions.Log {
		level := slog.LevelInfo
		if event.Warning {
			level = slog.LevelWarn
		}
		m.log.Log(m.life, level, event.Text)
	}
	// These fail only once the client is closed, which ends the attempt anyway.
	_, _ = m.rm.Unblacklist(actions.Readmit...), m.rm.Blacklist(actions.Avoid...)
	for _, ask := range actions.Ask {
		m.ask(now, ask)
	}
	for _, ticket := range actions.Cancel {
		if request := m.requests[ticket]; request != nil {
			request.Cancel()
			delete(m.requests, ticket)
		}
	}
	if len(actions.Launch) > 0 {
		m.background.Go(func() { m.launch(actions.Launch) })
	}
	for _, stop := range actions.Stop {
		m.links[stop.Container].send(&pb.InstanceOrder{StopGraceMs: new(stop.Grace.Milliseconds())})
	}
	for _, id := range actions.Release {
		m.links[id].close(nil)
		m.rm.Release(id)
	}
	return actions.Wake
}

func (m *master) ask(now time.Time, ask controller.Ask) {
	c := ask.Container
	request, err := m.rm.Request(amrmclient.RequestSpec{
		Resource: c.Resource, Partition: c.Partition, Tags: c.Tags, Constraint: c.Constraint(), Value: ask.Ticket,
	})
	if err != nil {
		m.controller.Refused(now, ask.Ticket, err.Error(), false)
		am.Signal(m.stepWanted)
		return
	}
	m.requests[ask.Ticket] = request
}

// launch runs apart from the steps, since it asks the file system about the files.
func (m *master) launch(launches []controller.Launch) {
	batch := fileBatch{}
	for _, l := range launches {
		own, err := m.files.describe(m.life, batch, l.Container.Files)
		blameless := isOutage(err)
		if err == nil {
			err = m.nm.StartAsync(l.Granted, m.supervisorWith(own, l.Container.Env))
		}
		if err != nil {
			m.tell(func(c *controller.Controller, now time.Time) {
				c.Failed(now, l.Granted.ID, controller.End{Reason: "could not be launched: " + err.Error(), Blameless: blameless})
			})
		}
	}
}

// supervisorWith returns the launch of a supervisor, with a component's files and variables.
func (m *master) supervisorWith(own []yarn.LocalFile, env map[string]string) yarn.Launch {
	l := m.Supervisor
	l.Files, l.Env = slices.Concat(l.Files, own), maps.Clone(l.Env)
	maps.Copy(l.Env, env)
	// The component's files come first, if one has the name of this program.
	program := path.Base(l.Args[0])
	isProgram := func(f yarn.LocalFile) bool { return f.Name == program }
	if i := slices.IndexFunc(m.Supervisor.Files, isProgram); i >= 0 && (program == "conf" || slices.ContainsFunc(own, isProgram)) {
		l.Files[i].Name = "yarnkit-supervisor"
		l.Args = slices.Concat([]string{"./" + l.Files[i].Name}, l.Args[1:])
	}
	return l
}

func (m *master) onAllocated(_ context.Context, allocations []amrmclient.Allocation) {
	m.tell(func(c *controller.Controller, now time.Time) {
		for _, a := range allocations {
			ticket, _ := a.Value.(controller.Ticket)
			delete(m.requests, ticket)
			c.Granted(now, ticket, a.Container)
		}
	})
}

func (m *master) onCompleted(_ context.Context, completions []amrmclient.Completion) {
	m.tell(func(c *controller.Controller, now time.Time) {
		for _, completion := range completions {
			c.Completed(now, completion.Status)
		}
	})
}

func (m *master) onRejected(_ context.Context, r amrmclient.Rejection) {
	ticket, _ := r.Value.(controller.Ticket)
	m.tell(func(c *controller.Controller, now time.Time) {
		c.Refused(now, ticket, r.Err.Error(), errors.Is(r.Err, amrmclient.ErrNotPlaced))
	})
}

func (m *master) onSurvivors(_ context.Context, containers []yarn.Container) {
	m.tell(func(c *controller.Controller, now time.Time) {
		for _, container := range containers {
			c.Survived(now, container)
		}
	})
}

func (m *master) onMissed(_ context.Context, statuses []yarn.ContainerStatus) {
	m.tell(func(c *controller.Controller, now time.Time) {
		for _, status := range statuses {
			c.Completed(now, status)
		}
	})
}
