package appmaster

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/yarnkit/yarnkit/amrmclient"
	"github.com/yarnkit/yarnkit/appmaster/internal/statuspage"
	"github.com/yarnkit/yarnkit/internal/pace"
	"github.com/yarnkit/yarnkit/yarn"
)

// GangOptions describe a gang. Only Size is required.
type GangOptions struct {
	// Size is the number of members.
	Size int
	// Name tells the application's pools and gangs apart, and must be the same in every attempt.
	// The default is "gang".
	Name string
	// Launch starts a member: a Go program that calls worker.Join, or any other program. The
	// default runs this program with the argument -worker; see [Master.Self]. If its Files are
	// nil, it gets those that were submitted.
	Launch yarn.Launch
	// Resource and Partition are those of each member, as in amrmclient.RequestSpec.
	Resource  yarn.Resource
	Partition yarn.Partition
	// MasterPort is the value of MASTER_PORT. Zero draws one from 20000 to 32767 for each generation.
	MasterPort int

	// Tries is how many generations may fail before the gang does: 4 if zero. One that ends by
	// preemption or the loss of a node does not count.
	Tries int
	// GatherTimeout is the longest that part of the gang is held while the rest is awaited: one
	// minute if zero.
	GatherTimeout time.Duration
	// StartTimeout is how long after their launch the members that have called worker.Join wait
	// for the others: 10 minutes if zero.
	StartTimeout time.Duration
}

func (o *GangOptions) complete() error {
	switch {
	case o.Size < 1:
		return errors.New("a gang needs a Size of at least 1")
	case o.MasterPort < 0 || o.MasterPort > 65535:
		return fmt.Errorf("the gang's MasterPort %d is not a port", o.MasterPort)
	case o.Tries < 0 || o.GatherTimeout < 0 || o.StartTimeout < 0:
		return errors.New("a count or a timeout in GangOptions is negative")
	}
	o.Name = cmp.Or(o.Name, "gang")
	o.Tries = cmp.Or(o.Tries, defaultTries)
	o.GatherTimeout = cmp.Or(o.GatherTimeout, time.Minute)
	o.StartTimeout = cmp.Or(o.StartTimeout, defaultStartTimeout)
	return nil
}

type gang struct {
	m       *Master
	options GangOptions
	// news wakes RunGang.
	news    chan struct{}
	record  gangRecord
	culprit culprit

	// Master.mu guards the rest.
	state    string
	request  *amrmclient.Request
	refused  error
	current  *generation
	finished bool
}

// RunGang runs containers that are of use only together, and returns nil once all members of one
// generation have exited with 0.
//
// Nothing starts until all containers are held. If they cannot be had in time, those that were
// granted are given back and the gang tries again later, for as long as ctx lasts; so two gangs
// cannot deadlock each other. Each member's environment then holds:
//
//	RANK                 its number, from 0
//	WORLD_SIZE           the gang's size
//	MASTER_ADDR          the host of rank 0
//	MASTER_PORT          a port for rank 0 to listen on
//	YARNKIT_HOSTS        each member's host, by rank, with commas between
//	YARNKIT_GENERATION   the number of this start, from 1
//
// When one member fails, all are stopped, and then a new generation is gathered. A gang that is
// out of tries returns a [*FailedError]. A new attempt of the application also starts a new generation,
// unless the gang had succeeded.
//
// If ctx ends, RunGang stops the members, gives their containers back and returns the cause. If the
// attempt is ending too, it does not wait for the processes to go.
func (m *Master) RunGang(ctx context.Context, options GangOptions) (err error) {
	if err := options.complete(); err != nil {
		return err
	}
	if options.Launch, err = m.prepare(options.Name, options.Launch); err != nil {
		return err
	}
	g := &gang{m: m, options: options, news: make(chan struct{}, 1)}
	if err := m.enrol(g); err != nil {
		return err
	}
	ctx, cancel := m.within(ctx)
	defer cancel()
	err = g.run(ctx)

	m.mu.Lock()
	defer m.mu.Unlock()
	if g.state, g.finished = "finished", err == nil; err != nil {
		g.state = "failed"
	}
	return err
}

