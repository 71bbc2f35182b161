package simulation

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/yarnkit/yarnkit/internal/test/faultnet"
	"github.com/yarnkit/yarnkit/internal/workerlink"
	"github.com/yarnkit/yarnkit/worker"
	"github.com/yarnkit/yarnkit/yarn"
	"github.com/yarnkit/yarnkit/yarntest"
)

const exitDownloadFailed = -1000

// A process is a container that runs.
type process struct {
	*yarntest.Process
	network *faultnet.Network
	// killed ends when its node kills it, and die makes it exit with an error.
	killed context.Context
	die    context.CancelFunc
	// silenced ends when nothing more will be heard of it, not even its exit.
	silenced context.Context
	mute     context.CancelFunc
}

func (p *process) String() string { return fmt.Sprint(p.ID, " on ", p.Node.Host) }

func (p *process) silence() {
	p.network.BlackHole(faultnet.Everywhere)
	p.mute()
}

func (s *stage) runProcess(killed context.Context, container *yarntest.Process) int {
	p := &process{Process: container, network: faultnet.New(container.Dial), killed: killed}
	inPool := p.Env[workerlink.EnvGroup] == "pool"
	ctx, die := context.WithCancel(s.over)
	defer die()
	p.die = die
	p.silenced, p.mute = context.WithCancel(context.Background())
	defer p.mute()
	defer context.AfterFunc(killed, func() {
		if s.deaf && inPool {
			context.AfterFunc(p.silenced, die)
		} else {
			die()
		}
	})()

	var noFiles bool
	s.locked(func() {
		s.processes[p.ID] = p
		if s.cut[p.Node] {
			p.silence()
		}
		noFiles = s.downloads && time.Until(s.storageUp) > 15*time.Second
	})
	defer s.locked(func() { delete(s.processes, p.ID) })
	if noFiles {
		s.reach("download failed")
		return exitDownloadFailed
	}

	options := worker.Options{Env: p.Env, Config: p.Config, Credentials: p.Credentials, Dial: p.network.Dial, Listen: s.cluster.Listen, FileSystem: s.files}
	var err error
	if inPool {
		err = worker.Serve(ctx, options, func(ctx context.Context, t task) (string, error) { return s.runTask(ctx, p, t) })
	} else {
		err = s.runMember(ctx, p, options)
	}
	s.note("%v ends: %v", p, err)
	if p.silenced.Err() != nil {
		<-killed.Done()
	} else if killed.Err() != nil && ctx.Err() == nil {
		s.reach("worker left by itself")
	}
	if err != nil {
		return 1
	}
	return 0
}

// pickProcess returns one that runs and can be heard, or nil.
func (s *stage) pickProcess(d dice) *process {
	s.truth.Lock()
	defer s.truth.Unlock()
	candidates := []*process{nil}
	for _, id := range slices.SortedFunc(maps.Keys(s.processes), yarn.ContainerID.Compare) {
		if p := s.processes[id]; p.killed.Err() == nil && p.silenced.Err() == nil {
			candidates = append(candidates, p)
		}
	}
	return pick(d, candidates[min(1, len(candidates)-1):]...)
}

// checkWorkersLeave checks that no process outlives the application by a minute, unless it cannot
// reach anybody to ask.
func (s *stage) checkWorkersLeave() {
	var left []*process
	for range 60 {
		s.locked(func() { left = slices.Collect(maps.Values(s.processes)) })
		if left = slices.DeleteFunc(left, func(p *process) bool { return p.silenced.Err() != nil }); len(left) == 0 {
			return
		}
		time.Sleep(time.Second)
	}
	s.check(false, "%v still run a minute after the application's end", left)
}
