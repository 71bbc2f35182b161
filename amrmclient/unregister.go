package amrmclient

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/yarnkit/yarnkit/hadoopfs"
	"github.com/yarnkit/yarnkit/internal/am"
	"github.com/yarnkit/yarnkit/internal/pace"
	"github.com/yarnkit/yarnkit/internal/rpc/failover"
	"github.com/yarnkit/yarnkit/protocol"
	"github.com/yarnkit/yarnkit/yarn"
)

// stagingTimeout bounds the clean-up; the submitter sweeps whatever is left.
const stagingTimeout = 30 * time.Second

var errUnregistered = fmt.Errorf("%w: it has unregistered", ErrClosed)

// Result is how an application ended.
type Result struct {
	// Status is required. [yarn.FinalFailed] ends the application with no further attempt.
	Status yarn.FinalStatus
	// Diagnostics is shown with the application's report.
	Diagnostics string
	// TrackingURL is the page to show from now on, such as that of a history server.
	TrackingURL string
}

// Unregister ends the application. It waits until the ResourceManager has stored the result,
// through a failover if need be, and removes the staging folder. Run then returns nil. YARN stops
// the containers that still run, and they get no completion.
//
// If ctx ends first, the client keeps trying until Close. Of several calls, the first gives the result.
func (c *Client) Unregister(ctx context.Context, result Result) error {
	if result.Status == yarn.FinalUndefined {
		return fmt.Errorf("%w: Unregister needs a Status", yarn.ErrInvalidRequest)
	}
	c.mu.Lock()
	err := c.usable()
	if err == nil {
		c.result = &result
	}
	c.mu.Unlock()
	if errors.Is(err, ErrNotRegistered) {
		return err
	}
	am.Signal(c.wakeHeartbeat)
	select {
	case <-c.life.Done():
		return c.outcome()
	case <-ctx.Done():
		return pace.ContextError(ctx)
	}
}

// finish runs in place of the next heartbeat, and returns why life ends.
func (c *Client) finish(result Result) error {
	c.flushList()
	call := &protocol.FinishApplicationMasterRequest{
		FinalApplicationStatus: protocol.FinalApplicationStatus(result.Status).Enum(),
		Diagnostics:            &result.Diagnostics,
		TrackingUrl:            &result.TrackingURL,
	}
	var delivered, confirmed bool
	err := pace.Poll(c.life, func() (done, changed bool, err error) {
		var resent bool
		reply, err := retryUnclassified(c, false, func() (*protocol.FinishApplicationMasterResponse, error) {
			return c.scheduler.FinishApplicationMaster(c.life, call, failover.Resent(&resent))
		})
		switch {
		case notRegistered(err):
			delivered = false
			return false, true, c.registerAgain()
		// A finished attempt cannot log in again to hear that it has finished.
		case attemptOver(err) && (delivered || resent):
			return true, false, nil
		}
		delivered, confirmed = true, reply.GetIsUnregistered()
		return confirmed, false, err
	})
	if err != nil {
		return fmt.Errorf("unregistering: %w", err)
	}
	// Without confirmation another attempt may yet need the files.
	if confirmed {
		if err := c.removeStaging(); err != nil {
			c.log.Warn("could not remove the staging folder", "error", err)
		}
	}
	return errUnregistered
}

func (c *Client) removeStaging() error {
	if c.options.Container == nil || c.options.Container.StagingDir == "" {
		return nil
	}
	fsys, dir, err := hadoopfs.Open(c.conf, c.options.Container.StagingDir, c.caller.ForStorage())
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(c.life, stagingTimeout)
	defer cancel()
	return errors.Join(fsys.RemoveAll(ctx, dir), fsys.Close())
}
