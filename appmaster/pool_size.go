package appmaster

import (
	"fmt"
	"slices"
	"time"

	"github.com/yarnkit/yarnkit/amrmclient"
	"github.com/yarnkit/yarnkit/yarn"
)

// starvationTime is how long a pool goes without any container before excluded hosts are readmitted.
const starvationTime = 30 * time.Second

// balance brings the workers and the work into line. It follows every change to either.
func (p *pool) balance() {
	if p.phase != poolRunning || p.life.Err() != nil {
		return
	}
	p.dispatch()
	wanted := min(len(p.unfinished)-p.usable, p.options.MaxWorkers-p.held)
	if wanted > 0 {
		wanted -= p.m.expected(p.options.Name)
	}
	p.ask(max(wanted, 0))
}

// ask makes n the number of containers that are asked for. Each has a request of its own, so
// that any number can be withdrawn.
func (p *pool) ask(n int) {
	const most = 1000 // More are asked for as these are granted.
	for len(p.requests) > n {
		last := len(p.requests) - 1
		p.requests[last].Cancel()
		p.requests = p.requests[:last]
	}
	for len(p.requests) < min(n, most) {
		request, err := p.m.rm.Request(amrmclient.RequestSpec{Resource: p.options.Resource, Partition: p.options.Partition, Value: p})
		if err != nil {
			p.rejected(err)
			return
		}
		p.requests = append(p.requests, request)
	}
}

func (p *pool) rejected(err error) { p.fail(fmt.Errorf("asking for a worker: %w", err)) }

func (p *pool) granted(a amrmclient.Allocation) {
	i := slices.Index(p.requests, a.Request)
	if i < 0 { // It was withdrawn while its callback was on the way.
		p.m.rm.Release(a.Container.ID)
		return
	}
	p.requests = slices.Delete(p.requests, i, i+1)
	if err := p.m.nm.StartAsync(a.Container, p.options.Launch); err != nil {
		p.m.rm.Release(a.Container.ID)
		p.fail(fmt.Errorf("starting a worker: %w", err))
		return
	}
	p.m.tenants[a.Container.ID] = p.newWorker(a.Container)
	p.balance()
}

func (p *pool) adopt(c yarn.Container) (tenant, error) {
	switch {
	case p.phase == poolNew:
		return nil, errTooEarly
	case p.phase == poolClosed || p.held >= p.options.MaxWorkers:
		return nil, nil
	default:
		return p.newWorker(c), nil
	}
}

func (p *pool) tick(now time.Time) {
	if p.phase != poolRunning {
		return
	}
	for len(p.idle) > 0 && p.usable > len(p.unfinished) && now.Sub(p.idle[0].since) >= p.options.IdleTimeout {
		p.idle[0].dismiss()
	}
	if p.usable > 0 || len(p.requests) == 0 {
		p.lastHeld = now
	} else if now.Sub(p.lastHeld) >= starvationTime {
		p.m.hosts.readmit(now)
	}
	p.balance()
}

// falseStart notes a worker that failed outside any task. The pool gives up when there have been
// more of them in a row than a bad host or two would explain.
func (p *pool) falseStart(f FailedError) {
	f.What = "a worker"
	p.m.noteFailure(f)
	p.m.hosts.failed(f.Container.Node, nil, time.Now())
	if len(p.unfinished) == 0 {
		return
	}
	if p.falseStarts++; p.connected == 0 && p.falseStarts >= maxStrikes+2*min(len(p.unfinished), p.options.MaxWorkers) {
		f.What, f.Tries = "starting a worker", p.falseStarts
		p.fail(&f)
	}
}
