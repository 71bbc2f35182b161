// Package instance is the supervisor: the program that a service's container runs. It gets its
// assignment from the ApplicationMaster, runs and checks the instance's process, and reports.
//
// The process never depends on the ApplicationMaster. While that is away the supervisor looks for
// the next attempt, and tells it the whole state.
package instance

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"os/signal"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/yarnkit/yarnkit/internal/caller"
	"github.com/yarnkit/yarnkit/internal/process"
	"github.com/yarnkit/yarnkit/internal/text"
	"github.com/yarnkit/yarnkit/internal/workerlink"
	"github.com/yarnkit/yarnkit/internal/workerlink/pb"
	"github.com/yarnkit/yarnkit/service/internal/plan"
)

// The reasons to stop a process that are no fault of its own, beside errDismissed and the application's end.
var (
	errOrdered = errors.New("the ApplicationMaster ordered it")
	errByNode  = errors.New("the node ordered it")
)

// A failure is a reason to stop that makes the container fail, whatever the process exits with.
type failure struct{ error }

type supervisor struct {
	cluster workerlink.Cluster
	log     *slog.Logger
	logDir  string
	node    node
	link    *link
	group   process.Group

	assignment atomic.Pointer[plan.Assignment]
	assigned   chan struct{}
	// stopping ends when the process is to get SIGTERM, and its cause says why. killing ends with the grace.
	stopping, killing context.Context
	terminate         context.CancelCauseFunc
	kill              context.CancelFunc
}

// Run supervises the instance of this process's container, and returns the code to exit with. It
// takes over the process's signals and children. If ctx ends, the instance is stopped with its grace.
func Run(ctx context.Context) (exitCode int) {
	signals := make(chan os.Signal, 2)
	signal.Notify(signals, syscall.SIGTERM, syscall.SIGINT, syscall.SIGQUIT)
	defer signal.Stop(signals)
	// The link outlasts ctx, so that it can report the end.
	life, end := context.WithCancel(context.WithoutCancel(ctx))
	var background sync.WaitGroup
	defer background.Wait()
	defer end()

	s, err := newSupervisor(life)
	if err != nil {
		complain(err)
		return 1
	}
	defer context.AfterFunc(ctx, func() { s.stop(context.Cause(ctx)) })()
	background.Go(func() { s.relay(life, signals) })
	background.Go(func() { s.stop(s.link.keep(life)) })

	outcome := s.supervise()
	s.reportEnd(&pb.InstanceEnd{Succeeded: outcome.succeeded, Reason: outcome.reason})
	s.link.awaitDismissal()
	return outcome.code
}

func newSupervisor(ctx context.Context) (*supervisor, error) {
	if os.Getenv(workerlink.EnvAddress) == "" {
		return nil, errors.New("this process is not an instance: no service launched it")
	}
	logDir := workerlink.LogDir(os.Getenv)
	conf, options, err := caller.Options{Logger: workerlink.FileLogger(logDir)}.InContainer(nil)
	if err != nil {
		return nil, err
	}
	s := &supervisor{
		cluster: workerlink.Cluster{Config: conf, Caller: options, Getenv: os.Getenv},
		log:     options.Logger, logDir: logDir, node: findNode(ctx, os.Getenv("NM_HOST")),
		assigned: make(chan struct{}),
	}
	s.stopping, s.terminate = context.WithCancelCause(ctx)
	s.killing, s.kill = context.WithCancel(ctx)
	s.link, err = newLink(s.cluster, &pb.InstanceReport{Container: os.Getenv("CONTAINER_ID"), Ip: s.node.ip}, s.obey)
	return s, err
}

// complain puts an error where YARN's users look first.
func complain(err error) { fmt.Fprintln(os.Stderr, "yarnkit:", text.Line(err.Error())) }

// obey runs on the link's goroutine, so a new stream never opens with half an order applied.
func (s *supervisor) obey(order *pb.InstanceOrder) {
	if tokens := order.GetTokens(); len(tokens) > 0 {
		if err := renewTokens(s.cluster.Caller.Credentials, tokens, os.Getenv("HADOOP_TOKEN_FILE_LOCATION")); err != nil {
			s.log.Warn("could not pass on the new tokens", "error", err)
		}
	}
	if order.StopGraceMs != nil {
		s.stopWithin(errOrdered, time.Duration(order.GetStopGraceMs())*time.Millisecond)
	}
	if data := order.GetAssignment(); len(data) > 0 && s.assignment.Load() == nil {
		var a plan.Assignment
		if err := json.Unmarshal(data, &a); err != nil {
			s.stop(failure{fmt.Errorf("got an assignment that it cannot read: %w", err)})
			return
		}
		identity, _ := json.Marshal(a.Identity) // Plain data always encodes.
		s.link.update(func(r *pb.InstanceReport) { r.Identity = identity })
		s.assignment.Store(&a)
		close(s.assigned)
	}
}

// relay acts on the node's signals.
func (s *supervisor) relay(ctx context.Context, signals <-chan os.Signal) {
	for {
		select {
		case <-ctx.Done():
			return
		case received := <-signals:
			if received == syscall.SIGQUIT { // YARN's request for a thread dump
				s.group.Signal(syscall.SIGQUIT)
				continue
			}
			// SIGKILL may follow before the process has gone.
			s.reportEnd(&pb.InstanceEnd{ByNode: true, Reason: "was stopped by its node"})
			s.stop(errByNode)
		}
	}
}

// stop ends the process with its own grace, unless it is being stopped already.
func (s *supervisor) stop(reason error) {
	if s.stopping.Err() != nil {
		return
	}
	var grace time.Duration
	if a := s.assignment.Load(); a != nil {
		grace = a.StopGrace
	}
	s.stopWithin(reason, grace)
}

// stopWithin can be called again: the first reason and the earliest deadline stand.
func (s *supervisor) stopWithin(reason error, grace time.Duration) {
	s.terminate(reason)
	time.AfterFunc(grace, s.kill)
}

// reportEnd keeps the first end that it is given.
func (s *supervisor) reportEnd(end *pb.InstanceEnd) {
	end.Reason, end.Stderr = text.Line(end.GetReason()), workerlink.ReadStderr(s.logDir)
	s.link.update(func(r *pb.InstanceReport) {
		if r.End == nil {
			r.Ready, r.End = false, end
		}
	})
	s.log.Info("the instance " + end.GetReason())
}

// reportReady takes the reason for which the instance is not ready, or nil.
func (s *supervisor) reportReady(trouble error) {
	s.link.update(func(r *pb.InstanceReport) {
		r.Ready, r.Trouble = trouble == nil && r.End == nil, ""
		if trouble != nil {
			r.Trouble = text.Line(trouble.Error())
		}
	})
}
