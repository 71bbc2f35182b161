package client

import (
	"context"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/yarnkit/yarnkit/internal/wire/convert"
	"github.com/yarnkit/yarnkit/protocol"
	"github.com/yarnkit/yarnkit/yarn"
)

// Application reports on one application. The error matches [yarn.ErrApplicationNotFound] also for
// one that ended long ago: a ResourceManager remembers the last 1000 by default.
// [Client.FindApplication] finds those too.
func (c *Client) Application(ctx context.Context, id yarn.ApplicationID) (yarn.ApplicationReport, error) {
	message, err := c.applicationMessage(ctx, id)
	if err != nil {
		return yarn.ApplicationReport{}, err
	}
	return convert.ApplicationReport(message), nil
}

func (c *Client) applicationMessage(ctx context.Context, id yarn.ApplicationID) (*protocol.ApplicationReport, error) {
	reply, err := c.stub.GetApplicationReport(ctx, &protocol.GetApplicationReportRequest{ApplicationId: protocol.FromApplicationID(id)})
	return reply.GetApplicationReport(), err
}

// Filter narrows a list of applications. An application must pass each field that is set, by
// matching any one of its values. The zero Filter passes all.
type Filter struct {
	States []yarn.AppState
	// Types and Tags match in either case.
	Types, Tags []string
	Users       []string
	// Queues match with the queues below them, as far as running applications go.
	Queues []string
	// Name matches exactly.
	Name  string
	Scope Scope

	// The bounds are inclusive. Setting either Finished bound leaves out what has not ended.
	SubmittedAfter, SubmittedBefore time.Time
	FinishedAfter, FinishedBefore   time.Time

	// Limit is the most that are returned. Which ones is up to the ResourceManager: they need not be
	// the newest.
	Limit int
}

// Scope narrows a list of applications by the caller's relation to them.
type Scope int32

const (
	// ScopeAll includes applications of which the caller may see only the name and state.
	ScopeAll Scope = iota
	// ScopeViewable is those that the caller may see in full.
	ScopeViewable
	// ScopeOwn is those of the user of the client's credentials.
	ScopeOwn
)

// Applications lists the applications that pass the filter, oldest first.
func (c *Client) Applications(ctx context.Context, filter Filter) ([]yarn.ApplicationReport, error) {
	if filter.Scope == ScopeOwn {
		// The ResourceManager's own test compares a Kerberos principal with a user name, and so finds none.
		caller := c.options.Credentials.User()
		if len(filter.Users) > 0 && !slices.Contains(filter.Users, caller) {
			return nil, nil
		}
		filter.Scope, filter.Users = ScopeAll, []string{caller}
	}
	reply, err := c.stub.GetApplications(ctx, filter.message())
	if err != nil {
		return nil, err
	}
	reports := convert.Each(reply.GetApplications(), convert.ApplicationReport)
	if filter.Name != "" {
		// Hadoop 2 ignores the name.
		reports = slices.DeleteFunc(reports, func(r yarn.ApplicationReport) bool { return r.Name != filter.Name })
	}
	slices.SortFunc(reports, func(a, b yarn.ApplicationReport) int { return a.ID.Compare(b.ID) })
	return reports, nil
}

func (f Filter) message() *protocol.GetApplicationsRequest {
	request := &protocol.GetApplicationsRequest{
		ApplicationStates: convert.Each(f.States, func(s yarn.AppState) protocol.YarnApplicationState {
			return protocol.YarnApplicationState(s)
		}),
		ApplicationTypes: f.Types,
		ApplicationTags:  convert.Each(f.Tags, strings.ToLower),
		Users:            f.Users,
		Queues:           f.Queues,
		Name:             unlessZero(f.Name),
		Scope:            protocol.ApplicationsRequestScope(f.Scope).Enum(),
		Limit:            unlessZero(int64(max(0, f.Limit))),
	}
	request.StartBegin, request.StartEnd = timeRange(f.SubmittedAfter, f.SubmittedBefore)
	request.FinishBegin, request.FinishEnd = timeRange(f.FinishedAfter, f.FinishedBefore)
	return request
}

// timeRange starts at 1 at the earliest, as an application that has not ended has the finish time 0.
func timeRange(after, before time.Time) (begin, end *int64) {
	if after.IsZero() && before.IsZero() {
		return nil, nil
	}
	begin, end = new(max(1, after.UnixMilli())), new(int64(math.MaxInt64))
	if !before.IsZero() {
		*end = before.UnixMilli()
	}
	if *end < *begin {
		// The ResourceManager would swap the bounds. No application has a time before the epoch.
		return new(int64(-1)), new(int64(-1))
	}
	return begin, end
}

// Attempts lists an application's attempts, oldest first.
func (c *Client) Attempts(ctx context.Context, id yarn.ApplicationID) ([]yarn.AttemptReport, error) {
	reply, err := c.stub.GetApplicationAttempts(ctx, &protocol.GetApplicationAttemptsRequest{ApplicationId: protocol.FromApplicationID(id)})
	if err != nil {
		return nil, err
	}
	reports := convert.Each(reply.GetApplicationAttempts(), convert.AttemptReport)
	slices.SortFunc(reports, func(a, b yarn.AttemptReport) int { return a.ID.Compare(b.ID) })
	return reports, nil
}

// Attempt reports on one attempt.
func (c *Client) Attempt(ctx context.Context, id yarn.AttemptID) (yarn.AttemptReport, error) {
	reply, err := c.stub.GetApplicationAttemptReport(ctx, &protocol.GetApplicationAttemptReportRequest{ApplicationAttemptId: protocol.FromAttemptID(id)})
	if err != nil {
		return yarn.AttemptReport{}, err
	}
	return convert.AttemptReport(reply.GetApplicationAttemptReport()), nil
}

// Containers lists an attempt's live containers, the ApplicationMaster's included, oldest first.
// Package applogs also finds those that have ended.
func (c *Client) Containers(ctx context.Context, id yarn.AttemptID) ([]yarn.ContainerReport, error) {
	reply, err := c.stub.GetContainers(ctx, &protocol.GetContainersRequest{ApplicationAttemptId: protocol.FromAttemptID(id)})
	if err != nil {
		return nil, err
	}
	reports := convert.Each(reply.GetContainers(), convert.ContainerReport)
	slices.SortFunc(reports, func(a, b yarn.ContainerReport) int { return a.ID.Compare(b.ID) })
	return reports, nil
}

// Container reports on a live container. For one that has ended, the error matches
// [yarn.ErrContainerNotFound].
func (c *Client) Container(ctx context.Context, id yarn.ContainerID) (yarn.ContainerReport, error) {
	reply, err := c.stub.GetContainerReport(ctx, &protocol.GetContainerReportRequest{ContainerId: protocol.FromContainerID(id)})
	if err != nil {
		return yarn.ContainerReport{}, err
	}
	return convert.ContainerReport(reply.GetContainerReport()), nil
}
