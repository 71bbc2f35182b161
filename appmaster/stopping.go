package appmaster

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/yarnkit/yarnkit/amrmclient"
	"github.com/yarnkit/yarnkit/internal/pace"
	"github.com/yarnkit/yarnkit/internal/workerlink"
	"github.com/yarnkit/yarnkit/yarn"
)

// A NodeManager kills a process a quarter of a second after SIGTERM. So a pool or gang with a
// StopGrace warns its containers itself, and has them killed only when that time has passed.

// withStopGrace tells package worker in the container how much time it has.
func withStopGrace(l yarn.Launch, grace time.Duration) yarn.Launch {
	if grace == 0 {
		return l
	}
	return withEnv(l, map[string]string{workerlink.EnvStopGrace: grace.String()})
}

// onPreemption stops the named containers that want a warning, before the scheduler kills them.
func (m *Master) onPreemption(_ context.Context, warning amrmclient.Preemption) {
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, id := range slices.Concat(warning.Containers, warning.Strict) {
		switch t := m.tenants[id].(type) {
		case *poolWorker:
			t.yield()
		case *member:
			t.yield()
		}
	}
}

// yield is like dismiss, but keeps the worker's tasks until it has ended. Their next tries then
// find what this one has saved.
func (w *poolWorker) yield() {
	if w.pool.options.StopGrace == 0 || w.phase != workerConnected {
		return
	}
	w.pool.m.noteFailure(FailedError{What: "a worker", Container: w.container, Err: errPreempting})
	w.link.close(errDismissed)
	w.enter(workerDismissed)
	w.pool.balance()
}

var errPreempting = errors.New("the scheduler is about to preempt it")

// yield ends the generation, which spends no try.
func (m *member) yield() {
	gen := m.generation
	if gen.gang.options.StopGrace == 0 || gen.number == 0 || gen.first != nil || gen.stopping || m.concluded {
		return
	}
	gen.unlucky, m.failure = true, &FailedError{Container: m.container, Err: errPreempting}
	m.fail()
}

// awaitWorkers waits until the workers of a closed pool have ended, so that the end of the
// application does not cut their time short. Each is released when its time has passed.
func (p *pool) awaitWorkers() {
	if p.options.StopGrace == 0 {
		return
	}
	ctx, cancel := context.WithTimeout(p.m.life, p.options.StopGrace+exitTimeout)
	defer cancel()
	_ = pace.Poll(ctx, func() (done, changed bool, err error) {
		p.m.locked(func() { done = p.held == 0 || p.m.leaving() })
		return done, false, nil
	})
}

// warn sends SIGTERM to the members, and gives them StopGrace to exit.
func (g *gang) warn(gen *generation) {
	if g.options.StopGrace == 0 {
		return
	}
	ctx, cancel := context.WithTimeout(g.m.life, g.options.StopGrace)
	defer cancel()
	var warned []*member
	var signalling sync.WaitGroup
	g.m.locked(func() {
		gen.stopping = true
		for _, m := range gen.members {
			m.link.close(errDismissed)
			if gen.number == 0 || m.status != nil || gen.nodes[m.container.Node].cutOff() {
				continue
			}
			// One that has reported its end is leaving, and its exit status may yet say why.
			if warned = append(warned, m); !m.concluded {
				signalling.Go(func() { _ = g.m.nm.Signal(ctx, m.container, yarn.SignalTerminate) })
			}
		}
	})
	_ = g.await(ctx, func() bool {
		return !slices.ContainsFunc(warned, func(m *member) bool { return m.status == nil })
	})
	cancel()
	signalling.Wait()
}
