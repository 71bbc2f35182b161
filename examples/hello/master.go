package main

import (
	"context"
	"fmt"
	"log"

	"github.com/yarnkit/yarnkit/amrmclient"
	"github.com/yarnkit/yarnkit/nmclient"
	"github.com/yarnkit/yarnkit/yarn"
	"github.com/yarnkit/yarnkit/yarnconf"
)

const (
	workers   = 3
	maxLosses = 10 // how many lost containers are replaced
)

// master is the ApplicationMaster. Its callbacks run one at a time, so it needs no lock.
type master struct {
	rm     *amrmclient.Client
	nm     *nmclient.Client
	worker yarn.Launch
	done   int
	losses int
}

func runMaster(ctx context.Context, conf *yarnconf.Config, opts amrmclient.Options) (err error) {
	here := opts.Container
	m := &master{worker: yarn.Launch{Args: []string{here.Executable, "worker"}, Files: here.Files}}

	if m.rm, err = amrmclient.New(conf, m, opts); err != nil {
		return err
	}
	defer m.rm.Close()
	if m.nm, err = nmclient.New(m.rm, m, nmclient.Options{}); err != nil {
		return err
	}
	defer m.nm.Close()

	if _, err := m.rm.Register(ctx, amrmclient.RegisterOptions{}); err != nil {
		return err
	}
	m.request(ctx, workers)
	return m.rm.Run(ctx)
}

func (m *master) request(ctx context.Context, count int) {
	_, err := m.rm.Request(amrmclient.RequestSpec{Count: count, Resource: yarn.Resource{MemoryMB: 1024}})
	if err != nil {
		m.finish(ctx, yarn.FinalFailed, err.Error())
	}
}

func (m *master) OnContainersAllocated(ctx context.Context, allocations []amrmclient.Allocation) {
	for _, a := range allocations {
		if err := m.nm.StartAsync(a.Container, m.worker); err != nil {
			m.finish(ctx, yarn.FinalFailed, err.Error())
		}
	}
}

func (m *master) OnContainersCompleted(ctx context.Context, completions []amrmclient.Completion) {
	for _, c := range completions {
		switch {
		case c.Status.Succeeded():
			m.done++
		case c.Status.Cause.Blame() == yarn.BlameCluster && m.losses < maxLosses:
			m.losses++
			m.request(ctx, 1)
		default:
			m.finish(ctx, yarn.FinalFailed, fmt.Sprint(c.Container.ID, " ", c.Status.Summary()))
		}
	}
	m.rm.SetProgress(float64(m.done) / workers)
	if m.done == workers {
		m.finish(ctx, yarn.FinalSucceeded, "")
	}
}

func (m *master) OnContainerStarted(_ context.Context, s nmclient.Started) {
	log.Println("started", s.Container.ID)
}

func (m *master) OnContainerError(_ context.Context, err *nmclient.Error) { log.Println(err) }
func (m *master) OnContainerStopped(context.Context, nmclient.Stopped)    {}
func (m *master) OnContainerStatus(context.Context, nmclient.Status)      {}

// finish ends the application, and with it Run. The first verdict stands.
func (m *master) finish(ctx context.Context, status yarn.FinalStatus, why string) {
	if err := m.rm.Unregister(ctx, amrmclient.Result{Status: status, Diagnostics: why}); err != nil {
		log.Println(err)
	}
}
