package appmaster

import (
	"cmp"
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/yarnkit/yarnkit/internal/am"
	"github.com/yarnkit/yarnkit/yarn"
)

// A generation is one set of containers for a gang. Master.mu guards it.
type generation struct {
	gang    *gang
	members []*member
	// number is zero until it has been launched.
	number   int
	launched time.Time
	nodes    map[yarn.NodeID]*nodeWatch

	joined, succeeded int
	// first is the member whose failure ends the generation. Later failures are taken for its effects.
	first *member
	// stopping says that the gang is stopping the members, so that their ends are no failures.
	stopping bool
	// unlucky says that the cluster took a member away, as by preemption.
	unlucky bool
}

func (g *gang) wake() { am.Signal(g.news) }

func (gen *generation) add(c yarn.Container) *member {
	m := &member{generation: gen, container: c}
	gen.members = append(gen.members, m)
	gen.gang.wake()
	return m
}

func (gen *generation) over() bool { return gen.first != nil || gen.succeeded == len(gen.members) }

// live counts the members that have had no completion.
func (gen *generation) live() (n int) {
	for _, m := range gen.members {
		if m.status == nil {
			n++
		}
	}
	return n
}

func (gen *generation) release() {
	gen.stopping = true
	for _, m := range gen.members {
		gen.gang.m.rm.Release(m.container.ID)
	}
}

// start records the generation, so that no later attempt can overlook it, and launches it.
func (g *gang) start(ctx context.Context, gen *generation) error {
	g.stopSurvivors() // The ResourceManager may have found more during the gathering.
	g.m.mu.Lock()
	slices.SortFunc(gen.members, func(a, b *member) int {
		return cmp.Or(a.container.Node.Compare(b.container.Node), a.container.ID.Compare(b.container.ID))
	})
	var hosts []string
	g.record.Generation++
	g.record.Containers = nil
	for rank, m := range gen.members {
		m.rank = rank
		hosts = append(hosts, m.container.Node.Host)
		g.record.Containers = append(g.record.Containers, m.container.ID)
	}
	g.m.mu.Unlock()
	if err := g.save(ctx); err != nil {
		return err
	}

	// Linux gives outgoing connections the ports from 32768 up.
	port := cmp.Or(g.options.MasterPort, 20000+rand.N(32768-20000))
	shared := withEnv(g.options.Launch, map[string]string{
		"WORLD_SIZE": strconv.Itoa(len(hosts)), "MASTER_ADDR": hosts[0], "MASTER_PORT": strconv.Itoa(port),
		"YARNKIT_HOSTS": strings.Join(hosts, ","), "YARNKIT_GENERATION": strconv.Itoa(g.record.Generation),
	})
	g.m.mu.Lock()
	defer g.m.mu.Unlock()
	if gen.first != nil {
		return nil
	}
	gen.number, gen.launched = g.record.Generation, time.Now()
	g.state = fmt.Sprintf("running generation %d", gen.number)
	g.m.log.Info("starting a gang", "name", g.options.Name, "generation", gen.number)
	gen.nodes = make(map[yarn.NodeID]*nodeWatch)
	for _, m := range gen.members {
		gen.nodes[m.container.Node] = &nodeWatch{probed: gen.launched}
	}
	for _, m := range gen.members {
		err := g.m.nm.StartAsync(m.container, withEnv(shared, map[string]string{"RANK": strconv.Itoa(m.rank)}))
		if err != nil {
			return fmt.Errorf("starting rank %d: %w", m.rank, err)
		}
	}
	return nil
}

// stop returns when no process of the generation is left, as far as its nodes will say.
func (g *gang) stop(gen *generation) {
	g.warn(gen)
	g.m.mu.Lock()
	gen.stopping = true
	first := gen.first
	var halting sync.WaitGroup
	for _, m := range gen.members {
		m.link.close(errDismissed)
		// The ResourceManager reports a container that it has taken away before the process has gone.
		if gen.number == 0 || m.status != nil && m.status.Cause.Blame() != yarn.BlameCluster {
			continue
		}
		node := gen.nodes[m.container.Node]
		if node.cutOff() {
			continue
		}
		halting.Go(func() {
			if m == first {
				g.awaitCause(m)
			}
			if !g.m.halt(m.container) {
				g.m.locked(func() {
					if m.status == nil || m.status.Cause == yarn.ExitStartFailed {
						node.missed = time.Now()
					}
				})
			}
		})
	}
	g.m.mu.Unlock()
	halting.Wait()

	g.m.locked(gen.release)
	ctx, cancel := context.WithTimeout(g.m.life, stopTimeout)
	defer cancel()
	_ = g.await(ctx, func() bool { return gen.live() == 0 })
}

// awaitCause gives a member that has failed time to exit by itself, since its exit status says why.
func (g *gang) awaitCause(m *member) {
	ctx, cancel := context.WithTimeout(g.m.life, exitTimeout)
	defer cancel()
	_ = g.await(ctx, func() bool { return m.status != nil })
}
