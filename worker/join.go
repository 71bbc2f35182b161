package worker

import (
	"context"
	"errors"
	"fmt"
	"net"
	"time"

	"github.com/yarnkit/yarnkit/internal/workerlink"
	"github.com/yarnkit/yarnkit/internal/workerlink/pb"
)

// A Member is one container's place in a gang.
type Member struct {
	// Rank counts the members from 0. Those on one host have consecutive ranks.
	Rank int
	// Generation counts the gang's starts from 1, across the application's attempts.
	Generation int
	// Peers holds the host:port of each member's Listener, by rank. All are already listening.
	Peers []string
	// Listener is this member's own. It accepts any caller. Join closes it when the work returns or
	// its context ends, which interrupts Accept.
	Listener net.Listener
}

// Join waits until all members of the gang have joined, then calls work on the caller's goroutine
// and returns its error. The member succeeds if its process then exits with 0.
//
// The context of work ends with ctx, when another member fails, and when the ApplicationMaster is
// lost. The generation is then over, and the next starts in new containers. If it is over before
// all have joined, Join returns an error and does not call work.
//
// If the gang has a StopGrace, the context also ends at SIGTERM and at a warning of preemption, and
// work has that long to write a checkpoint. It should then return an error.
func Join(ctx context.Context, options Options, work func(context.Context, Member) error) error {
	if work == nil {
		return errors.New("worker.Join needs a function")
	}
	f, err := newFinder(&options)
	if err != nil {
		return err
	}
	ctx, release := f.untilTerminated(ctx)
	defer release()
	listener, address, err := workerlink.Listen(ctx, f.Listen, f.getenv("NM_HOST"))
	if err != nil {
		return fmt.Errorf("opening the member's port: %w", err)
	}
	defer listener.Close()
	f.hello.Address = address

	ctx, leave := context.WithCancelCause(ctx)
	defer leave(nil)
	stopWatching := f.cluster().WatchApplication(ctx, leave)
	s, err := f.find(ctx)
	stopWatching()
	if err != nil {
		return err
	}
	defer s.close()
	var roster *pb.Roster
	select {
	case order := <-s.orders:
		roster = order.GetRoster()
	case <-s.ctx.Done():
		return fmt.Errorf("waiting for the other members: %w", context.Cause(s.ctx))
	}

	f.Logger.Info("joined the gang", "rank", roster.GetRank(), "generation", roster.GetGeneration())

	// Accept takes no context, and a member must not wait in it for a peer that has gone.
	defer context.AfterFunc(s.ctx, func() { _ = listener.Close() })()
	err = work(s.ctx, Member{Rank: int(roster.GetRank()), Generation: int(roster.GetGeneration()), Peers: roster.GetPeers(), Listener: listener})
	if err != nil {
		f.Logger.Warn("the member failed", "error", err)
	}
	if err != nil && s.ctx.Err() != nil {
		return fmt.Errorf("%w (the generation was over: %w)", err, context.Cause(s.ctx))
	}
	s.conclude(err, f.stderrTail)
	return err
}

// conclude tells the ApplicationMaster how the work ended, and waits until it has heard.
func (s *session) conclude(err error, stderr func() []byte) {
	outcome := &pb.Outcome{Verdict: pb.Verdict_VERDICT_SUCCEEDED}
	if err != nil {
		outcome = failure(pb.Verdict_VERDICT_FAILED, "%v", err)
		outcome.Stderr = stderr()
	}
	s.send(&pb.Report{Outcomes: []*pb.Outcome{outcome}})
	select {
	case <-s.ctx.Done():
	case <-time.After(stopTime):
	}
}
