package appmaster

import (
	"cmp"
	"context"
	"errors"
	"fmt"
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
	// preemption, a node that is lost or cut off, or an outage of the file system does not count.
	Tries int
	// GatherTimeout is the longest that part of the gang is held while the rest is awaited: one
	// minute if zero.
	GatherTimeout time.Duration
	// StartTimeout is how long after their launch the members that have called worker.Join wait
	// for the others: 10 minutes if zero.
	StartTimeout time.Duration
	// StopGrace is how long members have between SIGTERM and their end, to write a checkpoint, when
	// the gang stops them. If it is set, a warning that one will be preempted stops the generation
	// too, and spends no try. With zero they get what a NodeManager gives: 250 ms by default.
	StopGrace time.Duration
}

func (o *GangOptions) complete() error {
	switch {
	case o.Size < 1:
		return errors.New("a gang needs a Size of at least 1")
	case o.MasterPort < 0 || o.MasterPort > 65535:
		return fmt.Errorf("the gang's MasterPort %d is not a port", o.MasterPort)
	case o.Tries < 0 || o.GatherTimeout < 0 || o.StartTimeout < 0 || o.StopGrace < 0:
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
	news   chan struct{}
	record gangRecord
	blame  gangBlame

	// Master.mu guards the rest.
	state     string
	request   *amrmclient.Request
	refused   error
	current   *generation
	shortfall shortfall
	// finished or failed is set when RunGang returns.
	finished, failed bool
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
// unless the gang had succeeded. After an error, RunGang may be called with the same Name again,
// and the generations go on counting.
//
// Each generation is recorded before it starts, so RunGang waits while the file system is away;
// see [Options.StoragePatience].
//
// If ctx ends, RunGang stops the members, gives their containers back and returns the cause. If the
// attempt is ending too, it does not wait for the processes to go.
func (m *Master) RunGang(ctx context.Context, options GangOptions) (err error) {
	if err := options.complete(); err != nil {
		return err
	}
	if options.Launch, err = m.prepare(options.Name, withStopGrace(options.Launch, options.StopGrace)); err != nil {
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
	if g.state, g.finished, g.failed = "finished", err == nil, err != nil; g.failed {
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
		f, charged := g.judge(ctx, gen, tries)
		if f == nil {
			return g.recordSuccess(ctx)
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

// adopt accepts no survivor: a generation ends with the attempt that started it.
func (g *gang) adopt(yarn.Container) (tenant, error) { return nil, errTooEarly }

func (g *gang) groupName() string { return g.options.Name }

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
