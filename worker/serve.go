package worker

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"runtime/debug"
	"time"

	"github.com/yarnkit/yarnkit/internal/pace"
	"github.com/yarnkit/yarnkit/internal/workerlink"
	"github.com/yarnkit/yarnkit/internal/workerlink/pb"
)

// maxErrorText is how much of a task's error reaches the ApplicationMaster.
const maxErrorText = 8 << 10

// Serve runs a pool's tasks by calling task, one call at a time and each on a new goroutine. In and
// Out must read and write the same JSON as the pool's own types.
//
// An error or a panic fails that try of that task, and the worker goes on. The call's context ends
// when the task times out or is cancelled, and when the ApplicationMaster is lost. A task may run
// more than once, so what it does must be safe to repeat.
//
// If the pool has a StopGrace, the context also ends at SIGTERM and at a warning of preemption. The
// task then has that long to save its work, and should return an error.
//
// Serve outlives the ApplicationMaster, and works for the next attempt. It returns nil when the
// pool has no more use for the worker or the application has ended. It returns an error if ctx ends
// or no ApplicationMaster is found within [Options.Patience]. A call that ignores its context may then still be running.
func Serve[In, Out any](ctx context.Context, options Options, task func(context.Context, In) (Out, error)) error {
	if task == nil {
		return errors.New("worker.Serve needs a function")
	}
	f, err := newFinder(&options)
	if err != nil {
		return err
	}
	ctx, release := f.untilTerminated(ctx)
	defer release()
	ctx, leave := context.WithCancelCause(ctx)
	defer leave(nil)
	for {
		stopWatching := f.cluster().WatchApplication(ctx, leave)
		s, err := f.find(ctx)
		stopWatching()
		if err == nil {
			err = f.serve(ctx, leave, s, encoded(task))
		}
		if errors.Is(err, errDismissed) || errors.Is(err, workerlink.ErrApplicationEnded) {
			return nil
		}
		if err != nil {
			return err
		}
	}
}

// serve returns nil if the worker should look for an ApplicationMaster again.
func (f *finder) serve(ctx context.Context, leave context.CancelCauseFunc, s *session, call taskFunc) error {
	f.Logger.Info("working for the ApplicationMaster", "address", f.address)
	r := &runner{session: s, call: call, log: f.Logger, stderr: f.stderrTail, grace: stopTime + f.stopGrace()}
	r.run()
	reason := context.Cause(s.ctx)
	s.close()

	final, wait := true, r.grace
	if ctx.Err() == nil && !errors.Is(reason, errDismissed) && !errors.Is(reason, errStuck) {
		f.Logger.Warn("lost the ApplicationMaster", "error", reason)
		final, wait = false, f.Patience
		defer f.cluster().WatchApplication(ctx, leave)()
	}
	stopped := r.awaitStop(ctx, wait)
	switch {
	case ctx.Err() != nil:
		return pace.ContextError(ctx)
	case final:
		return reason
	case !stopped:
		return errStuck
	default:
		return nil
	}
}

// A taskFunc calls the user's function on an input in JSON. The caller fills in the outcome's task id.
type taskFunc func(ctx context.Context, input []byte) *pb.Outcome

func encoded[In, Out any](task func(context.Context, In) (Out, error)) taskFunc {
	return func(ctx context.Context, input []byte) *pb.Outcome {
		var in In
		if err := json.Unmarshal(input, &in); err != nil {
			return failure(pb.Verdict_VERDICT_HOPELESS, "the worker cannot read the input: %v", err)
		}
		out, err := task(ctx, in)
		if err != nil {
			return failure(pb.Verdict_VERDICT_FAILED, "%v", err)
		}
		result, err := workerlink.Encode(out)
		if err != nil {
			return failure(pb.Verdict_VERDICT_HOPELESS, "the result cannot be sent: %v", err)
		}
		return &pb.Outcome{Verdict: pb.Verdict_VERDICT_SUCCEEDED, Data: result}
	}
}

func failure(verdict pb.Verdict, format string, args ...any) *pb.Outcome {
	text := fmt.Appendf(nil, format, args...)
	return &pb.Outcome{Verdict: verdict, Data: text[:min(len(text), maxErrorText)]}
}

// try runs one task, and sends exactly one outcome to done however its goroutine ends.
func (call taskFunc) try(ctx context.Context, input []byte, timeout time.Duration, done chan<- *pb.Outcome) {
	if timeout > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, timeout)
		defer cancel()
	}
	var outcome *pb.Outcome
	defer func() {
		switch value := recover(); {
		case value != nil:
			outcome = failure(pb.Verdict_VERDICT_FAILED, "panic: %v\n\n%s", value, debug.Stack())
		case outcome == nil:
			outcome = failure(pb.Verdict_VERDICT_FAILED, "the task called runtime.Goexit")
		case outcome.Verdict == pb.Verdict_VERDICT_FAILED && errors.Is(ctx.Err(), context.DeadlineExceeded):
			outcome = failure(pb.Verdict_VERDICT_TIMED_OUT, "timed out after %v: %s", timeout, outcome.Data)
		}
		done <- outcome
	}()
	outcome = call(ctx, input)
}
