package simulation

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/yarnkit/yarnkit/appmaster"
	"github.com/yarnkit/yarnkit/worker"
)

// gangTruth is what the members really did. stage.truth guards it.
type gangTruth struct {
	// started has each generation's ranks, and finished counts those that did all their work.
	started  map[[2]int]bool
	finished map[int]int
	// succeeded says that RunGang has returned nil.
	succeeded bool
}

func generationOf(p *process) int {
	generation, _ := strconv.Atoi(p.Env["YARNKIT_GENERATION"]) // It is 0 in a pool.
	return generation
}

func (s *stage) runGang(ctx context.Context, m *appmaster.Master) error {
	options := appmaster.GangOptions{Size: s.gangSize, Tries: s.tries, GatherTimeout: 20 * time.Second}
	if s.failsFirst && m.Attempt().Seq == 1 {
		failing := options
		failing.Launch = m.Self("-fail")
		err := m.RunGang(ctx, failing)
		if ctx.Err() != nil {
			return err
		}
		f, failed := errors.AsType[*appmaster.FailedError](err)
		s.check(failed && f.Tries == s.tries, "the bad gang did not use up its tries: %v", err)
		s.reach("name used again")
	}
	if err := m.RunGang(ctx, options); err != nil {
		return err
	}
	s.locked(func() {
		whole := false
		for _, count := range s.gang.finished {
			whole = whole || count == s.gangSize
		}
		s.check(whole, "the gang succeeded, though no generation has finished: %v", s.gang.finished)
		s.gang.succeeded = ctx.Err() == nil
	})
	return nil
}

func (s *stage) runMember(ctx context.Context, p *process, options worker.Options) error {
	generation := generationOf(p)
	rank, _ := strconv.Atoi(p.Env["RANK"])
	s.checkStart(p, generation, rank)
	work := func(ctx context.Context) error {
		if rank == 0 && slices.Contains(p.Args, "-fail") {
			return errors.New("bad luck")
		}
		if !pause(ctx, 4*time.Second+roll(s.seed, fmt.Sprint("rank", rank)).upTo(6*time.Second)) {
			return errors.New("interrupted")
		}
		s.locked(func() { s.gang.finished[generation]++ })
		return nil
	}
	if !s.joins {
		return work(ctx)
	}
	return worker.Join(ctx, options, func(ctx context.Context, me worker.Member) error {
		s.check(me.Rank == rank && me.Generation == generation && len(me.Peers) == s.gangSize, "%v is told that it is %+v", p, me)
		return work(ctx)
	})
}

func (s *stage) checkStart(p *process, generation, rank int) {
	s.note("%v starts as rank %d of generation %d", p, rank, generation)
	s.truth.Lock()
	defer s.truth.Unlock()
	if s.gang.started == nil {
		s.gang.started, s.gang.finished = map[[2]int]bool{}, map[int]int{}
	}
	if generation > 1 {
		s.reach("later generation")
	}
	s.check(!s.gang.started[[2]int{generation, rank}], "rank %d of generation %d starts twice", rank, generation)
	s.gang.started[[2]int{generation, rank}] = true
	s.check(!s.gang.succeeded, "the gang runs again after its success")
	for _, other := range s.processes {
		if g := generationOf(other); g != 0 && g != generation && !s.cut[other.Node] {
			s.check(other.killed.Err() != nil, "generation %d starts while %v of generation %d runs", generation, other, g)
		}
	}
}
