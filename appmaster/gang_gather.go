package appmaster

import (
	"context"
	"fmt"
	"math/rand/v2"
	"time"

	"github.com/yarnkit/yarnkit/amrmclient"
	"github.com/yarnkit/yarnkit/internal/pace"
)

// A shortfall describes a gang that is gathering. Master.mu guards it.
type shortfall struct {
	// most is the most containers that it has held at once, and grew is when that last rose.
	most int
	grew time.Time
	// gaveBack says that a whole round has passed without enough of them.
	gaveBack bool
}

// shortfallSentence says that the gang does not fit, once the grants have stopped coming. A gang
// that has been granted nothing is at first left to the ResourceManager to explain.
func (g *gang) shortfallSentence(now time.Time) string {
	s := g.shortfall
	if !s.gaveBack && (s.most == 0 || s.most == g.options.Size || now.Sub(s.grew) < noticeableWait) {
		return ""
	}
	return fmt.Sprintf("The gang %q does not fit: it needs %d containers at once, and has been granted at most %d.", g.options.Name, g.options.Size, s.most)
}

// gather returns a generation that holds all of its containers.
func (g *gang) gather(ctx context.Context) (*generation, error) {
	defer g.m.locked(func() { g.shortfall = shortfall{} })
	for round := 0; ; round++ {
		// The times are random, or two gangs that block each other could give up and return in step.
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
	g.current, g.state, g.shortfall.gaveBack = nil, "waiting to gather again", true
	g.m.note("%s had only %d of its %d containers after %v, and gave them back", g.options.Name, gen.live(), g.options.Size, timeout.Round(time.Second))
	g.m.hosts.readmit(time.Now())
	return nil, nil
}

func (g *gang) granted(a amrmclient.Allocation) {
	if a.Request != g.request { // It was withdrawn while its callback was on the way.
		g.m.rm.Release(a.Container.ID)
		return
	}
	g.m.tenants[a.Container.ID] = g.current.add(a.Container)
	if held := len(g.current.members); held > g.shortfall.most {
		g.shortfall.most, g.shortfall.grew = held, time.Now()
	}
}

func (g *gang) rejected(err error) {
	g.refused = err
	g.wake()
}
