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

// A request asks for one container, by preference on a host.
type request struct {
	*amrmclient.Request
	host string
	// strictUntil is set if only that host will do, until then.
	strictUntil time.Time
}

// balance hands out tasks, and asks for as many containers as are missing. It is called after
// every change to the tasks or the workers.
func (p *pool) balance() {
	if p.phase != poolRunning || p.life.Err() != nil {
		return
	}
	if len(p.idle) > 0 || len(p.intake.line) > 0 {
		now := time.Now()
		p.admitReports(now)
		p.dispatch(now)
	}
	wanted := len(p.unfinished) - p.usable
	if p.storageChecks > 0 || p.surveying() {
		wanted = 0
	} else if len(p.retries) > 0 && p.search.running(time.Now()) {
		wanted = max(wanted, 1)
	}
	if wanted = min(wanted, p.options.MaxWorkers-p.held); wanted > 0 {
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
		if !p.send(request{host: p.hostForRequest()}) {
			return
		}
	}
}

// send makes a request, and reports whether that worked.
func (p *pool) send(r request) bool {
	spec := amrmclient.RequestSpec{Resource: p.options.Resource, Partition: p.options.Partition, Value: p}
	if r.host != "" {
		spec.Hosts, spec.StrictLocality = []string{r.host}, !r.strictUntil.IsZero()
	}
	var err error
	if r.Request, err = p.m.rm.Request(spec); err != nil {
		p.rejected(err)
		return false
	}
	p.requests = append(p.requests, r)
	return true
}

func (p *pool) rejected(err error) { p.fail(fmt.Errorf("asking for a worker: %w", err)) }

func (p *pool) granted(a amrmclient.Allocation) {
	i := slices.IndexFunc(p.requests, func(r request) bool { return r.Request == a.Request })
	if i < 0 { // It was withdrawn while its callback was on the way.
		p.m.rm.Release(a.Container.ID)
		return
	}
	wanted := p.requests[i].host
	p.requests = slices.Delete(p.requests, i, i+1)
	if p.worthInsisting(wanted, a.Container.Node.Host) {
		p.m.rm.Release(a.Container.ID)
		p.send(request{host: wanted, strictUntil: time.Now().Add(p.options.LocalityWait)})
		return
	}
	if err := p.m.nm.StartAsync(a.Container, p.options.Launch); err != nil {
		p.m.rm.Release(a.Container.ID)
		p.fail(fmt.Errorf("starting a worker: %w", err))
		return
	}
	p.m.tenants[a.Container.ID] = p.newWorker(a.Container)
	if p.search.running(time.Now()) && !slices.Contains(p.search.avoided, a.Container.Node.Host) {
		p.endSearch()
	}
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
	for _, w := range slices.Clone(p.idle) {
		if p.m.hosts.excluded(w.host()) {
			w.dismiss()
		}
	}
	if p.usable > 0 || len(p.requests) == 0 {
		p.lastHeld = now
	} else if now.Sub(p.lastHeld) >= starvationTime {
		p.m.hosts.readmit(now)
	}
	p.stopInsisting(now)
	p.balance()
}
