package instance

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/yarnkit/yarnkit/internal/pace"
	"github.com/yarnkit/yarnkit/service/internal/plan"
)

const (
	// firstMoment is how long a process without a readiness check must live to be ready.
	firstMoment = 200 * time.Millisecond
	// An instance that is not ready is checked after quickestCheck at first, and then after this
	// fraction of the time for which it has not been.
	quickestCheck, lateness = 50 * time.Millisecond, 20
)

var errNoAnswer = errors.New("its check has not been answered")

// checks decide whether a process is ready, and whether it hangs. Either probe may be nil.
type checks struct {
	readiness, liveness *probe
	deadline            time.Duration
}

func newChecks(a *plan.Assignment, n node, ports map[string]uint32, fill func(string) string) (c *checks, err error) {
	c = &checks{deadline: a.Deadline}
	if c.readiness, err = newProbe(a.Process.Readiness, n, ports, fill); err != nil {
		return nil, fmt.Errorf("the readiness check: %w", err)
	}
	if c.liveness, err = newProbe(a.Process.Liveness, n, ports, fill); err != nil {
		return nil, fmt.Errorf("the liveness check: %w", err)
	}
	return c, nil
}

// ownPort returns the first port on this node that is checked, or zero.
func (c *checks) ownPort() uint32 {
	for _, p := range []*probe{c.readiness, c.liveness} {
		if p != nil && p.ownPort != 0 {
			return p.ownPort
		}
	}
	return 0
}

// run tells report why the process is not ready, or nil when it is. It returns an error if the
// process hangs, and otherwise nil once ctx has ended.
func (c *checks) run(ctx context.Context, report func(trouble error)) error {
	if err := c.awaitStart(ctx, report); err != nil || ctx.Err() != nil {
		return err
	}
	report(nil)
	var following sync.WaitGroup
	defer following.Wait()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	if c.readiness != nil {
		following.Go(func() { c.readiness.follow(ctx, report) })
	}
	if c.liveness == nil {
		<-ctx.Done()
	} else if err := c.liveness.awaitFailure(ctx); err != nil {
		return fmt.Errorf("failed its liveness check %s: %w", times(c.liveness.Failures), err)
	}
	return nil
}

// awaitStart returns nil when the process is first ready, or ctx ends.
func (c *checks) awaitStart(ctx context.Context, report func(error)) error {
	if c.readiness == nil {
		_ = pace.Sleep(ctx, firstMoment)
		return nil
	}
	patience := ctx
	if c.liveness != nil && c.deadline > 0 {
		var cancel context.CancelFunc
		patience, cancel = context.WithTimeout(ctx, c.deadline)
		defer cancel()
	}
	if trouble := c.readiness.awaitSuccess(patience, report); trouble != nil && ctx.Err() == nil {
		return fmt.Errorf("was not ready within %v: %w", c.deadline, trouble)
	}
	return nil
}

// follow reports on a process that is ready now, until ctx ends.
func (p *probe) follow(ctx context.Context, report func(error)) {
	for {
		trouble := p.awaitFailure(ctx)
		if trouble == nil {
			return
		}
		report(trouble)
		if p.awaitSuccess(ctx, report) != nil {
			return
		}
		report(nil)
	}
}

// awaitSuccess reports each failure until a check passes. If ctx ends first, it returns the last.
func (p *probe) awaitSuccess(ctx context.Context, report func(error)) error {
	trouble := errNoAnswer
	for start := time.Now(); pace.Sleep(ctx, min(p.Interval, max(quickestCheck, time.Since(start)/lateness))) == nil; {
		err := p.check(ctx)
		if err == nil {
			return nil
		}
		if ctx.Err() == nil {
			trouble = err
			report(trouble)
		}
	}
	return trouble
}

// awaitFailure returns the last error once enough checks in a row have failed, or nil if ctx ends first.
func (p *probe) awaitFailure(ctx context.Context) error {
	ticker := time.NewTicker(p.Interval)
	defer ticker.Stop()
	for failures := 0; ; {
		select {
		case <-ctx.Done():
			return nil
		case <-ticker.C:
		}
		if err := p.check(ctx); err == nil {
			failures = 0
		} else if failures++; failures >= p.Failures && ctx.Err() == nil {
			return err
		}
	}
}

func times(n int) string {
	if n <= 1 {
		return "once"
	}
	return fmt.Sprintf("%d times", n)
}