func (g *gang) run(ctx context.Context) error {
	if err := g.recover(ctx); err != nil || g.record.Succeeded {
		return err
	}
	for tries := 0; ; {
		gen, err := g.gather(ctx)
		if err != nil {
			return err
		}
		if err = g.start(ctx, gen); err == nil {
			err = g.await(ctx, gen.over)
		}
		g.stop(gen)
		if err != nil {
			return err
		}
		f, charged := g.judge(gen, tries)
		if f == nil {
			g.recordSuccess(ctx)
			return nil
		}
		if !charged {
			continue
		}
		if tries++; tries >= g.options.Tries {
			return g.m.explained(ctx, f)
		}
		if pace.Sleep(ctx, retryPause(tries)) != nil {
			return pace.ContextError(ctx)
		}
	}
}

// gather returns a generation that holds all of its containers.
func (g *gang) gather(ctx context.Context) (*generation, error) {
	for round := 0; ; round++ {
		// Chance parts two gangs that would otherwise give up and return in step.
		timeout := g.options.GatherTimeout - rand.N(g.options.GatherTimeout/4+1)
		gen, err := g.gatherWithin(ctx, timeout)
		if gen != nil || err != nil {
			return gen, err
		}
		pause := timeout / 2 << min(round, 2)
		if pace.Sleep(ctx, pause+rand.N(pause+1)) != nil {
			return nil, pace.ContextError(ctx)
		}
	}
}

// gatherWithin returns nil if the time passes, and then holds nothing.
func (g *gang) gatherWithin(ctx context.Context, timeout time.Duration) (*generation, error) {
	gen := &generation{gang: g}
	g.m.log.Info("gathering a gang", "name", g.options.Name, "size", g.options.Size)
	g.m.mu.Lock()
	g.current, g.state = gen, "gathering"
	g.request, g.refused = g.m.rm.Request(amrmclient.RequestSpec{
		Count: g.options.Size, Resource: g.options.Resource, Partition: g.options.Partition, Value: g,
	})
	g.m.mu.Unlock()

	limited, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	whole := func() bool { return len(gen.members) == g.options.Size && gen.first == nil }
	_ = g.await(limited, func() bool { return whole() || gen.first != nil || g.refused != nil })

	g.m.mu.Lock()
	defer g.m.mu.Unlock()
	if g.request != nil {
		g.request.Cancel()
		g.request = nil
	}
	if whole() && ctx.Err() == nil {
		return gen, nil
	}
	gen.release()
	switch {
	case ctx.Err() != nil:
		return nil, pace.ContextError(ctx)
	case g.refused != nil:
		return nil, fmt.Errorf("asking for the gang's containers: %w", g.refused)
	}
	g.current, g.state = nil, "waiting to gather again"
	g.m.note("%s had only %d of its %d containers after %v, and gave them back", g.options.Name, gen.live(), g.options.Size, timeout.Round(time.Second))
	g.m.hosts.readmit(time.Now())
	return nil, nil
}

// await waits until done, which is called with Master.mu held, is true.
func (g *gang) await(ctx context.Context, done func() bool) error {
	for {
		g.m.mu.Lock()
		ready := done()
		g.m.mu.Unlock()
		if ready {
			return nil
		}
		select {
		case <-g.news:
		case <-ctx.Done():
			return pace.ContextError(ctx)
		}
	}
}

func (g *gang) granted(a amrmclient.Allocation) {
	if a.Request != g.request { // It was withdrawn while its callback was on the way.
		g.m.rm.Release(a.Container.ID)
		return
	}
	g.m.tenants[a.Container.ID] = g.current.add(a.Container)
}

func (g *gang) rejected(err error) {
	g.refused = err
	g.wake()
}

// adopt takes nobody: a generation ends with the attempt that started it.
func (g *gang) adopt(yarn.Container) (tenant, error) { return nil, errTooEarly }

func (g *gang) groupName() string { return g.options.Name }

// tick keeps the StartTimeout. The members cannot: one that has exited with 0 gets no more ticks.
func (g *gang) tick(now time.Time) {
	gen, limit := g.current, g.options.StartTimeout
	if gen == nil || gen.joined == 0 || gen.first != nil || gen.stopping || now.Sub(gen.launched) < limit {
		return
	}
	if i := slices.IndexFunc(gen.members, func(m *member) bool { return m.address == "" }); i >= 0 {
		late := gen.members[i]
		late.failure = &FailedError{Container: late.container, Err: timeoutError(fmt.Sprintf("it did not join within %v", limit))}
		late.fail()
	}
}

func (g *gang) summary() statuspage.Group {
	s := statuspage.Group{Name: g.options.Name, Unit: "members", State: g.state, Total: g.options.Size}
	switch {
	case g.finished:
		s.Succeeded = s.Total
	case g.current != nil:
		s.Succeeded = g.current.succeeded
	}
	return s
}
