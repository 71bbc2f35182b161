package client

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"

	"github.com/yarnkit/yarnkit/internal/pace"
	"github.com/yarnkit/yarnkit/internal/text"
	"github.com/yarnkit/yarnkit/internal/wire/phrase"
	"github.com/yarnkit/yarnkit/protocol"
	"github.com/yarnkit/yarnkit/yarn"
)

// A submission is lost once per failover, so this many in a row is some other fault.
const maxResubmissions = 10

// NewApplication is a fresh application id, with the limits that the ResourceManager sends along
// with it.
type NewApplication struct {
	// ID is unused. It costs nothing if it is never submitted.
	ID yarn.ApplicationID
	// MaxResource is the most of each type that one container may have. No single node need have
	// all of it.
	MaxResource yarn.Resource
}

// NewApplication fetches an application id, for a submitter that needs it before [Client.Submit].
func (c *Client) NewApplication(ctx context.Context) (NewApplication, error) {
	reply, err := c.stub.GetNewApplication(ctx, &protocol.GetNewApplicationRequest{})
	if err != nil {
		return NewApplication{}, err
	}
	return NewApplication{ID: reply.GetApplicationId().Value(), MaxResource: reply.GetMaximumCapability().Value()}, nil
}

// Submit submits an application, waits until a queue has accepted it, and returns its report. If
// the ResourceManager fails over and loses the application meanwhile, Submit sends it again under
// the same id, so it never runs twice.
//
// A partition that cannot be used gives a [*PartitionError], a resource type that the cluster lacks
// gives [yarn.ErrUnknownResource], and an application that no queue takes gives a [*RejectedError].
//
// The logger receives a warning if the cluster allows fewer attempts than sc.MaxAttempts.
//
// If ctx ends or the connection is lost for good, the application may still run. The report that
// comes with such an error holds its ID, for [Client.Kill].
func (c *Client) Submit(ctx context.Context, sc yarn.SubmissionContext) (yarn.ApplicationReport, error) {
	sc.Queue = cmp.Or(sc.Queue, defaultQueue)
	unsent := yarn.ApplicationReport{ID: sc.ID}
	message, err := submissionMessage(sc)
	if err != nil {
		return unsent, err
	}
	if err := c.checkSubmission(ctx, sc); err != nil {
		return unsent, err
	}
	if sc.ID == (yarn.ApplicationID{}) {
		fresh, err := c.NewApplication(ctx)
		if err != nil {
			return unsent, err
		}
		sc.ID = fresh.ID
	}
	message.ApplicationId = protocol.FromApplicationID(sc.ID)

	var warning sync.WaitGroup
	warning.Go(func() { c.warnOfAttemptLimit(ctx, sc.MaxAttempts) })
	report, err := c.submitUntilHeld(ctx, message)
	warning.Wait()
	report.ID = sc.ID
	if errors.Is(err, yarn.ErrInvalidPartition) {
		explained := c.CheckPartition(ctx, sc.Queue, cmp.Or(sc.MasterPartition, sc.Partition))
		if errors.Is(explained, yarn.ErrInvalidPartition) {
			err = explained
		}
	}
	// One that has had an attempt was accepted, however quickly it has ended since.
	if err == nil && report.State.Ended() && report.Attempt == (yarn.AttemptID{}) {
		err = c.rejection(ctx, sc.Queue, report)
	}
	return report, err
}

// checkSubmission finds the faults that the ResourceManager would pass over in silence.
func (c *Client) checkSubmission(ctx context.Context, sc yarn.SubmissionContext) error {
	if sc.Partition.Label() != "" {
		// Access is for the ResourceManager to judge, as its placement rules may pick another queue.
		err := c.CheckPartition(ctx, sc.Queue, sc.Partition)
		unusable, ok := errors.AsType[*PartitionError](err)
		forbidden := ok && unusable.Exists
		if err != nil && !forbidden && !errors.Is(err, yarn.ErrQueueNotFound) {
			return err
		}
	}
	if sc.Unmanaged {
		return nil
	}
	if err := c.checkMasterPartition(ctx, sc); err != nil {
		return err
	}
	return c.CheckResource(ctx, sc.MasterResource)
}

// checkMasterPartition refuses what YARN cannot express: on the ApplicationMaster's request, the
// default partition reads as "not set".
func (c *Client) checkMasterPartition(ctx context.Context, sc yarn.SubmissionContext) error {
	if sc.MasterPartition != yarn.DefaultPartition {
		return nil
	}
	inherited := sc.Partition
	if inherited == "" {
		queue, err := c.Queue(ctx, sc.Queue)
		if err != nil && !errors.Is(err, yarn.ErrQueueNotFound) {
			return err
		}
		inherited = queue.DefaultPartition
	}
	if inherited.Label() == "" {
		return nil
	}
	return fmt.Errorf("%w: the ApplicationMaster would inherit %q, which YARN cannot override with the default partition; "+
		"put the application in the default partition, and name %[2]q in its requests", yarn.ErrInvalidPartition, inherited)
}

// submitUntilHeld returns once the application is past the states in which a failover can lose it.
func (c *Client) submitUntilHeld(ctx context.Context, message *protocol.ApplicationSubmissionContext) (yarn.ApplicationReport, error) {
	id := message.GetApplicationId().Value()
	for resubmissions := 0; ; resubmissions++ {
		if _, err := c.stub.SubmitApplication(ctx, &protocol.SubmitApplicationRequest{ApplicationSubmissionContext: message}); err != nil {
			return yarn.ApplicationReport{}, err
		}
		var report yarn.ApplicationReport
		err := pace.Poll(ctx, func() (done, changed bool, err error) {
			before := report.State
			report, err = c.Application(ctx, id)
			return report.State >= yarn.AppAccepted, report.State != before, err
		})
		if !errors.Is(err, yarn.ErrApplicationNotFound) || resubmissions == maxResubmissions {
			return report, err
		}
		c.options.Logger.InfoContext(ctx, "the ResourceManager lost the application; submitting it again", "application", id)
	}
}

// RejectedError is an application that ended before any queue accepted it. If the queue does not
// exist, the error matches [yarn.ErrQueueNotFound].
type RejectedError struct {
	// Report has the ResourceManager's reason in its Diagnostics.
	Report yarn.ApplicationReport

	cause error
}

// Error gives the reason in one line that is safe for a terminal.
func (e *RejectedError) Error() string {
	reason := e.Report.Diagnostics
	if e.cause != nil {
		reason = e.cause.Error()
	}
	return text.Line(fmt.Sprintf("%s was rejected: %s", e.Report.ID, reason))
}

// Unwrap returns the cause, where the client could tell it.
func (e *RejectedError) Unwrap() error { return e.cause }

func (c *Client) rejection(ctx context.Context, queue string, report yarn.ApplicationReport) error {
	rejected := &RejectedError{Report: report}
	if phrase.UnknownQueue.In(report.Diagnostics) {
		rejected.cause = c.queueNotFound(ctx, cmp.Or(report.Queue, queue))
	}
	return rejected
}
