package main

import (
	"context"
	"errors"
	"log/slog"
	"maps"
	"os"
	"slices"
	"strconv"

	"github.com/yarnkit/yarnkit/amrmclient"
	"github.com/yarnkit/yarnkit/examples/distributedshell/internal/job"
	"github.com/yarnkit/yarnkit/nmclient"
	"github.com/yarnkit/yarnkit/yarn"
	"github.com/yarnkit/yarnkit/yarnconf"
)

// master is the ApplicationMaster. It is the handler of both clients, and as Run
// makes one callback at a time, it needs no locks.
type master struct {
	job     job.Job
	log     *slog.Logger
	rm      *amrmclient.Client
	nm      *nmclient.Client
	journal *journal
	// abort ends Run, and then fails the application with the reason.
	abort context.CancelCauseFunc

	tasks       []*task
	inContainer map[yarn.ContainerID]*task
	unaccounted map[yarn.ContainerID]*task // the last attempt's containers whose fate is not known yet
	done        int
}

func runMaster(ctx context.Context) error {
	conf, err := yarnconf.Load()
	if err != nil {
		return err
	}
	container, err := yarnconf.LoadContainer()
	if err != nil {
		return err
	}
	j, err := job.Load()
	if err != nil {
		return err
	}
	// Every file delays a container's start, so containers get only the files that the command needs.
	j.Launch.Files = slices.DeleteFunc(slices.Clone(container.Files), func(f yarn.LocalFile) bool {
		return !slices.Contains(j.Files, f.Name)
	})

	m := &master{job: j, log: newLogger(os.Stderr, j.LogLevel), tasks: newTasks(j.Count), inContainer: map[yarn.ContainerID]*task{}}
	if j.Resumable {
		if m.journal, err = openJournal(conf, container.StagingDir); err != nil {
			return err
		}
		defer m.journal.fsys.Close()
	}
	m.rm, err = amrmclient.New(conf, m, amrmclient.Options{
		Container: container, Logger: m.log, OnSurvivors: m.onSurvivors, OnMissed: m.onMissed,
	})
	if err != nil {
		return err
	}
	defer m.rm.Close()
	if m.nm, err = nmclient.New(m.rm, m, nmclient.Options{}); err != nil {
		return err
	}
	defer m.nm.Close()
	return m.run(ctx)
}

func (m *master) run(ctx context.Context) error {
	// To return without unregistering is to let YARN try again with a new attempt.
	registration, err := m.rm.Register(ctx, amrmclient.RegisterOptions{})
	if err != nil {
		return err
	}
	if err := m.resume(ctx, registration.Survivors); err != nil {
		return err
	}

	runCtx, abort := context.WithCancelCause(ctx)
	m.abort = abort
	defer abort(nil)
	for _, t := range m.tasks {
		if !t.Done && m.inContainer[t.Container] == nil {
			m.request(t)
		}
	}
	m.rm.Post(m.reportProgress) // an earlier attempt may have left nothing to do
	if err := m.rm.Run(runCtx); err != nil {
		return errors.Join(err, m.rm.Unregister(ctx, amrmclient.Result{Status: yarn.FinalFailed, Diagnostics: err.Error()}))
	}
	return nil
}

// request asks for a container. The task comes back as the Value of the allocation.
func (m *master) request(t *task) {
	spec := amrmclient.RequestSpec{Resource: m.job.Size, Priority: m.job.Priority, Value: t}
	m.job.Placement.Refine(&spec, t.Number)
	var err error
	if t.request, err = m.rm.Request(spec); err != nil {
		m.abort(err)
	}
}

// OnContainersAllocated starts the command in each new container.
func (m *master) OnContainersAllocated(ctx context.Context, allocations []amrmclient.Allocation) {
	for _, a := range allocations {
		m.assign(a.Value.(*task), a.Container)
	}
	m.save(ctx) // before the starts, so that the next attempt knows every survivor
	for _, a := range allocations {
		launch := m.job.Launch
		launch.Env = map[string]string{}
		maps.Copy(launch.Env, m.job.Launch.Env)
		launch.Env[job.IndexVariable] = strconv.Itoa(a.Value.(*task).Number)
		if err := m.nm.StartAsync(a.Container, launch); err != nil {
			m.abort(err)
		}
	}
}

func (m *master) assign(t *task, c yarn.Container) {
	t.Container, t.Host = c.ID, c.Node.Host
	m.inContainer[c.ID] = t
}

// OnContainersCompleted notes each outcome, and replaces what the cluster lost.
func (m *master) OnContainersCompleted(ctx context.Context, completions []amrmclient.Completion) {
	for _, c := range completions {
		t := m.inContainer[c.Container.ID]
		if t == nil {
			continue // a survivor that nobody needed
		}
		delete(m.inContainer, c.Container.ID)
		m.log.Info("container ended", "number", t.Number, "container", c.Container.ID, "how", c.Status.Summary())
		if c.Status.Cause.Blame() == yarn.BlameCluster && t.Losses < maxLosses {
			t.Losses++
			m.request(t)
			continue
		}
		t.settle(c.Status)
		m.done++
	}
	m.save(ctx)
	m.reportProgress(ctx)
}

// reportProgress also unregisters once the work is done, which ends Run.
func (m *master) reportProgress(ctx context.Context) {
	m.rm.SetProgress(float64(m.done) / float64(len(m.tasks)))
	if m.done < len(m.tasks) {
		return
	}
	if err := m.rm.Unregister(ctx, verdict(m.tasks)); err != nil {
		m.abort(err)
	}
}

// OnContainerStarted promotes an opportunistic container, if the job asks for that.
func (m *master) OnContainerStarted(_ context.Context, s nmclient.Started) {
	m.log.Info("container started", "container", s.Container.ID, "node", s.Container.Node)
	if m.job.Placement.Promote && s.Container.ExecutionType == yarn.ExecutionOpportunistic {
		if err := m.rm.Promote(s.Container.ID); err != nil {
			m.log.Warn("container stays opportunistic", "container", s.Container.ID, "error", err)
		}
	}
}

// OnContainerError only logs: a container that fails to start gets a completion too.
func (m *master) OnContainerError(_ context.Context, err *nmclient.Error) {
	m.log.Warn("container failed to start", "error", err)
}

// OnContainerStopped is never called, as this application stops no container.
func (m *master) OnContainerStopped(context.Context, nmclient.Stopped) {}

// OnContainerStatus is never called, as this application asks for no status.
func (m *master) OnContainerStatus(context.Context, nmclient.Status) {}
